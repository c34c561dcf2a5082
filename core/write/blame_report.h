// What `opdiff blame` prints. docs/provenance.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "core/dump/blame/lineage.h"
#include "core/dump/blame/node_history.h"
#include "core/write/dump_report.h"

namespace opdiff {

std::string blameText(const Timeline& timeline, const NodeHistory& history, const DumpTextOptions& options);
std::string blameJson(const Timeline& timeline, const NodeHistory& history);

std::string blameText(const Timeline& timeline, std::string_view origin, const Lineage& lineage,
                      const DumpTextOptions& options);
std::string blameJson(const Timeline& timeline, const Lineage& lineage);

}  // namespace opdiff

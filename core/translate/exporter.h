// Makes HLO of a draft. It drops what is dead, copies each constant into the computations that use it, and packs what a
// loop or a branch takes from outside into its one parameter.
#pragma once

#include <string>
#include <vector>

#include "core/read/hlo/assembler.h"
#include "core/translate/draft.h"

namespace opdiff::translate {

// See Translation.
struct NodeMaps {
  std::vector<NodeId> written;
  std::vector<NodeId> translated;
};

// `module` is the one that was drafted.
NodeMaps exportDraft(const Module& module, const Draft& draft, hlo::Assembler& assembler);

// As HLO prints them.
std::string frontendText(const TextFields& attributes);

}  // namespace opdiff::translate

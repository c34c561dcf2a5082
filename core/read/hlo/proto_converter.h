// Makes a Module from a parsed HloModuleProto.
#pragma once

#include <absl/status/status.h>

#include "core/read/hlo/assembler.h"
#include "core/read/hlo/proto_attributes.h"
#include "core/read/source.h"

namespace opdiff::hlo {

// `moreAttributes` join those of the module.
absl::Status convertModule(const Source& source, const proto::Module& module, const PrintedAttributes& moreAttributes,
                           Assembler& assembler);

}  // namespace opdiff::hlo

// Makes a Module from a parsed HloModuleProto.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <cstdint>

#include "core/read/hlo/assembler.h"
#include "core/read/hlo/proto_attributes.h"
#include "core/read/source.h"

namespace opdiff::hlo {

// Where each instruction of a text file starts. One that it lacks has no line.
using InstructionLines = absl::flat_hash_map<const proto::Instruction*, std::uint32_t>;

// `moreAttributes` join those of the module.
absl::Status convertModule(const Source& source, const proto::Module& module, const PrintedAttributes& moreAttributes,
                           const InstructionLines& lines, Assembler& assembler);

}  // namespace opdiff::hlo

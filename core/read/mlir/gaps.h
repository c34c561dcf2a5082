// What an MLIR file may withhold, and how its user gets it.
#pragma once

#include <cstdint>

#include "core/graph/gap.h"

namespace opdiff::mlir {

enum class Lack : std::uint8_t {
  kNothing,
  kUnheld,  // the encoding has no place for it, and no edit can hide there; it has no Gap
  kElided,
  kResourceData,
  kAttribute,  // this and the next two cannot be decoded
  kProperties,
  kType,
  kDialectVersion,
  kDialectResource,
  kExportField,
  kLogSection,
  kEndOfFile,
  kDefinition,
};

Gap gapOf(Lack lack);

}  // namespace opdiff::mlir

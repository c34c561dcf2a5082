// A module's own attributes, and which of those that a file does not write it leaves open.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/hlo/device_use.h"
#include "core/read/hlo/entry_layout.h"

namespace opdiff::hlo {

enum class Form : std::uint8_t {
  kProto,
  kText,
  // As XLA prints it without '%' and metadata, mostly for a module that was made from a proto.
  kShortText,
  // Text without a header.
  kFragment,
  // Translated from StableHLO, which gives the counts of devices and no other part of the compile configuration.
  kTranslation,
};

struct ModuleHeader {
  std::string name;
  // Keys and values as XLA prints them.
  std::vector<std::pair<std::string, std::string>> attributes;
  std::optional<Signature> entryLayout;
  Form form = Form::kFragment;
  // The entry is marked as such, and not just the last computation.
  bool hasEntry = true;
};

// Whether it is text that XLA printed. Text that people write has no entry layout.
inline bool isPrintedText(const ModuleHeader& header) {
  return header.entryLayout && (header.form == Form::kText || header.form == Form::kShortText);
}

// An omitted or withheld attribute for each setting that the file cannot be taken to leave at its default.
std::vector<Attribute> unknownSettings(const ModuleHeader& header, const DeviceUse& devices, ModuleBuilder& builder);

}  // namespace opdiff::hlo

// The canonical form of HLO attributes. It is XLA's text syntax with one spelling for each value, and without the
// attributes that only state a default. The proto reader prints its fields as XLA would and passes through here too.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::hlo {

struct CanonicalAttribute {
  // None for a default, and one for each of the frontend attributes.
  std::vector<Attribute> attributes;
  // For Node::detail, if this is what tells its instruction from others.
  Symbol detail;
  std::optional<std::int64_t> tripCount;
  // If the value may have been rounded, the key of the attribute that would hold all its digits: "epsilon.exact".
  Symbol roundedKey;
  // If it has more digits than XLA prints, those again, as "epsilon.written".
  std::optional<Attribute> written;
};

class AttributeCanon {
 public:
  explicit AttributeCanon(ModuleBuilder& builder) : builder_(builder) {}

  // The reference lasts until the next call.
  const CanonicalAttribute& canonical(std::string_view key, std::string_view text);

 private:
  ModuleBuilder& builder_;
  // By "key=text". A module repeats a few hundred of them.
  absl::flat_hash_map<std::string, CanonicalAttribute> known_;
  std::string lookupKey_;
};

}  // namespace opdiff::hlo

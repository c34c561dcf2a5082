#include "core/diff/rules.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

std::optional<Aspect> aspectOf(Facet facet) {
  switch (facet) {
    case Facet::kMetadata: return Aspect::kMetadata;
    case Facet::kLayout: return Aspect::kLayout;
    case Facet::kSharding: return Aspect::kSharding;
    case Facet::kDevice: return Aspect::kDevice;
    case Facet::kSchedule: return Aspect::kSchedule;
    case Facet::kConstant: return Aspect::kConstants;
    case Facet::kBackendConfig: return Aspect::kBackendConfig;
    case Facet::kInterface: return Aspect::kInterface;
    default: return std::nullopt;
  }
}

}  // namespace

absl::StatusOr<Rules> Rules::from(const DiffOptions& options) {
  Rules rules;
  rules.ignored_ = options.ignored;
  for (const std::string& pattern : options.ignoredAttributes) {
    auto compiled = std::make_shared<const re2::RE2>(pattern, re2::RE2::Quiet);
    if (!compiled->ok()) {
      return absl::InvalidArgumentError("--ignore attr=" + printable(pattern) + ": " + printable(compiled->error()) +
                                        "; write an RE2 regular expression, such as attr=channel_.*");
    }
    rules.patterns_.push_back(std::move(compiled));
  }
  return rules;
}

std::optional<Aspect> Rules::excuse(const Attribute& attribute) const {
  if (const std::optional<Aspect> aspect = aspectOf(attribute.facet); aspect && ignores(*aspect)) return aspect;
  if (!patterns_.empty() && ignoresPath(attribute.key.view())) return Aspect::kAttr;
  return std::nullopt;
}

bool Rules::ignoresPath(std::string_view path) const {
  for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    if (ignoresKey(path.substr(0, dot))) return true;
  }
  return ignoresKey(path);
}

bool Rules::ignoresKey(std::string_view key) const {
  return std::ranges::any_of(
      patterns_, [key](const auto& pattern) { return re2::RE2::FullMatch({key.data(), key.size()}, *pattern); });
}

}  // namespace opdiff

#include "core/view/navigate/search.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/node_names.h"
#include "core/diff/origin_query.h"

namespace opdiff {
namespace {

class TextTest {
 public:
  static absl::StatusOr<TextTest> parse(std::string_view value) {
    TextTest test;
    if (value.starts_with('/')) {
      // The closing slash may not have been typed yet.
      value.remove_prefix(1);
      if (value.ends_with('/')) value.remove_suffix(1);
      RE2::Options options(RE2::Quiet);
      options.set_case_sensitive(false);
      test.pattern_ = std::make_shared<RE2>(std::string(value), options);
      if (!test.pattern_->ok()) return absl::InvalidArgumentError("not a pattern: " + test.pattern_->error());
      return test;
    }
    test.isWhole_ = value.starts_with('=');
    test.lower_ = absl::AsciiStrToLower(toAbsl(value.substr(test.isWhole_ ? 1 : 0)));
    std::erase(test.lower_, '"');
    return test;
  }

  bool holdsFor(std::string_view text) const {
    if (pattern_) return RE2::PartialMatch({text.data(), text.size()}, *pattern_);
    if (isWhole_) return absl::EqualsIgnoreCase(toAbsl(text), lower_);
    const auto isAlike = [](char any, char lower) {
      return absl::ascii_tolower(any) == lower || asInKernelName(any) == lower;
    };
    return lower_.empty() || !std::ranges::search(text, lower_, isAlike).empty();
  }

  // For the texts that many nodes share.
  bool holdsFor(Symbol symbol) {
    const auto [found, isNew] = known_.try_emplace(symbol.view().data());
    if (isNew) found->second = holdsFor(symbol.view());
    return found->second;
  }

 private:
  std::string lower_;
  bool isWhole_ = false;
  std::shared_ptr<RE2> pattern_;
  absl::flat_hash_map<const char*, bool> known_;
};

using NodeTest = std::function<bool(const ViewedModules&, NodeRef)>;

// Spaces part words, but not within quotes or a pattern.
std::vector<std::string_view> splitWords(std::string_view query) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  char closer = 0;
  for (std::size_t i = 0; i <= query.size(); ++i) {
    if (i == query.size() || (query[i] == ' ' && closer == 0)) {
      if (i > start) words.push_back(query.substr(start, i - start));
      start = i + 1;
    } else if (closer != 0) {
      if (query[i] == closer && query[i - 1] != '\\') closer = 0;
    } else if (query[i] == '"' || (query[i] == '/' && (i == start || absl::StrContains(":=-", query[i - 1])))) {
      closer = query[i];
    }
  }
  return words;
}

absl::StatusOr<NodeTest> statusTest(std::string_view value) {
  std::vector<NodeStatus> wanted;
  for (const NodeStatus status : {NodeStatus::kSame, NodeStatus::kChanged, NodeStatus::kRemoved, NodeStatus::kAdded}) {
    if (absl::StartsWithIgnoreCase(toAbsl(nameOf(status)), toAbsl(value))) wanted.push_back(status);
  }
  if (wanted.empty()) return absl::InvalidArgumentError("a status is same, changed, removed or added");
  return
      [wanted](const ViewedModules& viewed, NodeRef ref) { return std::ranges::count(wanted, viewed.status(ref)) > 0; };
}

absl::StatusOr<NodeTest> attributeTest(std::string_view value) {
  const std::size_t equals = value.find('=', 1);
  OPDIFF_ASSIGN_OR_RETURN(TextTest first, TextTest::parse(value.substr(0, equals)));
  const bool hasValue = equals != std::string_view::npos;
  OPDIFF_ASSIGN_OR_RETURN(TextTest second, TextTest::parse(hasValue ? value.substr(equals + 1) : value));
  return [first, second, hasValue](const ViewedModules& viewed, NodeRef ref) mutable {
    return std::ranges::any_of(viewed.module(ref.side).attributes(ref.node), [&](const Attribute& attribute) {
      return hasValue ? first.holdsFor(attribute.key) && second.holdsFor(attribute.value)
                      : first.holdsFor(attribute.key) || second.holdsFor(attribute.value);
    });
  };
}

NodeTest originTest(std::string_view origin) {
  return [origin = std::string(origin), found = Sided<std::optional<std::vector<NodeId>>>()](
             const ViewedModules& viewed, NodeRef ref) mutable {
    if (!found[ref.side]) found[ref.side] = nodesFrom(viewed.module(ref.side), origin);
    return std::ranges::binary_search(*found[ref.side], ref.node);
  };
}

absl::StatusOr<NodeTest> parseWord(std::string_view word) {
  const auto takes = [&](std::string_view field) {
    const bool starts = absl::StartsWithIgnoreCase(toAbsl(word), toAbsl(field));
    if (starts) word.remove_prefix(field.size());
    return starts;
  };
  if (takes("status:")) return statusTest(word);
  if (takes("attr:")) return attributeTest(word);
  if (isSourceLine(word)) return originTest(word);
  const bool isOp = takes("op:");
  const bool isType = !isOp && takes("type:");
  const bool isGraph = !isOp && !isType && takes("graph:");
  if (word.size() > 1) word = withoutSigil(word);
  OPDIFF_ASSIGN_OR_RETURN(TextTest test, TextTest::parse(word));
  const bool mayBeOpName = word.find('/') != std::string_view::npos && !word.starts_with('/');
  const NodeTest hasOpName = originTest(word);
  return [=](const ViewedModules& viewed, NodeRef ref) mutable {
    const Module& module = viewed.module(ref.side);
    const Node& node = module.node(ref.node);
    if (isType)
      return std::ranges::any_of(module.types(ref.node), [&](auto* type) { return test.holdsFor(type->text); });
    if (isGraph)
      return test.holdsFor(module.graph(node.graph).name) || test.holdsFor(module.graph(node.graph).shownName());
    if (isOp) return test.holdsFor(node.op);
    if (mayBeOpName && (test.holdsFor(node.origin.opName) || hasOpName(viewed, ref))) return true;
    const Symbol detail = searchedDetailOf(node);
    return test.holdsFor(node.op) || test.holdsFor(node.name.view()) || (!detail.empty() && test.holdsFor(detail));
  };
}

absl::StatusOr<std::vector<NodeTest>> parseQuery(std::string_view query) {
  std::vector<NodeTest> tests;
  for (const std::string_view word : splitWords(query)) {
    const bool isNegated = word.size() > 1 && word.starts_with('-');
    OPDIFF_ASSIGN_OR_RETURN(NodeTest test, parseWord(word.substr(isNegated ? 1 : 0)));
    tests.push_back(isNegated ? std::not_fn(std::move(test)) : std::move(test));
  }
  return tests;
}

}  // namespace

absl::StatusOr<std::vector<NodeRef>> searchNodes(const ViewedModules& viewed, std::string_view query,
                                                 const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<NodeTest> tests, parseQuery(query));
  std::vector<NodeRef> found;
  std::vector<bool> isPartnerFound(viewed.isEmpty() ? 0 : viewed.module(kBefore).nodes().size());
  for (const Side side : {kAfter, kBefore}) {
    for (NodeId id = 0; !tests.empty() && viewed.modules[side] && id < viewed.module(side).nodes().size(); ++id) {
      if (stop.stop_requested()) return absl::CancelledError("the search was cancelled");
      const NodeRef ref{side, id};
      if (side == kBefore && isPartnerFound[id]) continue;
      if (!std::ranges::all_of(tests, [&](const NodeTest& test) { return test(viewed, ref); })) continue;
      found.push_back(ref);
      if (const NodeId partner = viewed.pairOf(ref)[kBefore]; partner != kNone) isPartnerFound[partner] = true;
    }
  }
  const std::string_view name = toStd(absl::StripAsciiWhitespace(toAbsl(query)));
  const auto rest = std::ranges::stable_partition(found, [&](NodeRef ref) {
    const Symbol own = viewed.node(ref).name;
    return own == name || own == withoutSigil(name) || std::ranges::equal(own.view(), name, {}, asInKernelName);
  });
  std::ranges::stable_partition(rest, [&](NodeRef ref) { return viewed.status(ref) != NodeStatus::kSame; });
  return found;
}

std::string queryForOp(std::string_view op) {
  const char* quote = op.find(' ') == std::string_view::npos ? "" : "\"";
  return "op:=" + (quote + std::string(op)) + quote;
}

}  // namespace opdiff

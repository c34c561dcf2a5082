#include "core/findings/arguments.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/cost/result_sizes.h"
#include "core/graph/cost_rules.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostArgumentsNamed = 3;

// By name where both sides give names, and else by position. kNone on a side that lacks it.
std::vector<Sided<NodeId>> pairArguments(const Sided<const Module*>& modules) {
  const auto parametersOf = [&](Side side) {
    return std::span(modules[side]->graph(modules[side]->entry()).parameters);
  };
  std::vector<Sided<NodeId>> pairs;
  TextMap<std::size_t> byName;
  for (const NodeId parameter : parametersOf(kBefore)) {
    byName.emplace(givenNameOf(*modules[kBefore], parameter), pairs.size());
    pairs.push_back({parameter, kNone});
  }
  byName.erase("");
  const auto isKnown = [&](NodeId parameter) { return byName.contains(givenNameOf(*modules[kAfter], parameter)); };
  const bool isRenamed =
      parametersOf(kAfter).size() == pairs.size() && !std::ranges::all_of(parametersOf(kAfter), isKnown);
  const std::size_t count = pairs.size();
  for (std::size_t position = 0; const NodeId parameter : parametersOf(kAfter)) {
    std::size_t index = position++;
    if (!byName.empty() && !isRenamed)
      index = isKnown(parameter) ? byName.at(givenNameOf(*modules[kAfter], parameter)) : count;
    if (index < count && pairs[index][kAfter] == kNone) {
      pairs[index][kAfter] = parameter;
    } else {
      pairs.push_back({kNone, parameter});
    }
  }
  return pairs;
}

Symbol shapeOfArgument(const Module& module, NodeId parameter) {
  const Type* type = module.typeOf({parameter});
  return type == nullptr ? Symbol() : type->shape;
}

using DonatedBytes = absl::flat_hash_map<NodeId, std::int64_t>;

DonatedBytes donatedBytesOf(const Module& module) {
  DonatedBytes bytes;
  for (const Donation& donation : donationsOf(module))
    bytes[donation.parameter] = saturatingSum(bytes[donation.parameter], donation.bytes);
  return bytes;
}

// Nothing unless this side donates the argument and the other does not, or donates less of the same tuple.
std::optional<std::int64_t> donatedBeyond(const Sided<DonatedBytes>& donated, Sided<NodeId> pair, Side side,
                                          bool isAlike) {
  const auto own = donated[side].find(pair[side]);
  if (own == donated[side].end()) return std::nullopt;
  const auto other = donated[otherSide(side)].find(pair[otherSide(side)]);
  if (other == donated[otherSide(side)].end()) return own->second;
  return isAlike && own->second > other->second ? std::optional(own->second - other->second) : std::nullopt;
}

}  // namespace

std::string argumentName(const Module& module, NodeId parameter) {
  const std::string_view given = givenNameOf(module, parameter);
  if (!given.empty()) return std::string(given);
  const Node& node = module.node(parameter);
  return node.position < 0 ? node.name.str() : "argument " + std::to_string(node.position);
}

std::string argumentsText(const Module& module, std::span<const NodeId> parameters) {
  std::vector<std::string> names;
  if (parameters.size() <= kMostArgumentsNamed) {
    for (const NodeId parameter : parameters) names.push_back(argumentName(module, parameter));
    return absl::StrJoin(names, ", ");
  }
  for (const NodeId parameter : parameters) {
    const std::string tree(argumentTreeOf(givenNameOf(module, parameter)));
    if (!tree.empty() && names.size() <= kMostArgumentsNamed && std::ranges::count(names, tree) == 0)
      names.push_back(tree);
  }
  if (names.size() > kMostArgumentsNamed) names.back() = "…";
  const std::string count = counted(std::ssize(parameters), "argument");
  if (!names.empty()) return count + " in " + absl::StrJoin(names, ", ");
  return count + " from " + argumentName(module, parameters.front()) + " on";
}

std::string argumentChangeText(const Sided<const Module*>& modules) {
  Sided<std::vector<NodeId>> lone;
  std::vector<NodeId> retyped;
  Sided<Symbol> example;
  std::int64_t largest = -1;
  for (const Sided<NodeId>& pair : pairArguments(modules)) {
    if (pair[kBefore] == kNone || pair[kAfter] == kNone) {
      const Side side = pair[kBefore] == kNone ? kAfter : kBefore;
      lone[side].push_back(pair[side]);
      continue;
    }
    const Sided<Symbol> shapes{shapeOfArgument(*modules[kBefore], pair[kBefore]),
                               shapeOfArgument(*modules[kAfter], pair[kAfter])};
    if (shapes[kBefore] == shapes[kAfter] || shapes[kBefore].empty() || shapes[kAfter].empty()) continue;
    retyped.push_back(pair[kAfter]);
    if (const std::int64_t bytes = modules[kAfter]->typeOf({pair[kAfter]})->bytes.value_or(0); bytes > largest) {
      largest = bytes;
      example = shapes;
    }
  }
  std::vector<std::string> parts;
  if (!retyped.empty()) {
    parts.push_back(argumentsText(*modules[kAfter], retyped) + (retyped.size() == 1 ? ": " : " changed, as ") +
                    example[kBefore].str() + " → " + example[kAfter].str());
  }
  if (!lone[kAfter].empty()) parts.push_back(argumentsText(*modules[kAfter], lone[kAfter]) + " added");
  if (!lone[kBefore].empty()) parts.push_back(argumentsText(*modules[kBefore], lone[kBefore]) + " removed");
  const auto outputsOf = [&](Side side) { return std::ssize(modules[side]->results(modules[side]->entry())); };
  if (const std::int64_t more = outputsOf(kAfter) - outputsOf(kBefore); more != 0 && parts.empty())
    parts.push_back(counted(std::abs(more), "output") + (more > 0 ? " added" : " removed"));
  return absl::StrJoin(parts, "; ");
}

std::vector<DonationChange> donationChanges(const Sided<const Module*>& modules) {
  const Sided<DonatedBytes> donated{donatedBytesOf(*modules[kBefore]), donatedBytesOf(*modules[kAfter])};
  if (donated[kBefore].empty() && donated[kAfter].empty()) return {};
  // By the side that donates more.
  Sided<DonationChange> changes;
  for (const Sided<NodeId>& pair : pairArguments(modules)) {
    if (pair[kBefore] == kNone || pair[kAfter] == kNone) continue;
    const bool isAlike =
        shapeOfArgument(*modules[kBefore], pair[kBefore]) == shapeOfArgument(*modules[kAfter], pair[kAfter]);
    for (const Side side : kSides) {
      const std::optional<std::int64_t> more = donatedBeyond(donated, pair, side, isAlike);
      if (!more) continue;
      changes[side].bytes = saturatingSum(changes[side].bytes, *more);
      for (const Side each : kSides) changes[side].parameters[each].push_back(pair[each]);
    }
  }
  std::vector<DonationChange> found;
  for (const Side side : kSides) {
    DonationChange& change = changes[side];
    if (change.parameters[kAfter].empty()) continue;
    change.title = (side == kBefore ? "donation lost: " : "donation gained: ") +
                   argumentsText(*modules[kAfter], change.parameters[kAfter]) +
                   (change.bytes > 0 ? " (" + byteSize(change.bytes) + ")" : "");
    if (side == kAfter) change.bytes = -change.bytes;
    for (const Side each : kSides) {
      std::ranges::stable_sort(change.parameters[each], std::greater(),
                               [&](NodeId node) { return touchedBytes(*modules[each], node); });
    }
    found.push_back(std::move(change));
  }
  return found;
}

}  // namespace opdiff

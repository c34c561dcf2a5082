// Hashes of what nodes do, equal across two modules, without what the rules ignore.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <optional>
#include <span>
#include <string>

#include "core/diff/anchors.h"
#include "core/diff/rules.h"

namespace opdiff {

class TermLabels {
 public:
  TermLabels(const ModulePair& modules, const Rules& rules);

  const Rules& rules() const { return rules_; }
  const Anchors& anchors() const { return anchors_; }

  // Of all but its edges and callees. An ordering has the label of its mirror image.
  Hash ofNode(const Module& module, NodeId id) const;
  // Of the attributes that would be lost if its law or its binding were applied; 0 if there are none.
  Hash ofAnnotations(std::span<const Attribute> attributes) const;
  Hash ofAttributes(std::span<const Attribute> attributes) const;
  Hash ofType(const Type* type) const { return (rules_.ignores(Aspect::kLayout) ? type->shape : type->text).hash(); }
  // Of an intermediate value's type, without a layout that is free.
  Hash ofValue(const Type* type) const { return hasFreeLayout(type) ? type->shape.hash() : ofType(type); }
  Hash ofDevice(Symbol device) const { return rules_.ignores(Aspect::kDevice) ? 0 : device.hash(); }

  // Whether one of those that count is withheld, so that it may differ from one that looks the same.
  bool withholds(std::span<const Attribute> attributes) const;

  // Until a module is scheduled, the order of a value's dimensions in memory is only a proposal, and decides no result.
  // Tiles and memory spaces are asked for.
  bool hasFreeLayout(const Type* type) const;
  // The types of those operands whose layouts the node relies on, as a bitcast does. Mostly empty.
  std::string layoutsSeenBy(const Module& module, NodeId id) const;

  // The whole number that all elements of a constant are, if its value is compared and nothing else is said of it.
  std::optional<std::int64_t> numberIn(const Module& module, NodeId id) const;

 private:
  bool counts(const Attribute& attribute) const;

  Rules rules_;
  Anchors anchors_;
  bool isScheduled_;
  // The keys of defaults and interface names that both modules have. Others are not compared.
  absl::flat_hash_set<Symbol> sharedKeys_;
};

// Whether the layouts of a node's operands and results bind it, because it deals in memory and not in values.
bool fixesLayouts(const Node& node);
// The same of the root that a graph returns, if it returns one.
bool fixesRootLayout(const Module& module, GraphId graph);

}  // namespace opdiff

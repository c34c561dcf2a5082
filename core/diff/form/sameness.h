// Whether two modules that differ compute the same, and what else they differ in if they do not.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "core/diff/form/labels.h"
#include "core/diff/form/terms.h"

namespace opdiff {

// Whether it is a change of a type that keeps its shape.
bool isOfLayout(const Change& change);

class SamenessProof {
 public:
  // The modules must outlive it.
  SamenessProof(const ModulePair& modules, const Rules& rules, bool usesTwoThreads, const std::stop_token& stop);

  // As far as the rules let the modules be compared, and taking it that withheld values that look alike are equal.
  Computes computes() const { return computes_; }
  // What the nodes that `diff` flags come to. It must be of the same modules.
  Forms formsIn(const Diff& diff) const;

  // Why nothing could be proved, if the modules could not be unfolded. Else empty, as it may also be if the rules
  // do not ignore form.
  const std::string& obstacle() const { return obstacle_; }

  const TermLabels& labels() const { return labels_; }
  // Both sides' terms, without duplicates. The rules must ignore form, and there must be no obstacle.
  Sided<TermGraph> normalForms(bool regroups, const std::stop_token& stop) const;

 private:
  // Keeps the stronger of what these prove and what is known.
  void tryTerms(Sided<TermGraph> terms, const std::stop_token& stop);

  ModulePair modules_;
  TermLabels labels_;
  // Kept only if they proved something.
  std::optional<Sided<TermGraph>> terms_;
  std::string obstacle_;
  Computes computes_ = Computes::kUnknown;
};

}  // namespace opdiff

// What the names in one picture have in common, so that each box can spend its room on the rest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/name_cutter.h"
#include "core/view/view.h"

namespace opdiff {

class BoxNames {
 public:
  explicit BoxNames(const View& view);

  // The scope that the caption shows in place of the boxes, or nothing: all the names that have a scope lie in it.
  std::string_view sharedScope() const { return shared_; }
  // A name in this box, without the scope that its frame stands for, or else with "…" for the shared one.
  std::string shorten(const ViewBox& box, std::string_view name) const;
  // Has the picture's long names as its siblings.
  const NameCutter& cutter() const { return cutter_; }

 private:
  std::string shared_;
  // By level: the scope that its frame stands for, or nothing.
  std::vector<std::string> framed_;
  NameCutter cutter_;
};

// What people know a node by: for a parameter that stands for a variable, that one's name, and for a weight, its name
// without what tracing has appended.
std::string_view ownNameOf(const Module& module, NodeId id);

}  // namespace opdiff

// Shortens a name by leaving out the words that say least: those that most of its siblings have too.
//
//   const NameCutter cutter({"run.0012.after_cse.before_dce.txt", "run.0013.after_dce.before_cse.txt"});
//   cutter.cut("run.0012.after_cse.before_dce.txt", 16);  // keeps "0012"
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/base/hash.h"

namespace opdiff {

class NameCutter {
 public:
  // How much room a text takes. That of two texts together must be the sum of theirs.
  using Measure = std::function<double(std::string_view)>;

  // Without siblings, a name keeps its end.
  NameCutter() = default;
  NameCutter(std::initializer_list<std::string_view> siblings);

  // The siblings include the names that will be cut.
  void addSibling(std::string_view name);

  // `name` itself if it fits, else one or two stretches of it, with "…" for each gap. It is UTF-8.
  std::string cut(std::string_view name, double room, const Measure& measure) const;
  // To at most this many characters.
  std::string cut(std::string_view name, std::size_t characters) const;

 private:
  // By a word's hash: how many siblings have it.
  absl::flat_hash_map<Hash, std::size_t> holders_;
  std::size_t siblings_ = 0;
};

}  // namespace opdiff

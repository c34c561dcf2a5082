// Keeps a captured dump small. XLA writes a proto for every pass or for none, and each repeats all of the module's
// constants, yet a verdict needs only those of the first and last stages.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <filesystem>
#include <string>
#include <thread>

namespace opdiff {

// While it lives, and once more at its end, removes each new proto of a pass that is large, or whose text elides
// nothing. Files that were there before it stay.
class ProtoPruner {
 public:
  explicit ProtoPruner(std::filesystem::path folder);
  ~ProtoPruner();
  ProtoPruner(const ProtoPruner&) = delete;
  ProtoPruner& operator=(const ProtoPruner&) = delete;

 private:
  void sweep();
  void prune(const std::filesystem::path& proto);

  std::filesystem::path folder_;
  // By name.
  absl::flat_hash_set<std::string> spared_;
  absl::flat_hash_set<std::string> withElidingText_;
  std::jthread sweeper_;
};

}  // namespace opdiff

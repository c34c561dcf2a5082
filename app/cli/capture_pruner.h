// Keeps a captured dump small, and loses no value. XLA writes a proto for every pass or for none, and each repeats all
// of the module's constants.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <thread>

#include "core/dump/scan/stage.h"

namespace opdiff {

// While it lives, and once more at its end, removes each new proto of a pass whose text elides nothing, and turns each
// large one into a patch to an earlier stage's. Files that were there before it stay.
class ProtoPruner {
 public:
  explicit ProtoPruner(std::filesystem::path folder);
  ~ProtoPruner();
  ProtoPruner(const ProtoPruner&) = delete;
  ProtoPruner& operator=(const ProtoPruner&) = delete;

 private:
  // The proto that a module's next patches apply to.
  struct Base {
    std::filesystem::path proto;
    DumpStage stage;
    // Of the patches to it so far.
    std::uint64_t patchBytes = 0;
  };

  void sweep();
  // False if it is still being written.
  bool prune(const std::filesystem::path& proto, const DumpStage& stage);
  // False if it stays whole.
  static bool patch(const std::filesystem::path& proto, const std::string& bytes, Base& base);

  std::filesystem::path folder_;
  // By path.
  absl::flat_hash_set<std::string> settled_;
  // By folder and series.
  absl::flat_hash_map<std::string, Base> bases_;
  std::jthread sweeper_;
};

}  // namespace opdiff

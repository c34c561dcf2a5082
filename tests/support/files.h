// Files for tests: those in the source tree, and scratch ones.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace opdiff::test {

// A path in the source tree, such as "tests/data/hlo/mlp.before.txt".
std::filesystem::path sourcePath(std::string_view relative);

// Throws if the file cannot be read.
std::string contentsOf(const std::filesystem::path& path);

// A new empty folder, removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Writes a file in it and returns that file's path.
  std::filesystem::path write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace opdiff::test

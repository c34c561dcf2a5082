#include "core/base/process.h"

namespace opdiff {

std::filesystem::path siblingProgram(std::string_view name) {
  std::error_code ignored;  // without /proc the bare name remains, and starting it fails with a message
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
}

}  // namespace opdiff

#include "core/graph/frame_tree.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/allowance.h"

namespace opdiff {
namespace {

// Installed packages, Python's own modules, and the frameworks where they run from a checkout.
constexpr auto kLibraryFolders = std::to_array<std::string_view>(
    {"/site-packages/", "/dist-packages/", "/lib/python3", "/third_party/py/", "/<frozen ", "/jax/_src/",
     "/jax/experimental/", "/flax/core/", "/flax/linen/", "/flax/nnx/", "/optax/_src/", "/haiku/_src/", "/keras/src/",
     "/tensorflow/python/", "/torch/nn/", "/torch_xla/"});

bool isLibraryFile(std::string_view file) {
  std::string path = "/" + std::string(file);
  std::ranges::replace(path, '\\', '/');
  return std::ranges::any_of(kLibraryFolders,
                             [&](std::string_view folder) { return path.find(folder) != std::string::npos; });
}

}  // namespace

std::string_view withoutFolders(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string_view Frame::file() const {
  return line == 0 ? location.view() : location.view().substr(0, location.view().rfind(':'));
}

FrameId FrameTree::add(SymbolTable& symbols, const FrameSpelling& spelling, FrameId caller) {
  const auto line = static_cast<std::uint32_t>(spelling.line);
  const Hash position = mixHash(line, spelling.column);
  const Hash whole =
      mixHash(mixHash(hashBytes(spelling.file), hashBytes(spelling.function)), mixHash(position, caller));
  const auto [found, isNew] = bySpelling_.try_emplace(whole, static_cast<FrameId>(frames_.size()));
  if (!isNew) return found->second;
  const Hash place = mixHash(hashBytes(withoutFolders(spelling.file)), position);
  Allowance::spend(sizeof(Frame));
  frames_.push_back(
      {.location = symbols.intern(std::string(spelling.file) + (line == 0 ? "" : ":" + std::to_string(line))),
       .function = symbols.intern(spelling.function),
       .key = mixHash(frames_[caller].key, place),
       .place = place,
       .line = line,

       .caller = caller,
       .isLibrary = isLibraryFile(spelling.file)});
  return found->second;
}

FrameId FrameTree::userFrame(FrameId id) const {
  while (frames_[id].isLibrary) id = frames_[id].caller;
  return id;
}

}  // namespace opdiff

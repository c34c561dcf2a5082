// The source stacks of a module, as one tree: a frame stands for itself and all its callers.
//
//   const FrameId call = tree.add(symbols, {.file = "model.py", .function = "block", .line = 36}, kNoFrame);
//   const FrameId inner = tree.add(symbols, {.file = "model.py", .function = "helper", .line = 11}, call);
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/graph/symbol.h"

namespace opdiff {

// A frame's id is above its caller's.
using FrameId = std::uint32_t;

// The empty stack, and the caller of the outermost frames.
inline constexpr FrameId kNoFrame = 0;

// A frame as a file gives it. What it does not give is empty or 0.
struct FrameSpelling {
  std::string_view file;
  std::string_view function;
  std::uint64_t line = 0;
  std::uint64_t column = 0;
};

struct Frame {
  // "/src/model.py:36", or the file alone if the line is unknown.
  Symbol location;
  Symbol function;
  // Of the whole stack's lines, columns and files, without their folders. Stacks of two modules correspond by this.
  Hash key = 0;
  // The same of this frame alone.
  Hash place = 0;
  std::uint32_t line = 0;
  FrameId caller = kNoFrame;
  // It lies in an installed package or in Python itself, so it is not what a user edits.
  bool isLibrary = false;

  std::string_view file() const;
};

// "model.py:36" for "/src/model.py:36".
std::string_view withoutFolders(std::string_view path);

class FrameTree {
 public:
  // Adds it if it is new.
  FrameId add(SymbolTable& symbols, const FrameSpelling& spelling, FrameId caller);

  bool empty() const { return frames_.size() == 1; }
  std::size_t size() const { return frames_.size(); }
  const Frame& operator[](FrameId id) const { return frames_[id]; }
  // The innermost frame of this stack that is no library's, or kNoFrame.
  FrameId userFrame(FrameId id) const;

 private:
  std::vector<Frame> frames_{Frame()};
  absl::flat_hash_map<Hash, FrameId> bySpelling_;
};

}  // namespace opdiff

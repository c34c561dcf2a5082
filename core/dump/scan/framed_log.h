// Cuts a log whose writer sets each graph between a first and a last line of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff {

struct LogFrame {
  enum class Writer : std::uint8_t {
    kXla,       // without a folder, it prints each file between "*** Begin NAME ***" and "*** End NAME ***"
    kTorchXla,  // it appends each graph that it runs to XLA_SAVE_TENSORS_FILE
  };

  Writer writer = Writer::kXla;
  // The name that XLA's file would have in a folder. For PyTorch/XLA the graph's name, or else what made it run.
  std::string name;
  // Of the body's first line.
  std::size_t line = 0;
  // A part of the log.
  std::string_view body;
  // Its last line came before the next frame's first.
  bool isWhole = false;
  // A logger's prefix stands before its first line, and so before the body's lines.
  bool isPrefixed = false;
};

std::vector<LogFrame> framesIn(std::string_view log);

// The log with empty lines in place of those frames' bodies.
std::string textOutside(std::string_view log, const std::vector<LogFrame>& frames);

// How many frames and MLIR pass headers `text` holds, counted no further than two.
int countSections(std::string_view text);

}  // namespace opdiff

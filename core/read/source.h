// The bytes that a reader is given, and errors that point into them.
//
//   if (token != '{') return source.errorAt(offset, "expected '{'");
//
//   model.hlo:12:7: expected '{'
//     main ( x = f32[] parameter(0)
//          ^
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace opdiff {

// Limits that every reader keeps.
inline constexpr std::uint64_t kMostFileBytes = std::uint64_t{4} << 30;
inline constexpr std::size_t kMostNodes = 10'000'000;
inline constexpr int kMostNesting = 1000;

class ModelFolder;

struct Source {
  // Stands for the file in messages.
  std::string name;
  // Unpacked. Text is UTF-8 and its lines end in \n or \r\n.
  std::string_view bytes;
  std::stop_token stop;
  // The files beside it, for a model that keeps its weights there. Null if it came from a pipe or from memory.
  const ModelFolder* folder = nullptr;
  // If the lines were taken from a log in another order, the number that each has there. Else empty.
  std::span<const std::uint32_t> lineNumbers;

  // In every error, `what` may quote the file: it is made printable here.

  // "FILE: what"
  absl::Status error(std::string_view what) const;
  // "FILE:LINE:COLUMN: what", then the offending line and a caret. For text.
  absl::Status errorAt(std::size_t offset, std::string_view what) const;
  // "FILE: byte N: what". For binary formats.
  absl::Status errorAtByte(std::size_t offset, std::string_view what) const;
  // kCancelled once `stop` is requested, else OK. Cheap enough to call for each node.
  absl::Status checkStop() const;

  // `part` must be a view into `bytes`.
  std::size_t offsetOf(std::string_view part) const { return static_cast<std::size_t>(part.data() - bytes.data()); }
};

// Turns offsets into line numbers, in time proportional to the distance from the offset asked before.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}
  // Gives the numbers of the file as the user has it.
  explicit LineCounter(const Source& source) : text_(source.bytes), numbers_(source.lineNumbers) {}

  // Counts from 1.
  std::uint32_t lineAt(std::size_t offset);

 private:
  std::string_view text_;
  std::span<const std::uint32_t> numbers_;
  std::size_t offset_ = 0;
  std::uint32_t line_ = 1;
};

}  // namespace opdiff

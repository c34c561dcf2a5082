// A bound on the memory that one piece of work may fill. Aliases, shared tables and counts let a small file describe a
// module of any size, in more ways than a reader can check one by one, so whatever stores a part of it pays here.
//
//   const Allowance allowance(1 << 20);  // for this thread, while it lives
//   Allowance::spend(text.size());       // anywhere below; free where there is no allowance
//
// Running out is a lack of memory like any other, and unwinds in the same way.
#pragma once

#include <cstddef>
#include <limits>
#include <new>
#include <utility>

namespace opdiff {

class Allowance {
 public:
  struct Exceeded : std::bad_alloc {};

  explicit Allowance(std::size_t bytes) : outer_(std::exchange(left(), bytes)) {}
  ~Allowance() { left() = outer_; }
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;

  // For memory that is soon given back.
  static void require(std::size_t bytes) {
    if (bytes > left()) throw Exceeded();
  }

  static void spend(std::size_t bytes) {
    require(bytes);
    left() -= bytes;
  }

 private:
  static std::size_t& left() {
    static thread_local std::size_t bytes = std::numeric_limits<std::size_t>::max();
    return bytes;
  }

  std::size_t outer_;
};

}  // namespace opdiff

// What a log puts before each line of a graph. No form is known beforehand: it is learnt from the graph's first line.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff {

class LogPrefix {
 public:
  struct Match {
    std::size_t length = 0;
    // The numbers that tell one process or thread from another, as findWriters found them.
    std::string writer;
  };

  // `sample` must outlive this.
  explicit LogPrefix(std::string_view sample);

  // How many bytes of the sample the line repeats, in whole words. Here and below, digits and their padding may vary.
  std::size_t sharedWith(std::string_view line) const;
  // Nothing unless the line repeats all of the sample.
  std::optional<Match> match(std::string_view line) const;
  // Whether the line starts with the same punctuation around other words, as another host's or service's would.
  bool resembles(std::string_view line) const;
  bool isSameAs(const LogPrefix& other) const;

  // Tells the numbers that name a writer, such as a rank, from clocks and counters: they come back to earlier values.
  void findWriters(std::span<const std::string_view> lines);

 private:
  // A run of letters and digits, or one other character.
  struct Token {
    std::string_view text;
    bool isNumbered = false;
    bool namesWriter = false;
  };
  struct Walk {
    std::size_t tokens = 0;
    std::size_t length = 0;
  };

  // Goes through the tokens while `accepts(index, text in the line)`.
  template <typename Accepts>
  Walk walk(std::string_view line, Accepts accepts) const;
  bool fits(std::size_t index, std::string_view text) const;
  bool isPartOfTime(std::size_t index) const;

  std::string_view sample_;
  std::vector<Token> tokens_;
};

}  // namespace opdiff

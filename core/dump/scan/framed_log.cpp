#include "core/dump/scan/framed_log.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/dump/scan/pass_log.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

constexpr std::string_view kXlaBegin = "*** Begin ";
constexpr std::string_view kTorchHeader = "TensorsGraphInfo:";

std::size_t startOfLine(std::string_view log, std::size_t offset) {
  return offset == 0 ? 0 : log.rfind('\n', offset - 1) + 1;
}

// Where the next line starts.
std::size_t endOfLine(std::string_view log, std::size_t offset) {
  return std::min(log.find('\n', offset), log.size() - 1) + 1;
}

// Follows the lines that open and close frames. A body may hold any other.
class FrameFinder {
 public:
  explicit FrameFinder(std::string_view log) : log_(log), lines_(log) {}

  std::vector<LogFrame> run(std::size_t most) && {
    static const RE2 kMarkLine(R"((?m)\*\*\* (Begin|End) (.*module_\d.*\.\w+) \*\*\*\r?$)"
                               R"(|(TensorsGraphInfo:|## BEGIN_GRAPH|Graph Hash: \w+|## END_GRAPH)\r?$)",
                               RE2::Latin1);
    std::array<re2::StringPiece, 4> found;
    for (std::size_t from = std::min(log_.find(kXlaBegin), log_.find(kTorchHeader));
         from < log_.size() && frames_.size() < most &&
         kMarkLine.Match({log_.data(), log_.size()}, from, log_.size(), RE2::UNANCHORED, found.data(), found.size());) {
      const auto mark = static_cast<std::size_t>(found[0].data() - log_.data());
      from = endOfLine(log_, mark);
      if (found[1].empty()) {
        passTorchLine({found[3].data(), found[3].size()}, mark, from);
      } else {
        passXlaLine(found[1] == "Begin", {found[2].data(), found[2].size()}, mark, from);
      }
    }
    close(log_.size(), false);
    return std::move(frames_);
  }

 private:
  void passXlaLine(bool begins, std::string name, std::size_t mark, std::size_t next) {
    std::ranges::replace_if(name, [](char c) { return std::string_view("/\\[] ").find(c) != std::string::npos; }, '_');
    const std::size_t start = startOfLine(log_, mark);
    close(start, !begins && isOpen_ && frames_.back().name == name);
    if (begins) open({.name = std::move(name), .isPrefixed = start != mark}, next);
  }

  void passTorchLine(std::string_view line, std::size_t mark, std::size_t next) {
    const std::size_t start = startOfLine(log_, mark);
    if (line == kTorchHeader) {
      close(start, false);
      open({.writer = LogFrame::Writer::kTorchXla, .name = torchNameAbove(start), .isPrefixed = start != mark}, next);
    } else if (!isOpen_ || frames_.back().writer != LogFrame::Writer::kTorchXla) {
      return;
    } else if (line == "## BEGIN_GRAPH") {
      // Python's stack came first.
      frames_.back().line = lines_.lineAt(next);
      frames_.back().body = log_.substr(next);
    } else {
      close(start, true);
    }
  }

  std::string torchNameAbove(std::size_t start) const {
    static const RE2 kName(R"(.*?(?:\[([^\[\]]+)\]|Graph Name: (.*\S))\s*)", RE2::Latin1);
    const std::size_t above = start == 0 ? 0 : startOfLine(log_, start - 1);
    std::string cause;
    std::string own;
    return RE2::FullMatch({log_.data() + above, start - above}, kName, &cause, &own) ? cause + own : "graph";
  }

  void open(LogFrame frame, std::size_t start) {
    frame.line = lines_.lineAt(start);
    frame.body = log_.substr(start);
    frames_.push_back(std::move(frame));
    isOpen_ = true;
  }

  void close(std::size_t end, bool isWhole) {
    if (!std::exchange(isOpen_, false)) return;
    frames_.back().body.remove_suffix(log_.size() - end);
    frames_.back().isWhole = isWhole;
  }

  std::string_view log_;
  LineCounter lines_;
  std::vector<LogFrame> frames_;
  bool isOpen_ = false;
};

}  // namespace

std::vector<LogFrame> framesIn(std::string_view log) { return FrameFinder(log).run(log.size()); }

std::string textOutside(std::string_view log, const std::vector<LogFrame>& frames) {
  std::string text;
  std::size_t from = 0;
  for (const LogFrame& frame : frames) {
    const auto start = static_cast<std::size_t>(frame.body.data() - log.data());
    text.append(log.substr(from, start - from)).append(std::ranges::count(frame.body, '\n'), '\n');
    from = start + frame.body.size();
  }
  return text.append(log.substr(from));
}

int countSections(std::string_view text) {
  return std::min(2, static_cast<int>(FrameFinder(text).run(2).size()) + countPassHeaders(text));
}

}  // namespace opdiff

// opdiff-layout: places bands with Graphviz's dot. It is a process of its own because libgvc cannot be interrupted, is
// not thread-safe, and may exit or crash.
//
// Each request on standard input is a count and that many 32-bit words (see band.h). Each answer on standard output is
// one double for each vertex. The one argument is how many seconds a request may take.

#include <cstdio>
#include <cstdlib>

#include "core/base/platform.h"
#include "render/layout/worker/dot.h"

namespace {

template <typename Value>
bool readValues(Value* values, std::size_t count) {
  return std::fread(values, sizeof(Value), count, stdin) == count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("opdiff-layout is started by opdiff, and is of no use alone\n", stderr);
    return 2;
  }
  const auto seconds = static_cast<unsigned>(std::strtoul(argv[1], nullptr, 10));
  for (std::uint32_t count = 0; readValues(&count, 1);) {
    std::vector<std::int32_t> words(count);
    if (!readValues(words.data(), count)) return 1;
    const std::optional<opdiff::Band> band = opdiff::decodeBand(words);
    opdiff::endProcessIn(seconds);  // even if its parent is gone
    const std::optional<opdiff::BandPlacement> placement = band ? opdiff::placeWithDot(*band) : std::nullopt;
    opdiff::endProcessIn(0);
    if (!placement) return 1;
    std::fwrite(placement->data(), sizeof(double), placement->size(), stdout);
    if (std::fflush(stdout) != 0) return 1;
  }
  return 0;
}

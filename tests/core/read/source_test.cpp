#include "core/read/source.h"

#include <string>

#include "core/base/status.h"
#include "tests/support/catch.h"

namespace opdiff {
namespace {

TEST_CASE("an error in text shows its line and a caret") {
  const Source source{"a.txt", "one\r\n\tt\xc3\xa9o = \x1b!\r\nthree\n"};
  const std::string expected = "a.txt:2:10: bad \\n\n   t\xc3\xa9o = \\x1b!\n             ^";
  CHECK(messageOf(source.errorAt(14, "bad \n")) == expected);
  CHECK(messageOf(source.errorAt(source.bytes.size(), "end")) == "a.txt:3:6: end\n  three\n       ^");
  CHECK(messageOf(source.errorAtByte(7, "bad")) == "a.txt: byte 7: bad");
}

TEST_CASE("a long line is shown only around the error") {
  const std::string line = std::string(5000, 'a') + "!" + std::string(5000, 'b');
  CHECK(messageOf(Source{"f", line}.errorAt(5000, "here")) ==
        "f:1:5001: here\n  …" + std::string(60, 'a') + "!" + std::string(59, 'b') + "…\n" + std::string(63, ' ') + "^");
}

TEST_CASE("lines are counted forwards and backwards") {
  LineCounter lines("a\nb\n\nc");
  CHECK(lines.lineAt(5) == 4);
  CHECK(lines.lineAt(1) == 1);
  CHECK(lines.lineAt(2) == 2);
}

}  // namespace
}  // namespace opdiff

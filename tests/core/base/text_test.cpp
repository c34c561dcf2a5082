#include "core/base/text.h"

#include "tests/support/catch.h"

namespace opdiff {
namespace {

TEST_CASE("printable keeps text and escapes what would act on a terminal") {
  CHECK(printable("größe_层 <a>") == "größe_层 <a>");
  CHECK(printable("one\ntwo\x1b[2J\x07") == "one\\ntwo\\x1b[2J\\x07");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  for (const char* mark :
       {"\u202a", "\u202e", "\u2066", "\u2069", "\u200f", "\u2028"}) {  // NOLINT(misc-misleading-bidirectional)
    CHECK(printable(mark).starts_with("\\xe2\\x8"));
    CHECK(printable(mark).size() == 12);
  }
  CHECK(printable("שכבה") == "שכבה");
  CHECK(printable("cut \xe5\xb1") == "cut \\xe5\\xb1");
  CHECK(printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");
}

TEST_CASE("shortened counts characters, not bytes") {
  CHECK(shortened("größe", 5) == "größe");
  CHECK(shortened("größer", 5) == "größ…");
  CHECK(shortened("ab", 1) == "…");
}

TEST_CASE("numbers are written for people") {
  CHECK(withCommas(999) == "999");
  CHECK(withCommas(-100000) == "-100,000");
  CHECK(counted(1, "node") == "1 node");
  CHECK(counted(1200, "copy", "copies") == "1,200 copies");
  CHECK(byteSize(512) == "512 B");
  CHECK(byteSize(6422528) == "6.1 MiB");
}

}  // namespace
}  // namespace opdiff

// Text as people save and paste it.
#include <absl/strings/str_replace.h>

#include <string>

#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr const char* kGraphDef = R"(node {
  name: "x"  # the input
  op: "Placeholder"
}
node {
  name: "y"
  op: "Relu"
  input: "x"
}
)";

constexpr const char* kHlo = R"(HloModule m

ENTRY main {
  x = f32[] parameter(0)  // the input
  ROOT y = f32[] sine(x)
}
)";

constexpr const char* kLog =
    "$ python train.py\n"
    "2025-03-04 10:15:30.123456: I xla/service/service.cc:145] XLA service initialized\n"
    "WARNING:absl:No GPU found. Options: {'steps': 1}\n";

std::string replaced(const std::string& text, const std::string& from, const std::string& to) {
  return absl::StrReplaceAll(text, {{from, to}});
}

std::string prefixed(const std::string& prefix, const std::string& text) {
  return prefix + replaced(text.substr(0, text.size() - 1), "\n", "\n" + prefix) + "\n";
}

std::string widened(const std::string& ascii, bool isBigEndian) {
  std::string wide;
  for (const char letter : ascii) wide += isBigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return wide;
}

// In both samples, the node `y` starts on line 5.
void checkSaved(const std::string& clean, const std::string& saved, unsigned linesAbove = 0) {
  CAPTURE(saved);
  const auto module = readContents(saved);
  CHECK(outlineOf(*module) == outlineOf(*readContents(clean)));
  CHECK(module->node(nodeNamed(*module, "y")).origin.line == 5 + linesAbove);
  CHECK(warningsOf(*module).empty());
}

TEST_CASE("line ends and encodings make no difference") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, replaced(text, "\n", "\r\n"));
  checkSaved(text, replaced(text, "\n", "\r"));
  checkSaved(text, "\xef\xbb\xbf" + text);
  checkSaved(text, "\xff\xfe" + widened(replaced(text, "\n", "\r\n"), false));
  checkSaved(text, "\xfe\xff" + widened(text, true));
  checkSaved(text, widened(text, false));
  checkSaved(text, replaced(text, "  ", "\xc2\xa0\xc2\xa0"));
}

TEST_CASE("colour codes and no-break spaces are dropped, except in quotes") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, replaced(text, " {", "\xc2\xa0\x1b[1;31m{\x1b[0m\x1b[K"));
  const std::string name = "a\\\"\xc2\xa0\x1b[1m";
  CHECK(readContents("node\xc2\xa0{ op: 'NoOp' name: \"" + name + "\" }")->node(0).name.str() == "a\"\xc2\xa0\x1b[1m");
}

TEST_CASE("UTF-16 names become UTF-8") {
  const std::string name = "\xe9" + std::string(1, '\0') + "\x21\x6a\x3d\xd8\x42\xde";
  const auto module =
      readContents("\xff\xfe" + widened("node { op: 'NoOp' name: '", false) + name + widened("' }", false));
  CHECK(module->node(0).name.str() == "é模🙂");
}

TEST_CASE("a graph is found in a Markdown fence") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, "```text\n" + text + "```\n", 1);
  checkSaved(text, "I ran {this}:\n```sh\nmake\n```\nand got\n```\n" + text + "```\nWhy?\n", 6);
  checkSaved(text, text + "```\n");
}

TEST_CASE("two fenced graphs are ambiguous") {
  const std::string fenced = "```\n" + std::string(kHlo) + "```\n";
  CHECK(readingCause(fenced + fenced) ==
        "f:10:1: this is a second fenced graph, after the one on line 2; save each in a file of its own");
}

TEST_CASE("a graph is found in a log") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  const std::string glog = "I0304 10:15:30.000123   4242 dump.cc:87] ";
  checkSaved(text, kLog + ("Epoch 1/2\n" + text) + kLog + "$ \n", 4);
  checkSaved(text, kLog + glog + text, 3);
  checkSaved(text, kLog + prefixed(glog, text) + kLog, 3);
  checkSaved(text, prefixed("2025-03-04 10:15:30.000123: I xla/service/dump.cc:87] ", text));
  checkSaved(text, prefixed("2025-03-04T10:15:30.1234567Z ", kLog + text), 3);
  checkSaved(text, prefixed("> ", text));
}

TEST_CASE("an error in a log has the line and column of the file") {
  CHECK(readingCause(kLog + prefixed("INFO:root:", replaced(kGraphDef, "op: \"Relu\"", "op: Relu"))) ==
        "f:10:17: expected string, got: Relu");
}

TEST_CASE("damage at either end is not dropped as if it were a log") {
  const std::string text = kGraphDef;
  CHECK(readingCause(text.substr(text.find("name"))).starts_with("f: the format is not recognised"));
  CHECK(readingCause("de" + text.substr(4)).starts_with("f: the format is not recognised"));
  CHECK(readingCause(kLog + text + "no").starts_with("f:13:3: "));
}

TEST_CASE("a quoted Python string is unquoted") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, "'" + replaced(text, "\n", "\\n") + "'\n");
  checkSaved(text, "\"\"\"" + text + "\"\"\"");
  CHECK(outlineOf(*readContents(R"(b'\n\t\n\x01a\x12\x04NoOp')")) == Texts{"a NoOp"});
}

}  // namespace
}  // namespace opdiff::test

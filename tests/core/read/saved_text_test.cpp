// Text as people save and paste it.
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string>
#include <vector>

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

constexpr const char* kMlir = R"(module @m {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %y = stablehlo.sine %x : tensor<f32>
    return %y : tensor<f32>
  }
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
  CHECK(module->lostParts().empty());
}

TEST_CASE("line ends and encodings make no difference") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, replaced(text, "\n", "\r\n"));
  checkSaved(text, replaced(text, "\n", "\r"));
  checkSaved(text, "\xef\xbb\xbf" + text);
  checkSaved(text, "\xff\xfe" + widened(replaced(text, "\n", "\r\n"), false));
  checkSaved(text, "\xfe\xff" + widened(text, true));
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

TEST_CASE("UTF-16 that has no mark or is invalid is refused with its cause") {
  const std::string text = GENERATE(kGraphDef, kHlo, kMlir);
  CHECK(readingCause(widened(text, GENERATE(false, true))) ==
        "f: this looks like UTF-16 text without a byte order mark, which is not read; save it as UTF-8, or as UTF-16 "
        "with the mark");
  // What stands before the half of a surrogate pair is a whole graph, and must not pass for the file.
  CHECK(readingCause("\xff\xfe" + widened(text, false) + "\x3d\xd8" + widened(text, false)) ==
        "f: this looks like UTF-16 text with an invalid character, which is not read; copy it again, or save it as "
        "UTF-8");
}

TEST_CASE("a graph is found in a Markdown fence") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, "```text\n" + text + "```\n", 1);
  checkSaved(text, "I ran {this}:\n```sh\nmake\n```\nand got\n```\n" + text + "```\nWhy?\n", 6);
  checkSaved(text, text + "```\n");
}

TEST_CASE("every module is read, whatever fence, prefix or label it has") {
  const std::string first = GENERATE(kHlo, kMlir);
  const std::string second = replaced(replaced(first, "sine", "cosine"), " m\n", " n\n");
  const std::string saved = GENERATE_COPY(
      "Before:\n```\n" + first + "```\nand after {this}:\n```text\n" + second + "```\nWhy?",
      kLog + prefixed("I0304 10:15:30.000123   4242 a.cc:87] ", "before:\n" + first) + kLog +
          prefixed("I0304 10:15:31.000123   4242 b.cc:9] ", "Pass ENTRY\n" + second),
      first + "Compiling HloModule n\nstep 0 loss 2.31\n" + second,
      "INFO:root:compiled: " + first + "INFO:root:options = {\n  'steps': 1\n}\nWARNING:absl:then: " + second,
      prefixed("worker-1 | 12:00:01 ", first) + prefixed("worker-2 | 12:00:09 ", second));
  CAPTURE(saved);
  const auto module = readContents(saved);
  CHECK(outlineOf(*module) == outlineOf(*readContents(first + second)));
  CHECK(topLevelNames(*module).size() == 2);
  CHECK(module->lostParts().empty());
}

TEST_CASE("statements without a body around them are read, in a log too") {
  const std::string text =
      GENERATE("x = f32[] parameter(0)\ny = sine(x)\n", "HloModule m\nx = f32[] iota()\ny = sine(x)\n",
               "#a = loc(\"f\")\n%x = d.one : f32\nd.two %x : f32\n");
  CHECK(readContents(text)->nodes().size() == 2);
  CHECK(outlineOf(*readContents(kLog + text + kLog)) == outlineOf(*readContents(text)));
}

TEST_CASE("a header after a label is read") {
  const auto module = readContents("INFO:root:compiled: " + replaced(kHlo, " m\n", " m, replica_count=2\n"));
  const std::vector<Attribute>& header = module->graph(module->entry()).attributes;
  CHECK(std::ranges::any_of(header, [](const Attribute& a) { return a.key == "replica_count" && a.value == "2"; }));
}

TEST_CASE("what may be part of a graph and is not read is a lost part") {
  const std::string hlo = kHlo;
  const std::string graphDef = kGraphDef;
  const std::string stranger = "I0304 10:15:31.000123   4243 b.cc:9] ";
  const auto [saved, place] = GENERATE_COPY(table<std::string, std::string>({
      {"```\n" + graphDef + "```\n```\n" + graphDef + "```\n", "lines 13-19"},
      {"INFO:root:a: " + graphDef + "INFO:root:b: " + graphDef, "lines 10-16"},
      {hlo + kMlir, "lines 7-10"},
      {"  ROOT z = f32[] cosine(x)\n}\n" + hlo, "lines 1-2"},
      {"de" + graphDef.substr(4), "line 3"},
      {graphDef.substr(graphDef.find("name")), "lines 2-3"},
      {replaced(hlo, "  ROOT", stranger + "  z = f32[] cosine(x)\n  ROOT"), "line 5"},
      {hlo + "{\"message\": \"HloModule n\\n\\nENTRY e {\\n}\"}\n", "line 7"},
      {hlo + "Folding is slow: %c = f32[8]{0} add(%a, %b)\n", "line 7"},
  }));
  CAPTURE(saved);
  const auto module = readContents(saved);
  CHECK(module->lostParts().size() == 1);
  CHECK(warningsOf(*module).back() == place + ": this looks like part of a graph, but could not be read with the rest");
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
  checkSaved(text, prefixed("0: ", text));
  checkSaved(text, prefixed("[2025-03-04T10:15:30.123Z] ", text));
  checkSaved(text, "graph: " + text + "step 0 loss 2.31\nloss: 0.5\n1 \"file\"\nx = jnp.ones(3)\nDone");
  checkSaved(text, "    y = params['w'][0]\ngpu_options {\n  allow_growth: true\n}\n" + text, 4);
  checkSaved(text, text.substr(0, text.size() - 2) + glog + "Still running\n}\n");
}

TEST_CASE("an error in a log has the line and column of the file") {
  CHECK(readingCause(kLog + prefixed("INFO:root:", replaced(kGraphDef, "op: \"Relu\"", "op: Relu"))) ==
        "f:10:17: expected string, got: Relu");
}

TEST_CASE("a word that is cut short is not dropped as if it were a log") {
  CHECK(readingCause(kLog + std::string(kGraphDef) + "no").starts_with("f:13:3: "));
  CHECK(readingCause(std::string(kHlo) + "HloMod").starts_with("f:7:7: "));
}

TEST_CASE("a quoted Python string is unquoted") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, "'" + replaced(text, "\n", "\\n") + "'\n");
  checkSaved(text, "Out[3]: '" + replaced(text, "\n", "\\n") + "'\n");
  checkSaved(text, "\"\"\"" + text + "\"\"\"");
  CHECK(outlineOf(*readContents(R"(b'\n\t\n\x01a\x12\x04NoOp')")) == Texts{"a NoOp"});
}

}  // namespace
}  // namespace opdiff::test

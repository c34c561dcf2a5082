// Text as people save and paste it.
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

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

TEST_CASE("a prefix's date may change within a graph") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  const std::size_t fourthLine = text.rfind('\n', text.find(text == kHlo ? "x =" : "}")) + 1;
  checkSaved(text, prefixed("Sat Feb 28 23:59:59 ", text.substr(0, fourthLine)) +
                       prefixed("Sun Mar  1 00:00:00 ", text.substr(fourthLine)));
}

TEST_CASE("a remark in brackets may follow a graph's last brace") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  checkSaved(text, text.substr(0, text.size() - 1) + GENERATE(" (took 3 s)\n", " [done]\n"));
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

// In the prefix, N stands for the line's number and S for a time that goes on.
std::string stamped(const std::string& prefix, const std::string& text) {
  std::string log;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text.substr(0, text.size() - 1), '\n')) {
    ++number;
    const std::string time = absl::StrFormat("10:15:%02d.%03d", number / 3, number * 377 % 1000);
    log += absl::StrReplaceAll(prefix, {{"N", absl::StrFormat("%2d", number)}, {"S", time}}) + std::string(line) + "\n";
  }
  return log;
}

// A line of each in turn.
std::string interleaved(const std::string& one, const std::string& other) {
  if (one.empty()) return other;
  const std::size_t end = one.find('\n') + 1;
  return one.substr(0, end) + interleaved(other, one.substr(end));
}

constexpr const char* kChatter = "Epoch 1/2\nstep 0 loss 2.31\nsaving to /tmp/run\n";

TEST_CASE("whatever precedes the marker is the prefix or a label") {
  const std::string text = GENERATE(kGraphDef, kHlo, kMlir);
  const std::string prefix =
      GENERATE("test (3.12)\tRun tests\t2026-03-01TSZ ", "#12 0.N ", "[default0]:", " 3: ", "N\t",
               "N:", "[1,0]<stdout>:", "(Worker pid=4242, ip=10.0.0.7) ", "trainer-1  | ", "[pod/train-7d9f8b/main] S ",
               "Mar  1 S vm python[812]: ", "E    ", "1 ", "2025-03-04 S | debug | __main__:<module>:12 - ");
  const std::string saved = GENERATE_COPY(
      stamped(prefix, kChatter + text + kChatter), stamped(prefix, kChatter + ("step 3 graph: " + text) + kChatter),
      kChatter + stamped(prefix, "\n").substr(0, stamped(prefix, "\n").size() - 1) + text + kChatter);
  CAPTURE(saved);
  const auto module = readContents(saved);
  const auto clean = readContents("\n\n\n" + text);
  CHECK(outlineOf(*module) == outlineOf(*clean));
  CHECK(module->nodes().back().origin.line == clean->nodes().back().origin.line);
  CHECK(module->lostParts().empty());
}

TEST_CASE("a number before a header is not taken from the rows of its tables") {
  const std::string text = replaced(kHlo, "\n\n",
                                    "\n\nFileNames\n1 \"a.py\"\n\nFunctionNames\n1 \"f\"\n\nFileLocations\n"
                                    "1 {file_name_id=1 function_name_id=1 line=3}\n\n");
  CHECK(outlineOf(*readContents("1 " + text)) == outlineOf(*readContents(text)));
}

TEST_CASE("a graph ends at its last bracket") {
  const std::string text = GENERATE(kGraphDef, kHlo, kMlir);
  const std::string after = GENERATE(" loss 2.31\n", " 2.31", "\n{'loss': 2.31}\n", "\n[[1. 2.]\n [3. 4.]]\n");
  CHECK(outlineOf(*readContents(text.substr(0, text.size() - 1) + after)) == outlineOf(*readContents(text)));
}

TEST_CASE("other writers' lines inside a graph are skipped") {
  const std::string text = GENERATE(kGraphDef, kHlo, kMlir);
  const auto [own, other] = GENERATE(table<std::string, std::string>(
      {{"0: ", "1: "}, {"trainer-1 | ", "db-1      | "}, {"I0304 S 42 a.cc:8] ", ""}, {"", "I0304 S 42 a.cc:8] "}}));
  const auto module = readContents(interleaved(stamped(own, text), stamped(other, kChatter)));
  CHECK(outlineOf(*module) == outlineOf(*readContents(text)));
  CHECK(module->lostParts().empty());
}

TEST_CASE("a note that lines were left out is refused") {
  const std::string note = GENERATE("...", "Output truncated here", "[200 lines]");
  CHECK(readingCause(replaced(prefixed("0: ", kHlo), "0:   ROOT", note + "\n0:   ROOT")).starts_with("f:5:"));
}

TEST_CASE("an error points at a line of dots") {
  const std::string text = GENERATE(kGraphDef, kHlo, kMlir);
  CHECK(readingCause("\n" + replaced(text, "\n}\n", "\n  ...\n}\n"))
            .ends_with(":3: lines of the graph were left out here; copy all of it"));
}

TEST_CASE("the modules of ranks that write at once are sorted out, and keep their lines") {
  const auto [zero, one] = GENERATE(table<std::string, std::string>(
      {{"0: ", "1: "}, {"S [rank0]:", "S [rank1]:"}, {"I0304 S 42 a.cc:8] ", "I0304 S 43 a.cc:8] "}, {"a: ", "b: "}}));
  const std::string first = GENERATE(kHlo, kMlir);
  const std::string second = replaced(first, "sine", "cosine");
  const std::string saved = interleaved(stamped(zero, first), stamped(one, second));
  CAPTURE(saved);
  const auto module = readContents(saved);
  CHECK(outlineOf(*module) == outlineOf(*readContents(first + second)));
  CHECK(module->lostParts().empty());
  const auto lineOf = [&](const std::string& op) {
    return std::ranges::find_if(module->nodes(), [&](const Node& node) { return node.op.str().ends_with(op); })
        ->origin.line;
  };
  const unsigned line = first == kHlo ? 9 : 5;
  CHECK(lineOf("sine") == line);
  CHECK(lineOf("cosine") == line + 1);
  CHECK(readingCause(replaced(saved, "cosine", "cosine ]")).starts_with(absl::StrFormat("f:%d:", line + 1)));
}

TEST_CASE("a second rank's GraphDef is lost, not merged with the first") {
  const auto module = readContents(interleaved(prefixed("0: ", kGraphDef), prefixed("1: ", kGraphDef)));
  CHECK(outlineOf(*module) == outlineOf(*readContents(kGraphDef)));
  CHECK(warningsOf(*module) ==
        Texts{"lines 2-16: this looks like part of a graph, but could not be read with the rest"});
}

TEST_CASE("a graph is found in a log or a notebook that is kept as JSON") {
  const std::string text = GENERATE(kGraphDef, kHlo);
  const std::string escaped = replaced(text.substr(0, text.size() - 1), "\"", "\\\"");
  const auto records = [&](const std::string& start, const std::string& end) {
    return start + replaced(escaped, "\n", end + start) + end;
  };
  checkSaved(text, records(R"({"log":")", "\\n\",\"stream\":\"stdout\"}\n"));
  checkSaved(text, records(R"({"severity": "INFO", "message": ")", "\"}\n"));
  checkSaved(text, "{\"cells\": [{\"text\": [\n" + records(" \"", "\\n\",\n") + " \"Done\"]}]}\n", 1);
  checkSaved(text, "Starting up\n" + records(R"({"log":")", "\\n\"}\n") + "Done\n", 1);
  checkSaved(text, R"({"message": ")" + replaced(escaped, "\n", "\\n") + "\"}\n");
}

TEST_CASE("a module in a string of several lines keeps its header") {
  const std::string text = replaced(kHlo, "HloModule m", "HloModule m, is_scheduled=true");
  const std::string body = text.substr(0, text.size() - 1);
  checkSaved(text, "text: \"" + body + "\"\n");
  checkSaved(text, "hlo = \"\"\"" + text + "\"\"\"\n");
}

TEST_CASE("PyTorch/XLA's lazy IR is named, or else is a lost part") {
  const std::string lazy = "IR {\n  %0 = f32[4]{0} xla::device_data()\n  %1 = f32[4]{0} aten::tanh(%0), ROOT=0\n}\n";
  CHECK(
      readingCause(GENERATE("", "## BEGIN_GRAPH\n") + lazy) ==
      "f: this looks like PyTorch/XLA's lazy IR, which is not read; to get HLO, run with XLA_SAVE_TENSORS_FMT=hlo, or "
      "call _get_xla_tensors_hlo");
  CHECK(readContents(lazy + kHlo)->lostParts().size() == 1);
}

TEST_CASE("an error in a log has the line and column of the file") {
  CHECK(readingCause(kLog + prefixed("INFO:root:", replaced(kGraphDef, "op: \"Relu\"", "op: Relu"))) ==
        "f:10:17: expected string, got: Relu");
}

TEST_CASE("a word that is cut short is not dropped as if it were a log") {
  CHECK(readingCause(kLog + std::string(kGraphDef) + "no").starts_with("f:13:3: "));
  CHECK(readingCause(std::string(kHlo) + "HloMod").starts_with("f:7:7: "));
}

TEST_CASE("a log of which nothing can be kept is not called empty") {
  CHECK(readingCause("text: \"" + std::string(kMlir) + "\"\n") ==
        "f: line 1 looks like part of a graph, but no whole one was found; save the graph in a file of its own");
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

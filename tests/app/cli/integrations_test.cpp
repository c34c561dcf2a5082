// opdiff in the place of other tools, and under git. Each test runs shell commands as a user would type them.
#include <absl/strings/str_format.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>
#include <sys/wait.h>

#include <cstdlib>

#include "app/cli/command_line.h"
#include "core/write/program_graph.pb.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// What the script prints on either stream, then "exit N" unless that is 0. The built programs are on its PATH.
std::string transcript(const ScratchFolder& folder, const std::string& script) {
  const ScratchFolder own;
  const std::string line = absl::StrFormat(
      R"(cd '%s' && env -i PATH="%s:$PATH" HOME='%s' GIT_CONFIG_NOSYSTEM=1 sh '%s' </dev/null >'%s' 2>&1)",
      folder.path().string(), std::filesystem::path(OPDIFF_PROGRAM).parent_path().string(), own.path().string(),
      own.write("script", script).string(), (own.path() / "out").string());
  const int status = std::system(line.c_str());
  return contentsOf(own.path() / "out") + (status == 0 ? "" : "exit " + std::to_string(WEXITSTATUS(status)));
}

std::string unary(const std::string& op) {
  return "HloModule m\nENTRY main {\n  x = f32[2] parameter(0)\n  ROOT y = f32[2] " + op + "(x)\n}\n";
}

// A line for each node, then the edges of each flow as "source>target:position".
std::string listing(const programl::ProgramGraph& graph) {
  std::string out;
  for (const programl::Module& module : graph.module()) out += "module " + module.name() + "\n";
  for (const programl::Function& function : graph.function()) out += "function " + function.name() + "\n";
  for (int i = 0; const programl::Node& node : graph.node()) {
    absl::StrAppendFormat(&out, "%d %s %s in %d\n", i++, programl::Node::Type_Name(node.type()), node.text(),
                          node.function());
  }
  for (const auto flow : {programl::Edge::DATA, programl::Edge::CONTROL, programl::Edge::CALL}) {
    out += programl::Edge::Flow_Name(flow);
    for (const programl::Edge& edge : graph.edge()) {
      if (edge.flow() == flow) absl::StrAppendFormat(&out, " %d>%d:%d", edge.source(), edge.target(), edge.position());
    }
    out += '\n';
  }
  return out;
}

programl::ProgramGraph graphFrom(const ScratchFolder& folder, const std::string& script) {
  programl::ProgramGraph graph;
  REQUIRE(google::protobuf::TextFormat::ParseFromString(transcript(folder, script), &graph));
  return graph;
}

TEST_CASE("xla2graph's three encodings load with protobuf") {
  const ScratchFolder folder;
  folder.write("m.hlo", R"(HloModule m
    inner { p = f32[2,<=3] parameter(0)  ROOT t = (f32[2,<=3]) tuple(p)  unused = token[] after-all() }
    ENTRY main {
      x = f32[2,<=3] parameter(0)
      one = pred[] constant(true)
      c = (f32[2,<=3]) call(x), to_apply=inner, control-predecessors={one}
      ROOT d = f32[2,<=3] subtract(x, x)
    })");
  const std::string expected = R"(module m
function inner
function main
0 INSTRUCTION [external] in 0
1 INSTRUCTION <entry> in 0
2 INSTRUCTION <param> in 0
3 VARIABLE F32 2x3 in 0
4 INSTRUCTION tuple in 0
5 VARIABLE TUPLE in 0
6 INSTRUCTION after-all in 0
7 VARIABLE TOKEN in 0
8 INSTRUCTION <entry> in 1
9 INSTRUCTION <param> in 1
10 VARIABLE F32 2x3 in 1
11 INSTRUCTION one in 1
12 VARIABLE PRED in 1
13 CONSTANT PRED in 0
14 INSTRUCTION call in 1
15 VARIABLE TUPLE in 1
16 INSTRUCTION subtract in 1
17 VARIABLE F32 2x3 in 1
DATA 2>3:0 4>5:0 3>4:0 6>7:0 9>10:0 11>12:0 13>11:0 14>15:0 10>14:0 16>17:0 10>16:0 10>16:1
CONTROL 1>2:0 2>4:0 8>9:0 9>14:0 11>14:0 9>16:0 9>16:1
CALL 14>1:0 6>14:0 0>8:0 16>0:0
)";
  CHECK(listing(graphFrom(folder, "opdiff xla2graph m.hlo")) == expected);

  programl::ProgramGraph binary;
  REQUIRE(binary.ParseFromString(transcript(folder, "xla2graph --stdout_fmt=pb <m.hlo")));
  CHECK(listing(binary) == expected);

  programl::ProgramGraph json;
  const std::string printed = transcript(folder, "xla2graph -stdout_fmt json - <m.hlo");
  REQUIRE(google::protobuf::util::JsonStringToMessage(printed, &json).ok());
  CHECK(listing(json) == expected);
}

TEST_CASE("xla2graph gives the same bytes for a real module's text and proto") {
  const ScratchFolder folder;
  const std::string start = "xla2graph '" + sourcePath("tests/data/hlo/constants.before").string();
  const programl::ProgramGraph graph = graphFrom(folder, start + ".hlo.pb'");
  CHECK(graph.SerializeAsString() == transcript(folder, start + ".txt' --stdout_fmt pb"));
}

TEST_CASE("xla2graph keeps a proto's order whatever its schedule, from text and from JSON") {
  const ScratchFolder folder;
  folder.write("m.pbtxt", R"(hlo_module {
    name: "m" entry_computation_id: 7
    computations {
      name: "main" id: 7 root_id: 2
      instructions { name: "a" opcode: "iota" id: 1 shape { element_type: S32 dimensions: 4 } }
      instructions { name: "b" opcode: "rng" id: 2 shape { element_type: BF16 } }
    }
    schedule { sequences { key: 7 value { instruction_ids: 2 instruction_ids: 1 } } }
  })");
  folder.write("m.json", R"({"hloModule": {"name": "m", "entryComputationId": "7", "computations": [
    {"name": "main", "id": "7", "root_id": 2, "instructions": [
      {"name": "a", "opcode": "iota", "id": "1", "shape": {"elementType": "S32", "dimensions": ["4"]}},
      {"name": "b", "opcode": "rng", "id": "2", "shape": {"element_type": "BF16"}, "metadata": {"opName": "x"}}]}],
    "schedule": {"sequences": {"7": {"instructionIds": ["2", "1"]}}}}})");
  const std::string expected = R"(module m
function main
0 INSTRUCTION [external] in 0
1 INSTRUCTION <entry> in 0
2 INSTRUCTION iota in 0
3 VARIABLE S32 4 in 0
4 INSTRUCTION rng in 0
5 VARIABLE BF16 in 0
DATA 2>3:0 4>5:0
CONTROL
CALL 0>1:0 4>0:0
)";
  CHECK(listing(graphFrom(folder, "xla2graph --stdin_fmt=pbtxt <m.pbtxt")) == expected);
  CHECK(listing(graphFrom(folder, "xla2graph --stdin_fmt=json <m.json")) == expected);
}

TEST_CASE("xla2graph has ProGraML's exit statuses") {
  const ScratchFolder folder;
  const std::string noEntry = "opdiff: standard input: Failed to locate entry computation\nexit 1";
  CHECK(transcript(folder, "xla2graph") == noEntry);
  CHECK(transcript(folder, R"(echo 'hlo_module { name: "m" }' | xla2graph)") == noEntry);
  CHECK(transcript(folder, "echo 'main { y = f32[] negate(x) }' | xla2graph 2>&1 | tail -1") ==
        "opdiff: standard input: 'main' uses 'x', which it does not define\n");
  CHECK(transcript(folder, "echo 'main { y = f32[] negate(x) }' | xla2graph 2>errors") == "exit 1");
  CHECK(transcript(folder, "xla2graph --stdout_fmt=xml 2>errors") == "exit 1");

  CHECK(transcript(folder, "xla2graph gone") ==
        "opdiff: gone: cannot open the file: No such file or directory\nexit 4");
  CHECK(transcript(folder, "xla2graph a b 2>errors") == "exit 4");
  CHECK(transcript(folder, "echo 'not a graph' | xla2graph 2>errors") == "exit 4");
  CHECK(transcript(folder, R"(echo '{"hloModule": 3}' | xla2graph 2>errors)") == "exit 4");
  CHECK(transcript(folder, R"(echo 'node { name: "a" op: "NoOp" }' | xla2graph)") ==
        "opdiff: standard input: this is TensorFlow, not HLO; XLA_FLAGS=--xla_dump_to=DIR makes a program write its "
        "HLO\nexit 4");
}

// Puts a copy of opdiff first on the PATH, beside an opdiff-gui that only runs `body`.
std::string withStandInGui(const ScratchFolder& folder, const std::string& body) {
  folder.write("bin/opdiff-gui", "#!/bin/sh\n" + body + "\n");
  return "cp '" OPDIFF_PROGRAM "' bin/ && chmod +x bin/* && PATH=\"$PWD/bin:$PATH\"\n";
}

TEST_CASE("graphdef2pydot asks for a picture of the identity check") {
  const ScratchFolder folder;
  CHECK(transcript(folder, "graphdef2pydot") ==
        "opdiff: --graph0 is required; see opdiff graphdef2pydot --help\nexit 2");
  CHECK(transcript(folder, withStandInGui(folder, R"(echo "$@")") +
                               "ln -s opdiff bin/graphdef2pydot && graphdef2pydot -g0 a -g1 b") ==
        "graphdef2pydot -g0 a -g1 b\n");

  const auto two = std::get<ExportCommand>(parseCommandLine({"graphdef2pydot", "-g0", "a", "-g1", "b"}));
  CHECK(two.picture.files == std::vector<std::string>{"a", "b"});
  CHECK(two.picture.diff.identity);
  CHECK(two.output == "default_pydot.png");
  const auto one = std::get<ExportCommand>(parseCommandLine({"graphdef2pydot", "--graph0=a", "--output", "x.svg"}));
  CHECK(one.picture.files == std::vector<std::string>{"a"});
  CHECK(one.output == "x.svg");
}

TEST_CASE("diff --markdown is a pull request comment") {
  const ScratchFolder folder;
  folder.write("a.hlo", unary("tanh"));
  folder.write("b.hlo", unary("sine"));
  CHECK(transcript(folder, "opdiff diff --markdown a.hlo a.hlo") ==
        "**identical: 2 nodes compared**\n\n`a.hlo` → `a.hlo`\n");
  CHECK(transcript(folder, "opdiff diff --markdown a.hlo b.hlo") ==
        R"(**different: 1 changed, 0 removed, 0 added, 1 same**

`a.hlo` → `b.hlo`

| Count | Rewrite | Where |
| ---: | --- | --- |
| 1 | `tanh → sine` | `y` |

```text
totals: nodes 2
ops: sine +1, tanh −1
```

<details>
<summary>Every change</summary>

```text
different: 1 changed, 0 removed, 0 added, 1 same
totals: nodes 2
  1 × tanh → sine  y
      ~ y  sine
          op: tanh → sine
ops:
  sine 0 → 1 (+1)
  tanh 1 → 0 (−1)
  parameter 1
```

</details>
exit 1)");
}

TEST_CASE("in Markdown, names stay text") {
  const ScratchFolder folder;
  folder.write("`a", R"(node { name: "x" op: "NoOp" })");
  folder.write("b", R"(node { name: "x" op: "NoOp" } node { name: "@all|\n```</details>" op: "<b>" })");
  CHECK(transcript(folder, "opdiff diff --markdown '`a' b | grep '`'") == R"(`` `a `` → `b`
| 1 | `<b> added` | ```` @all\|\n```</details> ```` |
```text
```
````text
  1 × <b> added  @all|\n```</details>
      + @all|\n```</details>  <b>
````
)");
}

TEST_CASE("a long Markdown report fits a comment and says what it leaves out") {
  const ScratchFolder folder;
  std::string nodes;
  for (int i = 1000; i < 4000; ++i) absl::StrAppendFormat(&nodes, "node { name: 'n%d' op: 'Op%d' }\n", i, i);
  folder.write("a", "node { name: 'x' op: 'NoOp' }");
  folder.write("b", "node { name: 'x' op: 'NoOp' }\n" + nodes);
  CHECK(transcript(folder, "opdiff diff --markdown a b").size() < 65'536);
  CHECK(transcript(folder, "opdiff diff --markdown a b | grep ' more '") ==
        "| | … and 2,988 more rewrites | |\n… and 7,376 more lines; `opdiff diff --verbose` lists all.\n");
}

// A repository in "r" whose last commit has a.hlo.
std::string repositoryIn(const ScratchFolder& folder) {
  folder.write("r/a.hlo", unary("tanh"));
  folder.write("sine", unary("sine"));
  return "cd r && git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm "
         "a\n";
}

TEST_CASE("git diff prints the report of changed, added, deleted, renamed and unreadable files") {
  const ScratchFolder folder;
  REQUIRE(transcript(folder, repositoryIn(folder) + "git config diff.opdiff.command 'opdiff git-diff --' && "
                                                    "echo '*.hlo diff=opdiff' >> .gitattributes")
              .empty());
  const std::string changed = R"(opdiff a/a.hlo b/a.hlo
different: 1 changed, 0 removed, 0 added, 1 same
totals: nodes 2
  1 × tanh → sine  y
ops: sine +1, tanh −1
)";
  const std::string counts = R"( file, hlo-text: 1 graph, 2 nodes, 1 data input, 0 control edges

    nodes  graph
        2  main (entry)

    nodes  op
        1  parameter
        1  tanh
)";
  const auto after = [&](const std::string& script) {
    return transcript(folder, "cd r && git reset -q --hard && " + script);
  };
  CHECK(after("cp ../sine a.hlo && git diff") == changed);
  CHECK(after("cp a.hlo './-g0=x y.hlo' && git add ./*.hlo && git diff --cached") ==
        "opdiff a/-g0=x y.hlo b/-g0=x y.hlo\nnew" + counts);
  CHECK(after("rm a.hlo && git diff") == "opdiff a/a.hlo b/a.hlo\ndeleted" + counts);
  CHECK(after("git mv a.hlo b.hlo && git diff --cached") == "opdiff a/a.hlo b/b.hlo\nidentical: 2 nodes compared\n");
  CHECK(after(": >0.hlo && cp ../sine a.hlo && git add ./*.hlo && git diff --cached") ==
        "opdiff a/0.hlo b/0.hlo\nnot compared: b/0.hlo: the file is empty\n" + changed);
  // Two paths without a message, as `git diff --no-index` gives for a change of mode.
  CHECK(after("opdiff git-diff -- a.hlo a.hlo 0 100644 a.hlo 0 100755 b.hlo") ==
        "opdiff a/a.hlo b/b.hlo\nidentical: 2 nodes compared\n");
  CHECK(after("opdiff git-diff a.hlo") == "opdiff a/a.hlo b/a.hlo\nnot compared: the file is unmerged\n");
  CHECK(after("opdiff git-diff a b") ==
        "opdiff: git-diff is for git to call; to compare two files, use opdiff diff\nexit 2");
}

TEST_CASE("git difftool hands both versions to the window, or the one that there is") {
  const ScratchFolder folder;
  const std::string start = withStandInGui(folder, R"(for file; do grep -s ROOT "$file" || echo "$file"; done)");
  CHECK(transcript(folder, start + repositoryIn(folder) + R"(
          git config difftool.opdiff.cmd 'opdiff "$LOCAL" "$REMOTE"'
          git config diff.opdiff.command 'opdiff git-diff --' && echo '*.hlo diff=opdiff' >.gitattributes
          cp ../sine a.hlo && git difftool -y -t opdiff
          rm a.hlo && git difftool -y -t opdiff)") ==
        "  ROOT y = f32[2] tanh(x)\n  ROOT y = f32[2] sine(x)\n  ROOT y = f32[2] tanh(x)\n/dev/null\n");
  for (const std::vector<std::string>& files : {std::vector<std::string>{"a", "/dev/null"}, {"/dev/null", "a"}}) {
    CHECK(std::get<WindowCommand>(parseCommandLine(files)).picture.files == std::vector<std::string>{"a"});
  }
}

}  // namespace
}  // namespace opdiff::test

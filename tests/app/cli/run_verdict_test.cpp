// When two runs, or two files of a dump, may be called the same.
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "tests/app/cli/program.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

const std::string kFirst = "module_0001.f.before_optimizations";
const std::string kMiddle = "module_0001.f.0000.p.after_fold.before_dce";
const std::string kLast = "module_0001.f.cpu_after_optimizations";

std::string table(const std::string& value = "{...}") {
  return "HloModule m\n\nENTRY e {\n ROOT c = f32[2]{0} constant(" + value + ")\n}\n";
}

std::string tableProto(int second, const std::string& name = "c") {
  const char* shape = "shape { element_type: F32 dimensions: 2 layout { minor_to_major: 0 } }";
  return absl::StrFormat(R"(hlo_module { name: "m" entry_computation_name: "e" entry_computation_id: 1
    computations { name: "e" id: 1 root_id: 2
      instructions { name: "%s" opcode: "constant" id: 2 %s literal { %s f32s: 1 f32s: %d } } } })",
                         name, shape, shape, second);
}

void writeRun(const ScratchFolder& folder, const std::string& run, const NamedTexts& files) {
  for (const auto& [name, text] : files) folder.write((fs::path(run) / name).native(), text);
}

NamedTexts wholeRun() { return {{kFirst + ".txt", hloChain({"abs"})}, {kLast + ".txt", hloChain({"abs"})}}; }

// The exit status and the verdict, then each thing that is withheld, with "<" and ">" for the runs that withhold it.
std::string verdictIn(const ScratchFolder& folder, const std::string& arguments) {
  const Outcome outcome = opdiffIn(folder, "passes --json " + arguments);
  const Json report = Json::parse(outcome.out);
  std::string text = std::to_string(outcome.status) + " " + report["verdict"].get<std::string>();
  for (const Json& each : report["withheld"]) {
    absl::StrAppendFormat(&text, ", %d %s %s%s", each["count"].get<int>(), each["what"].get<std::string>(),
                          each["before"] == true ? "<" : "", each["after"] == true ? ">" : "");
  }
  return text;
}

TEST_CASE("a run that lacks its first or last stage is inconclusive") {
  const ScratchFolder folder;
  for (const char* run : {"a", "same", "longer"}) writeRun(folder, run, wholeRun());
  folder.write("longer/module_0001.f.after_codegen.txt", hloChain({"abs"}));
  writeRun(folder, "crashed", {wholeRun().front()});
  writeRun(folder, "cached", {wholeRun().back()});
  CHECK(verdictIn(folder, "a same") == "0 identical");
  CHECK(verdictIn(folder, "a crashed") == "2 inconclusive, 1 last stage >");
  CHECK(verdictIn(folder, "crashed crashed") == "2 inconclusive, 1 last stage <>");
  CHECK(verdictIn(folder, "a longer") == "2 inconclusive, 1 last stage <");
  CHECK(verdictIn(folder, "a cached") == "2 inconclusive, 1 first stage >");
  CHECK(verdictIn(folder, "a crashed --no-require-constants") == "0 equivalent, 1 last stage >");

  const Outcome text = opdiffIn(folder, "passes a crashed");
  CHECK(text.status == 2);
  CHECK(text.out ==
        "inconclusive: no difference was found, but 1 last stage could not be compared\n"
        "withheld: 1 last stage in the second input: the compiler crashed or is still running, or files are missing; "
        "let it finish, and copy the whole dump\n\n"
        "No difference seen:\n  f  1 step compared, but 1 last stage could not be compared\n");
}

TEST_CASE("the passes that a crashed run never reached are no difference, but those before the crash are") {
  const ScratchFolder folder;
  writeRun(folder, "a", wholeRun());
  writePasses(folder, "a/module_0001.f", {{"pipeline-start", hloChain({"abs"})}, {"grow", hloChain({"abs", "sine"})}});
  for (const char* op : {"abs", "tanh"}) {
    writeRun(folder, op, {wholeRun().front()});
    writePasses(folder, std::string(op) + "/module_0001.f", {{"pipeline-start", hloChain({op})}});
  }
  CHECK(verdictIn(folder, "a abs") == "2 inconclusive, 1 last stage >");
  CHECK(verdictIn(folder, "a tanh") == "1 different, 1 last stage >");
}

TEST_CASE("runs with different pass filters agree if they start and end the same") {
  const ScratchFolder folder;
  for (const char* run : {"all", "some", "none"}) writeRun(folder, run, wholeRun());
  const std::string grown = hloChain({"abs", "sine"});
  // A narrow filter also dumps the turn of cse that changed nothing.
  writePasses(folder, "all/module_0001.f", {{"pipeline-start", hloChain({"abs"})}, {"grow", grown}, {"cse", grown}});
  writePasses(folder, "some/module_0001.f", {{"cse", hloChain({"abs"})}, {"cse", grown}});
  CHECK(verdictIn(folder, "all some") == "0 equivalent");
  CHECK(verdictIn(folder, "all none") == "0 equivalent");
  folder.write("some/" + kLast + ".txt", grown);
  CHECK(verdictIn(folder, "all some") == "1 different");
}

TEST_CASE("withheld values count in the first and last stage, and damage anywhere") {
  const ScratchFolder folder;
  const auto verdictWith = [&](const std::string& stage, const std::string& text, const std::string& flags = "") {
    for (const std::string& name : {kFirst, kMiddle, kLast}) {
      folder.write("a/" + name + ".txt", table("{1, 2}"));
      folder.write("b/" + name + ".txt", name == stage ? text : table("{1, 2}"));
    }
    return verdictIn(folder, "a b " + flags);
  };
  CHECK(verdictWith(kFirst, table()) == "2 inconclusive, 1 constant >");
  CHECK(verdictWith(kLast, table()) == "2 inconclusive, 1 constant >");
  CHECK(verdictWith(kLast, table(), "--ignore constants").starts_with("0 "));
  CHECK(verdictWith(kMiddle, table()) == "0 equivalent");
  CHECK(verdictWith(kMiddle, "") == "2 inconclusive, 1 step >");
}

TEST_CASE("what a dump holds and was not read is withheld") {
  const ScratchFolder folder;
  for (const char* run : {"a", "b"}) writeRun(folder, run, wholeRun());
  SECTION("a file") {
    folder.write(GENERATE("b/more.tar.gz", "b/1/2/3/4/5/6/deep.hlo", "b/cut.mlir"), "");
    CHECK(verdictIn(folder, "a b") == "2 inconclusive, 1 file >");
  }
  SECTION("a link") {
    fs::create_symlink(GENERATE("../a", "nowhere"), folder.path() / "b/more.hlo");
    CHECK(verdictIn(folder, "a b") == "2 inconclusive, 1 file >");
  }
  SECTION("the end of an archive") {
    NamedTexts members = wholeRun();
    members.emplace_back("notes.bin", std::string(2000, 'x'));
    fs::resize_file(writeArchive(folder, "b.tar", members), 6 * 512);
    CHECK(verdictIn(folder, "a b.tar") == "2 inconclusive, 1 file >");
  }
  SECTION("but not notes, or a link within the dump") {
    folder.write("b/notes/today.txt", "the module is slow");
    fs::create_directory_symlink("notes", folder.path() / "b/latest");
    CHECK(verdictIn(folder, "a b") == "0 identical");
  }
}

TEST_CASE("every graph of a folder is compared") {
  const ScratchFolder folder;
  const std::string name = GENERATE("module_0002.g.after_spmd_partitioning.txt", "module_0001.f.optimized.txt",
                                    "module_0001.f.gpu_after_optimizations.txt", "train.log");
  std::string chatter;
  while (name == "train.log" && chatter.size() < 20'000) chatter += "step done\n";
  for (const char* op : {"sine", "tanh"}) {
    writeRun(folder, op, wholeRun());
    writeRun(folder, op, {{name, chatter + hloChain({op})}});
  }
  CHECK(opdiffIn(folder, "passes sine tanh").status == 1);
}

TEST_CASE("loose graphs are not made from each other, so each must be compared in full") {
  const ScratchFolder folder;
  const NamedTexts ends{{"a.hlo", hloChain({"abs"})}, {"z.hlo", hloChain({"abs"})}};
  for (const char* run : {"two", "three", "elided"}) writeRun(folder, run, ends);
  folder.write("three/m.hlo", hloChain({"tanh"}));
  folder.write("elided/m.hlo", table());
  CHECK(verdictIn(folder, "two three") == "2 inconclusive, 1 step <");
  CHECK(verdictIn(folder, "elided elided") == "2 inconclusive, 1 constant <>");
}

TEST_CASE("two archives of one graph each are two runs, and two files a timeline that admits what it lacks") {
  const ScratchFolder folder;
  for (const std::string op : {"sine", "tanh"}) {
    writeArchive(folder, op + ".tar", {{kLast + ".txt", hloChain({op})}});
    folder.write(op + ".hlo", table());
  }
  CHECK(verdictIn(folder, "sine.tar tanh.tar") == "1 different");
  CHECK(opdiffIn(folder, "passes sine.hlo tanh.hlo")
            .out.starts_with("graphs: 2 steps, no change seen, but 1 constant could not be compared\n"));
}

TEST_CASE("no part of a pass log goes uncompared") {
  const ScratchFolder folder;
  const auto module = [](const std::string& op, const std::string& name = "m") {
    return "module @" + name + " {\n  func.func @f() {\n    \"x." + op + "\"() : () -> ()\n    return\n  }\n}\n\n";
  };
  const auto after = [](const std::string& pass) { return "// -----// IR Dump After " + pass + " //----- //\n"; };
  const auto verdictOf = [&](const std::string& a, const std::string& b) {
    folder.write("a.log", a);
    folder.write("b.log", b);
    return verdictIn(folder, "a.log b.log");
  };
  const std::string log = after("A") + module("a") + after("B") + module("b");
  CHECK(verdictOf(log + module("b"), log + "f.mlir:1:1: remark: fine\nfunc.func @f() {\n^\n") == "0 identical");
  CHECK(verdictOf(log + module("b"), log + module("c")) == "1 different, 1 last stage <");
  CHECK(verdictOf(module("y") + log, module("z") + log) == "1 different");
  CHECK(verdictOf(log + after("C") + module("b"), log) == "2 inconclusive, 1 last stage >");
  const std::string next = after("A") + module("a", "next");
  CHECK(verdictOf(log + after("C") + module("c") + next, log + next) == "2 inconclusive, 1 step >");
}

TEST_CASE("a constant that the text elides is read from the proto beside it") {
  const ScratchFolder folder;
  for (const auto& [run, value] : {std::pair("a", 2), std::pair("same", 2), std::pair("edited", 3)}) {
    const NamedTexts files{{kFirst + ".txt", table()},
                           {kFirst + ".hlo.pbtxt", tableProto(2)},
                           {kLast + ".txt", table()},
                           {kLast + ".hlo.pbtxt", tableProto(value)}};
    writeRun(folder, run, files);
    writeArchive(folder, std::string(run) + ".tar", files);
  }
  CHECK(verdictIn(folder, "a same") == "0 identical");
  CHECK(verdictIn(folder, "a same.tar") == "0 identical");
  CHECK(verdictIn(folder, "a edited") == "1 different");
  CHECK(verdictIn(folder, "a.tar edited.tar") == "1 different");
  CHECK(opdiffIn(folder, "blame edited c").out.find("changed  c     constant  literal {1, 2} → {1, 3}") !=
        std::string::npos);

  const std::string diff = "diff a/" + kLast + ".txt ";
  CHECK(opdiffIn(folder, diff + "same/" + kLast + ".txt").status == 0);
  CHECK(opdiffIn(folder, diff + "edited/" + kLast + ".txt").status == 1);
}

TEST_CASE("a proto that is not of the text's stage gives no values") {
  const ScratchFolder folder;
  for (const char* run : {"a", "b"})
    writeRun(folder, run, {{kLast + ".txt", table()}, {kLast + ".hlo.pbtxt", tableProto(2)}});
  const std::string proto = "b/" + kLast + ".hlo.pbtxt";
  std::string reason;
  SECTION("of another run") {
    const std::chrono::hours shift(GENERATE(-1, 1));
    fs::last_write_time(folder.path() / proto, fs::last_write_time(folder.path() / proto) + shift);
    reason = "was written at another time";
  }
  SECTION("of another module") {
    folder.write(proto, tableProto(2, "d"));
    reason = "holds another module";
  }
  SECTION("damaged") {
    folder.write(proto, "hlo_module {");
    reason = "cannot be read";
  }
  const Texts commands{"passes a b", "diff a/" + kLast + ".txt b/" + kLast + ".txt"};
  for (const std::string& command : commands) {
    const Outcome outcome = opdiffIn(folder, command);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.find("the proto beside it " + reason) != std::string::npos);
  }
}

TEST_CASE("capture keeps a pass's proto only if it is small and of use") {
  const ScratchFolder folder;
  const std::string large(300'000, ' ');
  const std::string pass = "module_0001.f.000%d.p.after_a.before_b.%s";
  const auto nameOf = [&](int number, const char* extension) {
    return absl::StrReplaceAll(pass, {{"%d", std::to_string(number)}, {"%s", extension}});
  };
  writeRun(folder, "made",
           {{kFirst + ".txt", table()},
            {kFirst + ".hlo.pb", large},
            {nameOf(0, "txt"), table()},
            {nameOf(0, "hlo.pb"), ""},
            {nameOf(1, "txt"), table()},
            {nameOf(1, "hlo.pb"), large},
            {nameOf(2, "txt"), table("{1, 2}")},
            {nameOf(2, "hlo.pb"), ""},
            {nameOf(3, "hlo.pb"), large}});
  const auto protosAfter = [&](const std::string& run, const std::string& flags) {
    opdiffIn(folder, "capture -- sh -c 'cp made/* " + run + "'", "XLA_FLAGS='--xla_dump_to=" + run + flags + "'");
    std::string kept = fs::exists(folder.path() / run / (kFirst + ".hlo.pb")) ? "first " : "";
    for (int i = 0; i < 4; ++i) kept += fs::exists(folder.path() / run / nameOf(i, "hlo.pb")) ? std::to_string(i) : "";
    return kept;
  };
  CHECK(protosAfter("new", "") == "first 03");
  CHECK(protosAfter("asked", " --xla_dump_hlo_as_proto") == "first 0123");
  CHECK(protosAfter("asked", "") == "first 0123");
}

}  // namespace
}  // namespace opdiff::test

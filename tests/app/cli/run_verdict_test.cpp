// When two runs, or two files of a dump, may be called the same.
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <chrono>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>
#include <ranges>
#include <set>

#include "core/read/file_bytes.h"
#include "tests/app/cli/program.h"
#include "tests/app/cli/run_support.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

const std::string kMiddle = "module_0001.f.0000.p.after_fold.before_dce";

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
  SECTION("a link that leads nowhere") {
    fs::create_symlink("nowhere", folder.path() / "b/more.hlo");
    CHECK(verdictIn(folder, "a b") == "2 inconclusive, 1 file >");
  }
  SECTION("a link out of an archive, which in a folder is followed") {
    fs::create_symlink("../a", folder.path() / "b/more");
    CHECK(verdictIn(folder, "a b") == "1 different");
    REQUIRE(std::system(("cd " + folder.path().string() + " && tar -cf b.tar b").c_str()) == 0);
    CHECK(verdictIn(folder, "a b.tar") == "2 inconclusive, 1 file >");
  }
  SECTION("the end of an archive") {
    NamedTexts members = wholeRun();
    members.emplace_back("notes.bin", std::string(2000, 'x'));
    fs::resize_file(writeArchive(folder, "b.tar", members), 6 * 512);
    CHECK(verdictIn(folder, "a b.tar") == "2 inconclusive, 1 file >");
  }
  SECTION("a log in UTF-16 that has no mark or is invalid") {
    std::string log = GENERATE("", "\xff\xfe\x3d\xd8");
    for (const char character : hloChain({"abs"})) log += {character, '\0'};
    for (const char* file : {"a/train.log", "b/train.log"}) folder.write(file, log);
    CHECK(verdictIn(folder, "a b") == "2 inconclusive, 1 step <");
  }
  SECTION("but not notes, or a link within the dump") {
    folder.write("b/notes/today.txt", "the module is slow");
    fs::create_directory_symlink("notes", folder.path() / "b/latest");
    CHECK(verdictIn(folder, "a b") == "0 identical");
  }
}

TEST_CASE("two ranks of one job differ in their devices alone") {
  const ScratchFolder folder;
  for (const std::string rank : {"0", "1"}) {
    const std::string proto =
        "hlo_module { name: 'f' entry_computation_id: 1 computations { name: 'e' id: 1 root_id: 2 instructions { "
        "name: 'x' opcode: 'parameter' id: 2 shape { element_type: F32 } } } device_assignment { replica_count: 1 "
        "computation_count: 1 computation_devices { replica_device_ids: " +
        rank + " } } }";
    writeRun(folder, "rank" + rank, {{kFirst + ".hlo.pbtxt", proto}, {kLast + ".hlo.pbtxt", proto}});
  }
  CHECK(verdictIn(folder, "rank0 rank1") == "1 different");
  CHECK(verdictIn(folder, "rank0 rank1 --ignore device") == "0 equivalent");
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

std::string varint(std::size_t number) {
  std::string bytes;
  for (; number > 127; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}

std::string numberField(std::size_t number, std::size_t value) { return varint(number << 3) + varint(value); }
std::string field(std::size_t number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}

constexpr std::size_t kElements = 100'000;

// A stage whose constant is too large for capture to keep whole, and hardly compresses.
NamedTexts largeStage(const std::string& name, unsigned seed, float added = 0) {
  std::mt19937 random(seed);
  std::vector<float> values(kElements);
  for (float& value : values) value = static_cast<float>(random() % (1 << 23));
  values[500] += added;
  const std::string shape = numberField(2, 11) + numberField(3, kElements) + field(5, numberField(1, 0));
  const std::string literal = field(1, shape) + field(8, {reinterpret_cast<const char*>(values.data()), 4 * kElements});
  const std::string constant =
      field(1, "c") + field(2, "constant") + field(3, shape) + field(8, literal) + numberField(35, 2);
  const std::string entry = field(1, "e") + field(2, constant) + numberField(5, 1) + numberField(6, 2);
  return {{name + ".txt", absl::StrReplaceAll(table(), {{"f32[2]", "f32[100000]"}})},
          {name + ".hlo.pb", field(1, field(1, "m") + field(2, "e") + field(3, entry) + numberField(6, 1))}};
}

std::string passName(int number) { return absl::StrFormat("module_0001.f.%04d.p.after_a.before_b", number); }

// Lets capture see the files of `made` turn up in `run`, in XLA's order. Gives how it keeps each pass's proto.
std::string captureCopy(const ScratchFolder& folder, const std::string& made, const std::string& run,
                        const std::string& flags = "") {
  opdiffIn(folder,
           absl::StrFormat("capture -- sh -c 'cp -p %s/*.txt %s/*_optimizations.hlo.pb %s; cp -p %s/*.p.*.pb %s'", made,
                           made, run, made, run),
           "XLA_FLAGS='--xla_dump_to=" + run + flags + "'");
  std::set<std::string> kept;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path() / run)) {
    const std::string number = entry.path().filename().string().substr(std::size("module_0001.f"), 4);
    if (number.starts_with('0') && entry.path().extension() != ".txt")
      kept.insert(number + entry.path().extension().string());
  }
  return absl::StrJoin(kept, " ");
}

TEST_CASE("capture keeps a pass's proto only if it is of use, and leaves alone those that it did not ask for") {
  const ScratchFolder folder;
  writeRun(folder, "made", largeStage(kFirst, 1));
  writeRun(folder, "made", largeStage(passName(0), 1));
  writeRun(folder, "made", {{passName(1) + ".txt", table()}, {passName(1) + ".hlo.pb", field(1, "small")}});
  writeRun(folder, "made", {{passName(2) + ".txt", table("{1, 2}")}, {passName(2) + ".hlo.pb", field(1, "small")}});
  // One has no text, and one is still being written.
  writeRun(folder, "made", {largeStage(passName(3), 1).back()});
  writeRun(folder, "made", largeStage(passName(4), 1));
  fs::resize_file(folder.path() / "made" / (passName(4) + ".hlo.pb"), 3 * kElements);
  CHECK(captureCopy(folder, "made", "new") == "0000.patch-first 0001.pb 0003.pb 0004.pb");
  const std::string all = "0000.pb 0001.pb 0002.pb 0003.pb 0004.pb";
  CHECK(captureCopy(folder, "made", "asked", " --xla_dump_hlo_as_proto") == all);
  CHECK(captureCopy(folder, "made", "asked") == all);
}

TEST_CASE("capture thins the protos in XLA's subfolders, and in no other") {
  const ScratchFolder folder;
  const Texts places{"f/host_1", "other", "other/run_1"};
  for (const std::string& place : places) {
    writeRun(folder, "made/" + place,
             {{passName(0) + ".txt", table("{1, 2}")}, {passName(0) + ".hlo.pb", field(1, "small")}});
  }
  opdiffIn(folder, "capture -o new -- cp -r made/f made/other new");
  Texts kept;
  for (const std::string& place : places) {
    REQUIRE(fs::exists(folder.path() / "new" / place / (passName(0) + ".txt")));
    if (fs::exists(folder.path() / "new" / place / (passName(0) + ".hlo.pb"))) kept.push_back(place);
  }
  CHECK(kept == Texts{"other", "other/run_1"});
}

TEST_CASE("no step of a captured dump is inconclusive, though its protos are patches") {
  const ScratchFolder folder;
  for (const std::string run : {"a", "b"}) {
    const std::string made = "made_" + run;
    writeRun(folder, made, largeStage(kFirst, 1));
    // Pass 1 folds the constant into another, and only in pass 3 do the runs differ.
    for (int pass = 0; pass < 4; ++pass)
      writeRun(folder, made, largeStage(passName(pass), pass == 0 ? 1 : 2, run == "b" && pass == 3 ? 1 : 0));
    writeRun(folder, made, largeStage(kLast, 2));
    REQUIRE(captureCopy(folder, made, run) == "0000.patch-first 0001.patch-first 0002.pb 0003.patch-0002");
  }
  const auto diffAt = [&](int pass) {
    return opdiffIn(folder, "diff a/" + passName(pass) + ".txt b/" + passName(pass) + ".txt");
  };
  CHECK(fs::file_size(folder.path() / "b" / (passName(3) + ".patch-0002")) < 1000);
  for (int pass = 0; pass < 3; ++pass) CHECK(diffAt(pass).status == 0);
  CHECK(diffAt(3).out.find("1 of 100,000 elements changed, by up to 1\n") != std::string::npos);
  NamedTexts members;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path() / "b"))
    members.emplace_back(entry.path().filename(), contentsOf(entry.path()));
  writeArchive(folder, "b.tar", members);
  CHECK(verdictIn(folder, "b b.tar") == "0 identical");
  CHECK(opdiffIn(folder, "passes a b.tar").out.find(", but the runs agree again at after_optimizations") !=
        std::string::npos);

  writeRun(folder, "b", {largeStage(passName(2), 3).back()});
  CHECK(diffAt(3).status == 2);
  CHECK(diffAt(3).out.find("is a patch that is damaged or does not fit") != std::string::npos);
  fs::remove(folder.path() / "b" / (passName(2) + ".hlo.pb"));
  for (const int pass : {2, 3}) {
    CHECK(diffAt(pass).status == 2);
    CHECK(diffAt(pass).out.find("is missing or lacks its base, though other stages have theirs") != std::string::npos);
  }
}

TEST_CASE("capture keeps the files that give a module's memory") {
  const ScratchFolder folder;
  const std::string stage = "module_0001.f.cpu_after_optimizations";
  const Texts endings{".txt", ".hlo.pb", "-buffer-assignment.txt", "-live-range.txt"};
  for (const std::string& ending : endings)
    folder.write(("made/" + stage).append(ending),
                 loadUnpacked(sourcePath("tests/data/memory/gaps" + ending + ".xz")).value());
  captureCopy(folder, "made", "kept");
  for (const std::string& ending : endings)
    CHECK(contentsOf(folder.path() / "kept" / (stage + ending)) ==
          contentsOf(folder.path() / "made" / (stage + ending)));
  CHECK(opdiffIn(folder, "passes kept").out.find("in the end it needs 50.5 MiB of memory") != std::string::npos);
}

TEST_CASE("the weights of a model in an archive are compared, or the advice is to unpack it") {
  const ScratchFolder folder;
  const auto membersIn = [](const std::string& name) {
    NamedTexts members;
    for (const std::string file :
         {"saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"})
      members.emplace_back((name + "/").append(file),
                           contentsOf(sourcePath("tests/data/tf/models/two_layers/" + file)));
    return members;
  };
  NamedTexts members = membersIn("model");
  writeRun(folder, "", members);
  writeArchive(folder, "a.tar", members);
  CHECK(verdictIn(folder, "a.tar model") == "0 identical");
  NamedTexts broken = members;
  for (auto& [name, bytes] : broken | std::views::drop(1))
    bytes = contentsOf(sourcePath("tests/data/tf/retrained") / fs::path(name).filename());
  writeArchive(folder, "nan.tar", broken);
  const Outcome found = opdiffIn(folder, "passes a.tar nan.tar");
  CHECK(found.status == 1);
  CHECK(found.out.find("2 of 4 elements changed, by up to 0.5; 1 new NaN") != std::string::npos);
  for (const auto& member : membersIn("other")) members.push_back(member);
  writeArchive(folder, "two.tar", members);
  const Outcome outcome = opdiffIn(folder, "passes two.tar two.tar");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.find("only if that holds one model; unpack it") != std::string::npos);
}

TEST_CASE("a later checkpoint without a graph of its own is withheld") {
  const ScratchFolder folder;
  for (const char* run : {"a", "b"}) fs::copy(sourcePath("tests/data/mutation/checkpoint"), folder.path() / run);
  CHECK(verdictIn(folder, "a b") == "0 identical");
  folder.write("b/words.index", "no checkpoint");
  folder.write(GENERATE("b/model-100.index", "b/best/model-100.index"), contentsOf(folder.path() / "b/model.index"));
  CHECK(verdictIn(folder, "a b") == "2 inconclusive, 1 file >");
  CHECK(opdiffIn(folder, "passes a b").out.find("copy a .meta file to model-100.meta") != std::string::npos);
}

}  // namespace
}  // namespace opdiff::test

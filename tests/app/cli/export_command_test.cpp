#include <nlohmann/json.hpp>
#include <regex>

#include "tests/app/cli/program.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

std::string sample(const std::string& side) {
  return "'" + sourcePath("resources/samples/fusion." + side + ".pbtxt").string() + "' ";
}

// The boxes of the pane before.
Json boxesFor(const std::string& flags) {
  const ScratchFolder folder;
  const Outcome outcome = opdiffIn(folder, "export " + sample("before") + sample("after") + flags + " -o out.json");
  if (outcome.status != 0) throw std::runtime_error(outcome.errors);
  return Json::parse(contentsOf(folder.path() / "out.json"))["panes"][0]["boxes"];
}

Names nodesFor(const std::string& flags) {
  Names names;
  for (const Json& box : boxesFor(flags)) {
    if (box["kind"] == "node") names.push_back(box["name"]);
  }
  return names;
}

TEST_CASE("export --tint gives each box its cost, or says which metrics there are") {
  const ScratchFolder folder;
  folder.write("a.hlo", "HloModule m\nENTRY main {\n x = f32[100] parameter(0)\n ROOT y = f32[100] negate(x)\n}\n");
  REQUIRE(opdiffIn(folder, "export a.hlo --tint flops -o out.json").status == 0);
  const Json boxes = Json::parse(contentsOf(folder.path() / "out.json"))["panes"][0]["boxes"];
  REQUIRE(boxes.size() == 2);
  for (const Json& box : boxes) CHECK(box["cost"] == (box["name"] == "y" ? 100 : 0));
  const Outcome refused = opdiffIn(folder, "export a.hlo --tint time -o out.json");
  CHECK(refused.status == 2);
  CHECK(refused.errors == "opdiff: --tint time: these graphs give only flops, bytes_accessed, results\n");
}

TEST_CASE("export --view summary gives a slide in every format, with the costs of two dumps") {
  const ScratchFolder folder;
  const std::string runs = "export '" + sourcePath("resources/samples/train_remat.tar.xz").string() + "' '" +
                           sourcePath("resources/samples/train_no_remat.tar.xz").string() + "' --view summary ";
  const std::string sentence =
      "jit_train_step (training a 4-layer transformer) needs 1.7 times the memory: remat removed at model.py:28";
  REQUIRE(opdiffIn(folder, runs + "-o out.json").status == 0);
  const Json json = Json::parse(contentsOf(folder.path() / "out.json"));
  CHECK(json["summary"]["headline"] == sentence);
  CHECK(json["summary"]["memory"]["curves"][1]["caption"] == "after: 16.6 MiB");
  CHECK(json["panes"].size() == 2);

  const std::string pair = "export " + sample("before") + sample("after") + "--view summary ";
  REQUIRE(opdiffIn(folder, pair + "--title '<b> & co' -o out.svg").status == 0);
  const std::string svg = contentsOf(folder.path() / "out.svg");
  CHECK(svg.find(R"(width="1280" height="720")") != std::string::npos);
  CHECK(svg.find(">&lt;b&gt; &amp; co</text>") != std::string::npos);
  REQUIRE(opdiffIn(folder, pair + "--scale 2 -o out.png").status == 0);
  // The header's width and height: 2560 and 1440.
  CHECK(contentsOf(folder.path() / "out.png").substr(16, 8) == std::string("\0\0\x0a\0\0\0\x05\xa0", 8));
  REQUIRE(opdiffIn(folder, pair + "-o out.pdf").status == 0);
  CHECK(contentsOf(folder.path() / "out.pdf").find("/MediaBox [0 0 1280") != std::string::npos);

  const Outcome refused = opdiffIn(folder, pair + "--focus image -o out.png");
  CHECK(refused.status == 2);
  CHECK(refused.errors == "opdiff: --view summary is of the whole model; leave out either it or --focus\n");
}

TEST_CASE("the map and the report of two dumps are of their last steps, and other pictures of where they part") {
  const ScratchFolder folder;
  const std::string runs = "export '" + sourcePath("resources/samples/train_remat.tar.xz").string() + "' '" +
                           sourcePath("resources/samples/train_no_remat.tar.xz").string() + "' ";
  const auto drawsLastSteps = [&](const std::string& flags) {
    const Outcome outcome = opdiffIn(folder, runs + flags);
    REQUIRE(outcome.status == 0);
    return outcome.errors.find("after_optimizations") != std::string::npos;
  };
  CHECK(drawsLastSteps("--view map -o out.json"));
  CHECK(drawsLastSteps("-o out.html"));
  CHECK_FALSE(drawsLastSteps("--view changes -o out.html"));
  CHECK_FALSE(drawsLastSteps("-o out.json"));
}

TEST_CASE("export draws without a display, also with graphdef2pydot's flags") {
  const ScratchFolder folder;
  const Outcome outcome = opdiffIn(folder, "-g0 " + sample("before") + "-g1 " + sample("after"));
  CHECK(outcome.status == 0);
  CHECK(outcome.errors.empty());
  CHECK(contentsOf(folder.path() / "default_pydot.png").starts_with("\x89PNG"));
  CHECK(opdiffIn(folder, sample("before")).errors.starts_with("opdiff: the window needs a display"));
}

TEST_CASE("a display that does not open gives a message, not an abort") {
  const ScratchFolder folder;
  const Outcome outcome =
      opdiffIn(folder, sample("before"), "WAYLAND_DISPLAY=absent QT_QPA_PLATFORM=wayland XDG_RUNTIME_DIR=.");
  CHECK(outcome.status == 2);
  CHECK(outcome.errors.find("opdiff: the window cannot open the display; for Wayland, install Qt's plugin") !=
        std::string::npos);
}

TEST_CASE("a picture of the identity check says when that hides changes") {
  const ScratchFolder folder;
  const std::string inputs = "node { name: 'x' op: 'Source' } node { name: 'y' op: 'Source' }";
  folder.write("a", inputs + "node { name: 'd' op: 'Sub' input: 'x' input: 'y' }");
  folder.write("b", inputs + "node { name: 'd' op: 'Sub' input: 'y' input: 'x' }");
  CHECK(opdiffIn(folder, "graphdef2pydot -g0 a -g1 b").errors ==
        "opdiff: the identity check misses 1 change; opdiff diff lists them all\n");
}

TEST_CASE("a very wide picture of few changes says how to fold it") {
  const ScratchFolder folder;
  std::string wide = "node { name: 'n0' op: 'Source' }";
  for (int i = 1; i < 127; ++i) {
    wide += "node { name: 'n" + std::to_string(i) + "' op: 'Relu' input: 'n" + std::to_string((i - 1) / 2) + "' }";
  }
  folder.write("a", wide);
  folder.write("b", wide + "node { name: 'y' op: 'Tanh' input: 'n0' }");
  CHECK(opdiffIn(folder, "export a b -o out.svg").errors ==
        "opdiff: the picture is very wide; --view changes folds what is the same\n");
  CHECK(opdiffIn(folder, "export a b -o out.svg --view all").errors.empty());
  CHECK(opdiffIn(folder, "export a b -o out.svg --view changes").errors.empty());
}

TEST_CASE("the identity check also hides another root") {
  const ScratchFolder folder;
  folder.write("a", "ENTRY e {\n ROOT x = f32[] parameter(0)\n y = f32[] negate(x)\n}");
  folder.write("b", "ENTRY e {\n x = f32[] parameter(0)\n ROOT y = f32[] negate(x)\n}");
  CHECK(opdiffIn(folder, "graphdef2pydot -g0 a -g1 b").errors ==
        "opdiff: the identity check misses 1 change; opdiff diff lists them all\n");
}

TEST_CASE("of a dump, export draws a step, the whole compilation, or the step where two runs part") {
  const ScratchFolder folder;
  const std::string start = hloChain({"negate", "abs"});
  writePasses(
      folder, "a/module_0001.f",
      {{"", start}, {"dce", start}, {"cse", start}, {"dce", hloChain({"negate"})}, {"late", hloChain({"sine"})}});
  writePasses(folder, "b/module_0001.f", {{"", start}, {"dce", start}, {"cse", hloChain({"abs"})}});
  const auto drawn = [&](const std::string& arguments) {
    const Outcome outcome = opdiffIn(folder, "export -o out.json " + arguments);
    return outcome.status == 0 ? std::regex_replace(outcome.errors, std::regex(R"(module_0001\.f\.(\d+)\S*)"), "$1")
                               : "refused";
  };
  CHECK(drawn("a") == "opdiff: drawing 0000 → 0004\n");
  CHECK(drawn("a --step 4") == "opdiff: drawing 0003 → 0004\n");
  CHECK(drawn("a --step 0") == "opdiff: drawing 0000\n");
  CHECK(drawn("a b") == "opdiff: drawing a/0002 → b/0002\n");
  CHECK(drawn("a b --step dce") == "opdiff: drawing a/0001 → b/0001\n");
  CHECK(drawn("a --step dce") == "opdiff: drawing 0002 → 0003\n");
  CHECK(Json::parse(contentsOf(folder.path() / "out.json"))["panes"][0]["boxes"].back()["status"] == "removed");
  CHECK(drawn("a --step fusion") == "refused");
  CHECK(drawn("a --module g") == "refused");
  CHECK(drawn(sample("before") + "--step 1") == "refused");
  CHECK(opdiffIn(folder, "passes a --unpair abs=abs").status == 2);
}

TEST_CASE("flags choose what is drawn") {
  CHECK(nodesFor("--focus conv1/BiasAdd --radius 2 --reach inputs") == Names{"image", "conv1/Conv2D", "conv1/BiasAdd"});
  CHECK(nodesFor("--focus image --path-to conv1/BiasAdd") == Names{"image", "conv1/Conv2D", "conv1/BiasAdd"});
  CHECK(nodesFor("--hide BiasAdd --hide Conv2D") == Names{"image", "conv1/Relu", "conv2/Relu", "output"});
  const Json fold = boxesFor("--focus image --radius 0").back();
  REQUIRE(fold["kind"] == "fold");
  CHECK(nodesFor("--focus image --radius 0 --open " + fold["key"].get<std::string>()).size() == 8);
}

TEST_CASE("export refuses what it cannot draw, and writes nothing") {
  const ScratchFolder folder;
  const std::string command = "export " + sample("before") + "-o out.svg ";
  CHECK(opdiffIn(folder, command + "--focus Relu").errors ==
        "opdiff: no node is called \"Relu\"; try conv1/Relu, conv2/Relu\n");
  CHECK(opdiffIn(folder, command + "--focus conv1/bias --path-to image").errors ==
        "opdiff: no path joins \"conv1/bias\" and \"image\"\n");
  CHECK(opdiffIn(folder, command + "--open zz").status == 2);
  CHECK_FALSE(std::filesystem::exists(folder.path() / "out.svg"));
}

TEST_CASE("export warns in one line of a damaged last step, and draws up to the one before") {
  const ScratchFolder folder;
  folder.write("a/module_0001.f.before_optimizations.txt", hloChain({"negate"}));
  folder.write("a/module_0001.f.cpu_after_optimizations.txt", "HloModule m\nENTRY e { a = f32[\n");
  const Outcome outcome = opdiffIn(folder, "export a -o out.json");
  CHECK(outcome.status == 0);
  CHECK(outcome.errors ==
        "opdiff: warning: a/module_0001.f.cpu_after_optimizations.txt:2:18: this bracket is never closed; the file may "
        "be truncated\nopdiff: drawing module_0001.f.before_optimizations.txt\n");
}

}  // namespace
}  // namespace opdiff::test

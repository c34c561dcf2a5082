#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string program(const std::string& body, const std::string& callees = "") {
  return hlo("x = f32[4] parameter(0)\n" + body, callees);
}

std::string stepName(int index) {
  const Lines passes{"pipeline-start", "algsimp", "dce", "cse", "copy-insertion", "fusion", "late", "pipeline-end"};
  return "module_0001.jit_f.000" + std::to_string(index) + ".main.after_" + passes[index] + ".before_" +
         passes[index + 1] + ".txt";
}

// A tanh is renamed, gets a copy, and is fused.
std::filesystem::path writeRun(const ScratchFolder& folder, const std::string& run, const std::string& moved = "copy") {
  std::filesystem::create_directory(folder.path() / run);
  const auto write = [&](const std::string& name, const std::string& text) { folder.write(run + "/" + name, text); };
  const std::string simple = program("t = f32[4] tanh(x)\n ROOT r = f32[4] negate(t)");
  const std::string tail = "copy.7 = f32[4] " + moved + "(t)\n ROOT r = f32[4] negate(copy.7)";
  write(stepName(0), program("a = f32[4] abs(x)\n t = f32[4] tanh(a)\n ROOT r = f32[4] negate(t)"));
  write(stepName(1), simple);
  write(stepName(2), simple);
  write(stepName(3), simple);
  write(stepName(4), program("t = f32[4] tanh(x)\n" + tail));
  write(stepName(5), program("f = f32[4] fusion(x), kind=kLoop, calls=fused\n" + replaced(tail, "(t)", "(f)"),
                             "fused {\n p = f32[4] parameter(0)\n ROOT t.1 = f32[4] tanh(p), "
                             "metadata={source_file=\"m.py\" source_line=3}\n}\n"));
  write("module_0002.jit_tiny.before_optimizations.txt", program("ROOT only_here = f32[4] sine(x)"));
  return folder.path() / run;
}

// Without their figures.
Lines passNames(const Driver& app) {
  Lines names = app.rows("Passes");
  for (std::string& name : names) name = name.substr(0, name.find(" | "));
  return names;
}

TEST_CASE("a dropped folder lists its passes, and opens on the whole compilation") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  CHECK(app.currentRow("Passes") == "Whole compilation | 6 steps, up to fusion");
  CHECK(app.fileNames() == Lines{"0000 start of main", "0005 fusion"});
  app.press("]");
  CHECK(passNames(app) == Lines{"Whole compilation", "start of main", "algsimp", "copy-insertion", "fusion"});
  CHECK(app.currentRow("Passes") == "algsimp | ~1 −1 | 3 nodes  ·  1 × abs removed");
  CHECK(app.rows("Changes") == Lines{"1 × | abs removed"});
  CHECK(app.text("List passes that changed nothing") == "2 without change hidden");
  app.clickButton("List passes that changed nothing");
  CHECK(passNames(app).size() == 7);
  app.press("W");
  CHECK(app.fileNames() == Lines{"0000 start of main", "0005 fusion"});
  app.choose("Module of the dump", "jit_tiny");
  CHECK(app.isDrawn("only_here"));

  app.drop({app.folder.write("lone", program("ROOT r = f32[4] abs(x)"))});
  CHECK_FALSE(app.widget("Passes")->isVisible());
}

TEST_CASE("one key moves to the next pass, and the selection and the camera follow") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.press("]");
  app.clickNode("t");
  const QPoint pixel = app.pixelOf("t");
  app.press("]");
  CHECK(app.currentRow("Passes").starts_with("copy-insertion"));
  CHECK(app.selected() == "t");
  CHECK(app.pixelOf("t") == pixel);
  app.press("]");
  CHECK(app.inspector().starts_with("t → t.1 Changed"));
  app.press("[");
  app.press("[");
  CHECK(app.selected() == "t");
  CHECK(app.currentRow("Passes").starts_with("algsimp"));
}

TEST_CASE("XLA's first step is shown against JAX's input, whose nodes lead to their own lines and histories") {
  Driver app;
  app.folder.write("run/module_0001.f/module.mlir",
                   "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
                   "  %dead = stablehlo.abs %x : tensor<4xf32>\n"
                   "  %t = stablehlo.tanh %x : tensor<4xf32>\n"
                   "  %r = stablehlo.sine %t : tensor<4xf32>\n"
                   "  return %r : tensor<4xf32>\n}\n");
  app.folder.write("run/module_0001.f.before_optimizations.txt",
                   program("t = f32[4] tanh(x)\n ROOT r = f32[4] cosine(t)"));
  app.drop({app.folder.path() / "run"});
  app.clickRow("Passes", "before_optimizations | ");
  CHECK(app.rows("Changes") == Lines{"1 × | sine → cosine"});
  app.clickNode("%t", kBefore);
  REQUIRE(app.workspace.blame.history());
  CHECK(app.workspace.blame.history()->events.front().op == "stablehlo.tanh");
  app.workspace.sourceTexts.request();
  app.settle();
  const SourceText& text = *app.workspace.sourceTexts.of(kBefore);
  CHECK(app.viewed().node({kBefore, text.nodeAt(2)}).name.str() == "%t");
}

TEST_CASE("any two steps can be compared") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.clickRow("Passes", "start of main");
  app.clickRow("Passes", "copy-insertion", Qt::ShiftModifier);
  CHECK(app.fileNames() == Lines{"0000 start of main", "0004 copy-insertion"});
  app.press("B");
  CHECK(app.fileNames() == Lines{"0003 cse", "0004 copy-insertion"});
}

TEST_CASE("the search finds a name in any step, and the history leads to the passes that touched it") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.press("]");
  app.press("Ctrl+F");
  app.type("copy.7");
  CHECK(app.rows("Names in the dump") == Lines{"copy.7 | copy | so named from copy-insertion in jit_f"});
  app.press("Return");
  CHECK(app.currentRow("Passes").starts_with("copy-insertion"));
  CHECK(holds(app.inspector(), "History created copy-insertion"));
  CHECK_FALSE(holds(app.inspector(), "Made from"));

  app.press("]");
  app.clickNode("f");
  CHECK(holds(app.inspector(), "Original ops t tanh"));
  app.clickNode("t", kBefore);
  app.clickLink("algsimp");
  CHECK(app.currentRow("Passes").starts_with("algsimp"));
  CHECK(app.selected() == "t");

  app.press("Ctrl+F");
  app.type("only_h");
  app.clickRow("Names in the dump", "only_here");
  CHECK(app.selected() == "only_here");
}

TEST_CASE("a source line leads to all that it became, at any step") {
  Driver app;
  const std::string line = R"(, metadata={op_name="jit(f)/mlp/act" source_file="/src/model.py" source_line=6})";
  const auto module = [](const std::string& callee, const std::string& root) {
    return "HloModule f\n" + callee + "ENTRY main {\n x = f32[4] parameter(0)\n ROOT " + root + "\n}\n";
  };
  std::filesystem::create_directory(app.folder.path() / "run");
  app.folder.write("run/module_0001.f.before_optimizations.txt", module("", "t = f32[4] tanh(x)" + line));
  app.folder.write("run/module_0001.f.cpu_after_optimizations.txt",
                   module("fused {\n p = f32[4] parameter(0)\n ROOT t.1 = f32[4] tanh(p)\n}\n",
                          "kernel = f32[4] fusion(x), kind=kLoop, calls=fused"));
  app.drop({app.folder.path() / "run"});
  app.clickNode("t", kBefore);
  CHECK(holds(app.inspector(), "source model.py:6 in /src/"));
  app.press("Ctrl+Shift+F");
  CHECK(app.rows("Names in the dump") == Lines{"kernel | fusion | what it became, at after_optimizations in f",
                                               "t | tanh | so named from before_optimizations in f",
                                               "t.1 | tanh | so named from after_optimizations in f"});
  app.clickRow("Names in the dump", "kernel");
  CHECK(app.selected() == "kernel");
}

TEST_CASE("Back and Forward cross a jump to another pass or module, while the dump is open") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.clickRow("Passes", "fusion");
  app.clickNode("copy.7");
  app.clickLink("copy-insertion");
  app.press("Ctrl+F");
  app.type("only_h");
  app.clickRow("Names in the dump", "only_here");
  const auto place = [&] { return app.fileNames().back() + ": " + app.selected(); };
  const std::string end = place();

  app.press("Alt+Left");
  CHECK(place() == "0004 copy-insertion: copy.7");
  app.press("Alt+Left");
  CHECK(place() == "0005 fusion: copy.7");
  app.press("Alt+Right");
  CHECK(place() == "0004 copy-insertion: copy.7");
  app.press("Alt+Right");
  CHECK(place() == end);
  CHECK(app.selected() == "only_here");

  app.drop({app.folder.write("lone", program("ROOT r = f32[4] abs(x)"))});
  const std::string lone = place();
  app.press("Alt+Left");
  CHECK(place() == lone);
}

TEST_CASE("a damaged step is marked and passed over, and new files show up") {
  Driver app;
  const std::filesystem::path run = writeRun(app.folder, "run");
  app.folder.write("run/" + stepName(3), "HloModule m\nENTRY e {\n a = f32[");
  app.drop({run});
  CHECK(app.rows("Passes").at(3).starts_with("cse | damaged | "));
  app.press("]");
  app.press("]");
  CHECK(app.fileNames() == Lines{"0002 dce", "0004 copy-insertion"});

  app.folder.write("run/" + stepName(6), program("ROOT r = f32[4] negate(x)"));
  waitUntil([&] { return passNames(app).back() == "late"; });
  app.settle();
  CHECK(app.currentRow("Passes").starts_with("copy-insertion"));
}

TEST_CASE("the history is the selected node's, also after a step that cannot be read") {
  Driver app;
  const std::filesystem::path run = writeRun(app.folder, "run");
  app.folder.write("run/" + stepName(3), "HloModule m\nENTRY e {\n a = f32[");
  app.drop({run});
  app.press("]");
  app.clickNode("t");
  CHECK(holds(app.inspector(), "changed algsimp"));
  app.clickRow("Passes", "cse");
  app.clickNode("x", kBefore);
  CHECK(holds(app.inspector(), "History present start of main"));
  CHECK_FALSE(holds(app.inspector(), "changed algsimp"));
}

TEST_CASE("a match in a step that has since been rewritten selects no other node") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.press("]");
  app.press("Ctrl+Shift+R");
  app.press("Ctrl+F");
  app.type("copy.7");
  app.folder.write("run/" + stepName(4), hlo("ROOT x = f32[4] parameter(0)"));
  app.press("Return");
  CHECK(app.currentRow("Passes").starts_with("copy-insertion"));
  CHECK(app.selected().empty());
}

TEST_CASE("the command line's view holds for what a dump opens on") {
  Driver app;
  app.run({writeRun(app.folder, "run"), "--focus", "r", "--radius", "0"});
  CHECK(app.currentRow("Passes").starts_with("Whole compilation"));
  CHECK(app.drawnNodes() == Lines{"r"});
}

TEST_CASE("the whole compilation follows a dump as it grows") {
  Driver app;
  app.drop({writeRun(app.folder, "run")});
  app.folder.write("run/" + stepName(6), program("ROOT r = f32[4] negate(x)"));
  waitUntil([&] { return app.fileNames().back() == "0006 late"; });
  CHECK(app.fileNames().front() == "0000 start of main");
}

TEST_CASE("an empty folder says so, and opens once the compiler writes") {
  Driver app;
  std::filesystem::create_directory(app.folder.path() / "run");
  app.drop({app.folder.path() / "run"});
  CHECK(app.message().starts_with((app.folder.path() / "run").string() + ": "));
  writeRun(app.folder, "run");
  waitUntil([&] { return app.viewed().isPair(); });
  CHECK(app.message().empty());
}

TEST_CASE("two runs open on the summary of their last steps, one click from where they part") {
  Driver app;
  app.drop({writeRun(app.folder, "new", "sqrt"), writeRun(app.folder, "old")});
  CHECK(app.text("Verdict on the passes") == "The runs part at copy-insertion.");
  CHECK(app.view() == "Summary");
  CHECK(app.fileNames() == Lines{"old: 0005 fusion", "new: 0005 fusion"});
  app.clickButton("Where the runs part");
  CHECK(holds(app.summaryText(), "old: 0004 copy-insertion → new: 0004 copy-insertion"));
  CHECK(app.fileNames() == Lines{"old: 0004 copy-insertion", "new: 0004 copy-insertion"});
  CHECK(app.rows("Changes") == Lines{"1 × | copy → sqrt"});
  app.press("X");
  CHECK(app.rows("Changes") == Lines{"1 × | sqrt → copy"});
  app.drop({writeRun(app.folder, "same", "sqrt")}, 0.9);
  CHECK(app.text("Verdict on the passes")
            .starts_with("Inconclusive: no difference was found, but 1 last stage could not be compared.\n"
                         "1 last stage in both inputs: the compiler crashed"));
}

TEST_CASE("two finished runs agree") {
  Driver app;
  for (const std::string run : {"old", "new"}) {
    writeRun(app.folder, run);
    app.folder.write(run + "/module_0001.jit_f.after_optimizations.txt", program("ROOT r = f32[4] negate(x)"));
  }
  app.drop({app.folder.path() / "old", app.folder.path() / "new"});
  CHECK(app.text("Verdict on the passes") ==
        "The runs agree at every pass.\nNo other module is seen to differ, but a part of jit_tiny is withheld.");
}

TEST_CASE("two runs that agree in their largest module open on the one that differs") {
  Driver app;
  const std::string small = GENERATE("abs", "sine");
  for (const std::string run : {"old", "new"}) {
    writeRun(app.folder, run);
    app.folder.write(run + "/module_0001.jit_f.after_optimizations.txt", program("ROOT r = f32[4] negate(x)"));
    app.folder.write(
        run + "/module_0002.jit_tiny.after_optimizations.txt",
        "HloModule g\nENTRY e { ROOT r = f32[] " + (run == "old" ? "abs" : small) + "(f32[] parameter(0)) }");
  }
  app.drop({app.folder.path() / "old", app.folder.path() / "new"});
  if (small == "abs") {
    CHECK(app.text("Verdict on the passes") == "The runs agree at every pass.\nNo other module differs.");
    return;
  }
  CHECK(app.workspace.passes.list().timeline().name == "jit_tiny");
  app.workspace.passes.chooseList(0);
  app.settle();
  CHECK(app.text("Verdict on the passes") == "The runs agree at every pass.\nBut they differ in jit_tiny.");
}

TEST_CASE("two runs with the same graphs differ in their compiler's options") {
  Driver app;
  for (const std::string run : {"old", "new"}) {
    writeRun(app.folder, run);
    app.folder.write(run + "/module_0001.jit_f.after_optimizations.txt", program("ROOT r = f32[4] negate(x)"));
    app.folder.write(run + "/module_0001.jit_f.debug_options", run == "new" ? "xla_cpu_enable_fast_math: true\n" : "");
  }
  app.drop({app.folder.path() / "old", app.folder.path() / "new"});
  CHECK(app.text("Verdict on the passes") ==
        "No graph is seen to differ in the end, but the compiler's options do:\nxla_cpu_enable_fast_math: default → "
        "true");
  const Lines changes = app.rows("Changes");
  REQUIRE(changes.size() == 1);
  CHECK(changes.front().find("xla_cpu_enable_fast_math") != std::string::npos);
}

}  // namespace
}  // namespace opdiff::test

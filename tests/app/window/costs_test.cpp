// The dumps are those of tests/data/costs/make_programs.py. Its edit adds one product of 128 × 128 matrices at line 3.
#include <QtCore/QProcess>
#include <QtTest/QTest>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QFileDialog>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QPushButton>

#include "app/state/command_text.h"
#include "app/state/summary_links.h"
#include "app/ui/panels/memory_curves.h"
#include "render/scene/draw_box.h"
#include "render/scene/legend.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr const char* kStepStage = "module_0003.jit_step.cpu_after_optimizations";

// A dump, with its profile set aside.
struct CostedDump {
  explicit CostedDump(const std::string& side) {
    const std::string archive = sourcePath("tests/data/costs/programs." + side + ".tar.xz");
    REQUIRE(QProcess::execute("tar", {"-xf", archive.c_str(), "-C", folder.path().c_str()}) == 0);
    std::filesystem::rename(folder.path() / "plugins", logs.path() / "plugins");
    profile = std::filesystem::directory_iterator(logs.path() / "plugins/profile")->path() / "vm.xplane.pb";
  }
  std::string stage(const std::string& ending = ".txt") const { return folder.path() / (kStepStage + ending); }

  ScratchFolder folder;
  ScratchFolder logs;
  std::filesystem::path profile;
};

Lines itemsOf(const Driver& app, const QString& comboBox) {
  Lines items;
  const auto* box = app.find<QComboBox>(comboBox);
  for (int i = 0; i < box->count(); ++i) items.push_back(box->itemText(i).toStdString());
  return items;
}

std::string chosenMetric(const Driver& app) { return app.find<QComboBox>("Metric")->currentText().toStdString(); }

Sided<bool> timedSides(const Driver& app) {
  const SidedCosts& costs = app.workspace.costing.shown()->costs;
  return {costs[kBefore]->timing() != nullptr, costs[kAfter] && costs[kAfter]->timing() != nullptr};
}

BoxAppearance appearanceIn(const Driver& app, Side pane, std::string_view name) {
  const Scene& scene = *app.workspace.viewer.scene();
  return scene.panes[pane].find(scene.view.boxOf(refOf(app.viewed(), name)))->appearance;
}

// A product grows, and two cheap ops are replaced.
std::string productAndOps(bool isAfter) {
  const std::string op = isAfter ? "abs" : "negate";
  const std::string rows = isAfter ? "f32[16,32]" : "f32[8,32]";
  return hlo("x = " + rows + " parameter(0)\n w = f32[32,8] parameter(1)\n y = f32[100] parameter(2)\n a = f32[100] " +
             op + "(y)\n m = f32[100] add(a, a)\n b = f32[100] " + op + "(m)\n ROOT d = " +
             (isAfter ? "f32[16,8]" : "f32[8,8]") + " dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}");
}

TEST_CASE("two dumps show the findings of their last steps at any step, and a click goes there", "[costs]") {
  const CostedDump before("before");
  const CostedDump after("after");
  Driver app;
  app.run({before.folder.path(), after.folder.path()});
  app.choose("Module of the dump", "jit_step #2");
  CHECK(holds(app.summaryText(), "50% more FLOPs"));
  CHECK_FALSE(app.widget("Findings")->isVisible());
  app.clickButton("Where the runs part");
  app.press("A");
  REQUIRE(holds(app.fileNames().back(), "input"));
  REQUIRE(app.widget("Findings")->isVisible());
  CHECK(app.text("Headline") == "jit_step #2 does 50% more FLOPs: 8.40 → 12.6 M");
  CHECK(chosenMetric(app) == "FLOPs: 8.40 → 12.6 M, exact");
  REQUIRE(app.rows("Findings").size() == 1);
  CHECK(app.rows("Findings").front().starts_with("+4.19 M | "));
  CHECK(holds(app.rows("Findings").front(), " at model.py:3 | 100%"));
  app.clickRow("Findings", "model.py:3");
  CHECK(holds(app.fileNames().back(), "after_optimizations"));
  CHECK(app.viewed().node(app.workspace.viewer.state().selection.node.value()).op == "dot");
  CHECK(app.workspace.viewer.state().selection.node->side == kAfter);
  app.press("Alt+Left");
  CHECK(holds(app.fileNames().back(), "input"));
  app.choose("What to rank", "Lines");
  CHECK(app.rows("Ranking").front() == "+4.19 M | model.py:3 | 4.19 → 8.39 M");
  app.press("V, M");
  CHECK(holds(app.fileNames().back(), "after_optimizations"));
  app.press("X");
  CHECK(chosenMetric(app) == "FLOPs: 12.6 → 8.40 M, exact");
}

TEST_CASE("a dump opens on the module that the cost command takes", "[costs]") {
  const CostedDump dump("before");
  const bool isProfiled = GENERATE(false, true);
  if (isProfiled) std::filesystem::rename(dump.logs.path() / "plugins", dump.folder.path() / "plugins");
  Driver app;
  app.run({dump.folder.path()});
  const std::string opened = app.workspace.passes.list().timeline().name;
  CHECK(opened == openPrograms({dump.folder.path()}, "")->programs.front().name);
  CHECK(opened == (isProfiled ? "jit_step #2" : "jit_wide"));
}

TEST_CASE("the summary's finding and its curve bring up the Costs panel at them", "[costs]") {
  const CostedDump before("before");
  const CostedDump after("after");
  Driver app;
  app.run({before.folder.path(), after.folder.path()});
  app.choose("Module of the dump", "jit_step #2");
  followLink({.kind = SummaryLink::Kind::kFinding}, app.workspace);
  app.settle();
  CHECK(app.widget("Findings")->isVisible());
  CHECK(holds(app.currentRow("Findings"), " at model.py:3 | 100%"));
  app.press("Y");
  CHECK_FALSE(app.widget("Findings")->isVisible());
  followLink({.kind = SummaryLink::Kind::kLiveBuffers, .node = {kAfter}}, app.workspace);
  app.settle();
  CHECK(app.find<QComboBox>("What to rank")->currentText() == "Buffers live at the peak, after");
  CHECK(app.workspace.viewer.state().selection.node.value().side == kAfter);
}

TEST_CASE("one graph tells what is at its peak, and its curve leads to the live buffers and their nodes", "[costs]") {
  const CostedDump dump("before");
  Driver app;
  app.run({dump.stage()});
  CHECK(app.text("Headline") == "jit_step needs 256.0 KiB and does 8.40 M FLOPs");
  CHECK(chosenMetric(app) == "Memory: 256.0 KiB, exact");
  CHECK_FALSE(app.widget("Findings")->isVisible());
  CHECK(app.rows("Ranking").size() == 5);
  auto* curves = app.find<MemoryCurves>("Memory over the step");
  CHECK(curves->accessibleDescription() == "256.0 KiB at the peak");
  app.clickAt(curves, curves->pointOf({kBefore, 3}).toPoint());
  CHECK(curves->accessibleDescription().toStdString() == "192.0 KiB at dot_general.2, 4 of 8");
  CHECK(app.rows("Ranking") ==
        Lines{"64.0 KiB | x.1 | f32[128,128]  argument", "64.0 KiB | w.1 | f32[128,128]  argument",
              "64.0 KiB | dot_general.2 | f32[128,128]  model.py:3", "4 B | wrapped_reduce | f32[]  output"});
  app.clickRow("Ranking", "dot_general.2");
  CHECK(holds(app.inspector(), "Costs live at peak no FLOPs 4.19 M bytes accessed 192.0 KiB runs a step 1"));
  curves->setFocus();
  app.press("Right, Right");
  app.press("Return");
  CHECK(app.find<QComboBox>("What to rank")->currentText().toStdString() == "Buffers live at the peak");
  app.clickRow("Ranking", "wrapped_tanh");
  CHECK(app.selected() == "wrapped_tanh");
  CHECK(holds(app.inspector(), "Costs, with callees live at peak 64.0 KiB bytes accessed 128.0 KiB"));
}

TEST_CASE("plain graphs offer only the metrics that they give, and the panel when it is asked for", "[costs]") {
  Driver app;
  app.open(productAndOps(false), productAndOps(true));
  CHECK_FALSE(app.widget("Headline")->isVisible());
  CHECK(itemsOf(app, "Order of changes") == Lines{"As reported", "By FLOPs", "By bytes accessed", "By result sizes"});
  app.choose("Order of changes", "By FLOPs");
  CHECK(app.rows("Changes").front().ends_with(" | +4.10 k"));
  CHECK(app.rows("Changes").at(1) == "2 × | negate → abs | 200 on both sides");
  app.press("Ctrl+I");
  app.clickLink("FLOPs");
  CHECK(app.widget("Headline")->isVisible());
  CHECK(itemsOf(app, "Metric") == Lines{"FLOPs: 4.40 → 8.49 k, exact", "Bytes accessed: 5.0 → 6.2 KiB, exact",
                                        "Result sizes: 1.4 → 1.7 KiB, not memory"});
  app.press("Ctrl+Shift+D");
  CHECK_FALSE(app.widget("Headline")->isVisible());
  app.press("Ctrl+Shift+K");
  CHECK(app.widget("Headline")->isVisible());
}

TEST_CASE("a tint leaves the diff's marks, and holds through a reload, in exports and on the command line", "[costs]") {
  Driver app;
  app.open(productAndOps(false), productAndOps(true));
  const Theme theme = app.preferences.theme();
  app.press("V, F");
  CHECK(appearanceIn(app, kBefore, "d").amount == "4.10 k");
  CHECK(appearanceIn(app, kAfter, "d").amount == "8.19 k");
  CHECK(appearanceIn(app, kAfter, "d").heat == 100);
  CHECK(appearanceIn(app, kAfter, "a").glyph == Glyph::kTilde);
  CHECK(fillOf(appearanceIn(app, kAfter, "a"), theme) == theme[ColorRole::kChangedAfter].fill);
  CHECK(fillOf(appearanceIn(app, kAfter, "m"), theme) != theme[ColorRole::kSame].fill);
  CHECK(legendOf(*app.workspace.viewer.scene(), true).front().text == "FLOPs, deepest at 8.19 k");
  app.press("Ctrl+R");
  const std::filesystem::path svg = app.folder.path() / "out.svg";
  app.workspace.exportTo(app.workspace.viewer.scene(), {app.workspace.exportDrawing()}, svg);
  app.settle();
  CHECK(holds(contentsOf(svg), ">8.19 k<"));
  CHECK(holds(contentsOf(svg), ">FLOPs, deepest at 8.19 k<"));
  const std::vector<std::string> words =
      argumentsFor(app.workspace.document.loaded(), app.workspace.viewer.state(), Palette::kClassic).value();
  app.press("V, N");
  CHECK(appearanceIn(app, kAfter, "d").amount.empty());
  app.run(words);
  CHECK(appearanceIn(app, kAfter, "d").amount == "8.19 k");
}

TEST_CASE("a dropped profile joins the side that it ran, wherever it lands, and stays through a swap", "[costs]") {
  const CostedDump before("before");
  const CostedDump after("after");
  Driver app;
  app.run({before.stage(), after.stage()});
  app.drop({after.profile}, 0.1);
  CHECK(app.message() == "The times of the side after are now those of vm.xplane.pb.");
  CHECK(timedSides(app) == Sided<bool>{false, true});
  CHECK(chosenMetric(app) == "Time: unknown → 78.4 µs, measured");
  app.clickRow("Ranking", "dot_general.4");
  CHECK(holds(app.inspector(), "5 steps fastest"));
  app.press("X");
  CHECK(timedSides(app) == Sided<bool>{true, false});
  app.drop({before.logs.path()}, 0.1);
  CHECK(timedSides(app) == Sided<bool>{true, true});
}

TEST_CASE("a profile joins a dump's last step, and two runs of one program differ by noise", "[costs]") {
  const CostedDump before("before");
  const CostedDump after("after");
  Driver app;
  app.run({before.folder.path(), after.folder.path()});
  app.choose("Module of the dump", "jit_wide");
  app.clickRow("Passes", "input");
  app.press("Ctrl+Shift+K");
  app.drop({after.profile}, 0.9);
  CHECK(app.message() == "The times of the side after are now those of vm.xplane.pb.");
  app.drop({before.profile}, 0.1);
  CHECK(chosenMetric(app).ends_with(", within noise"));
  CHECK(app.widget("Findings")->accessibleDescription() == "The difference is noise, so nothing caused it.");
  CHECK(app.rows("Ranking").front().ends_with(" | noise"));
  CHECK(timedSides(app) == Sided<bool>{false, false});
  app.clickButton("Tint by this metric");
  CHECK(timedSides(app) == Sided<bool>{true, true});
  CHECK(app.workspace.viewer.scene()->view.tint->largest > 0);
}

TEST_CASE("a profile that is dropped on a profile is compared with it", "[costs]") {
  const CostedDump before("before");
  const CostedDump after("after");
  Driver app;
  app.drop({before.profile});
  app.drop({after.profile}, 0.9);
  CHECK(timedSides(app) == Sided<bool>{true, true});
  CHECK(itemsOf(app, "Metric").at(1) == "FLOPs: 8.40 → 12.6 M, exact");
}

TEST_CASE("a profile that ran neither side says so, and opens by itself if asked or if nothing is open", "[costs]") {
  const CostedDump dump("before");
  Driver app;
  const bool isEmpty = GENERATE(true, false);
  if (!isEmpty) app.open(productAndOps(false), productAndOps(true));
  app.press("Ctrl+4");
  auto* field = app.window.findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
  field->setText(dump.profile.c_str());
  QTest::keyClick(field, Qt::Key_Return);
  app.settle();
  if (!isEmpty) {
    CHECK(app.message() == dump.profile.string() + ": the profile has no program called m");
    CHECK(app.fileNames() == Lines{"before.txt", "after.txt"});
    app.window.findChild<QPushButton*>("offer")->click();
    app.settle();
  }
  CHECK(app.text("Headline") == "jit_step needs 256.0 KiB, takes 88.9 µs and does 8.40 M FLOPs");
}

TEST_CASE("a side file of another program reaches the message bar, and gives no exact figure", "[costs]") {
  const CostedDump dump("before");
  std::filesystem::remove(dump.stage(".hlo.pb"));
  std::filesystem::copy_file(dump.folder.path() / "module_0005.jit_wide.cpu_after_optimizations-buffer-assignment.txt",
                             dump.stage("-buffer-assignment.txt"), std::filesystem::copy_options::overwrite_existing);
  Driver app;
  app.run({dump.stage()});
  CHECK(holds(app.message(), std::string(kStepStage) + "-buffer-assignment.txt"));
  CHECK(chosenMetric(app) == "Memory: about 256.0 KiB, estimated");
}

TEST_CASE("costs start after the first picture, and can be cancelled and asked for again", "[costs]") {
  const CostedDump dump("before");
  Driver app;
  Workspace& all = app.workspace;
  bool hadPicture = false;
  const auto cancelling = QObject::connect(&all.costing.studyJob(), &Job::progressed, [&] {
    if (!all.costing.studyJob().isBusy()) return;
    hadPicture = all.viewer.isUpToDate();
    all.cancel();
  });
  app.run({dump.stage()});
  QObject::disconnect(cancelling);
  CHECK(hadPicture);
  CHECK(all.costing.study() == nullptr);
  app.press("Ctrl+Shift+K");
  CHECK(chosenMetric(app) == "Memory: 256.0 KiB, exact");
}

}  // namespace
}  // namespace opdiff::test

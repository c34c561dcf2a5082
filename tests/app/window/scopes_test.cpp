#include <QtWidgets/QTreeView>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Two layers, each of a product on one line and an activation on the next.
std::string twoLayers(const std::string& activation, int rows = 4) {
  const std::string type = "f32[" + std::to_string(rows) + ",4]";
  const auto from = [](const std::string& name, int line) {
    return R"(, metadata={op_name="jit(f)/)" + name + R"(" source_file="/src/model.py" source_line=)" +
           std::to_string(line) + "}\n";
  };
  const std::string dims = ", lhs_contracting_dims={1}, rhs_contracting_dims={0}";
  return hlo("x = " + type + " parameter(0)\n w = f32[4,4] parameter(1)\n" +           //
             " d1 = " + type + " dot(x, w)" + dims + from("encoder/dot_general", 9) +  //
             " a1 = " + type + " tanh(d1)" + from("encoder/tanh", 10) +                //
             " d2 = " + type + " dot(a1, w)" + dims + from("head/dot_general", 20) +   //
             " e2 = " + type + " dot(d2, w)" + dims + from("head/dot_general", 20) +   //
             " ROOT a2 = " + type + " " + activation + "(e2)" + from("head/act", 21));
}

TEST_CASE("the scopes go down to source lines, and lead to the map and to nodes", "[scopes]") {
  Driver app;
  app.open(twoLayers("sine"), twoLayers("cosine"));
  app.press("Ctrl+Shift+Y");
  CHECK(app.rows("Scopes") == Lines{"main | 1", "  inputs x, w | 0", "  encoder | 0", "  head | 1"});
  app.clickRow("Scopes", "head");
  CHECK(app.view() == "Map");
  const Viewer& viewer = app.workspace.viewer;
  CHECK(viewer.scene()->view.boxes.at(viewer.selectedBox()).key ==
        app.viewed().outline->part(viewer.selectedPart().value()).key);
  CHECK(app.inspector().starts_with("head In main 2 dots nodes 3 changes 1 Costs FLOPs 256 "));
  CHECK(
      holds(app.inspector(), "Commonest rewrites 1 × sine → cosine Commonest ops 2 × dot 1 × cosine Changes in it a2"));
  const Lines rows = app.rows("Scopes");
  CHECK(Lines(rows.begin() + 4, rows.end()) == Lines{"    model.py:20 | dot | 0", "    model.py:21 | cosine | 1"});
  app.clickRow("Scopes", "model.py:21");
  CHECK(app.selected() == "a2");
}

TEST_CASE("the scopes follow the selection", "[scopes]") {
  Driver app;
  app.open(twoLayers("sine"));
  app.press("Ctrl+Shift+Y");
  app.clickNode("a1", kBefore);
  CHECK(app.currentRow("Scopes") == "    model.py:10 | tanh | 1");
  app.press("L");
  CHECK(app.currentRow("Scopes") == "  encoder | 2");
}

TEST_CASE("the scopes are weighed by the chosen metric, and of a pair by its change", "[scopes]") {
  Driver app;
  app.open(twoLayers("sine"), twoLayers("sine", 8));
  app.press("Ctrl+Shift+Y");
  app.choose("Measure of the scopes", "Change in FLOPs");
  CHECK(app.rows("Scopes") == Lines{"main | +384", "  inputs x, w | 0", "  encoder | +128", "  head | +256"});
  app.press("X");
  CHECK(app.rows("Scopes") == Lines{"main | −384", "  inputs x, w | 0", "  encoder | −128", "  head | −256"});
}

TEST_CASE("a scope's title that is too long for the dock takes another line", "[scopes]") {
  Driver app;
  app.open(replaced(twoLayers("sine"), "encoder", "bidirectional_transformer_encoder_of_the_text"));
  app.press("Ctrl+Shift+Y");
  const auto* list = app.find<QTreeView>("Scopes");
  const auto heightOfRow = [&](int row) {
    return list->visualRect(list->model()->index(row, 0, list->model()->index(0, 0))).height();
  };
  REQUIRE(app.rows("Scopes").at(2).starts_with("  bidirectional"));
  CHECK(heightOfRow(0) == 24);
  CHECK(heightOfRow(1) == 40);
}

}  // namespace
}  // namespace opdiff::test

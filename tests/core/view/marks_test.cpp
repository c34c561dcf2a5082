#include "core/view/box_names.h"
#include "core/view/carried_shapes.h"
#include "core/view/coloring.h"
#include "core/view/label.h"
#include "core/view/navigate/rewrite_weight.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The meanings of the hues that a node's box has.
std::string colorOfNode(const View& view, const char* name) {
  const HueCounts& counts = view.colors->counts.at(view.boxOf(refOf(view.viewed, name)));
  std::string text;
  for (std::size_t hue = 0; hue < kHueCount; ++hue) text += counts[hue] > 0 ? view.colors->meanings[hue] : "";
  return text;
}

Label labelOfNode(const View& view, const char* name) {
  const NodeRef ref = refOf(view.viewed, name);
  return labelOf(view, view.boxes.at(view.boxOf(ref)), ref.side);
}

TEST_CASE("one graph is coloured by kind of op, whatever its format") {
  const std::string callees =
      "sum {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}\n"
      "fused {\n i = f32[4,4] parameter(0)\n j = f32[4,4] negate(i)\n"
      " ROOT k = f32[4,4] dot(j, j), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n}\n";
  const View ofHlo = viewOf(modulesOf(hlo(R"(x = f32[4,4] parameter(0)
    f = f32[4,4] fusion(x), kind=kOutput, calls=fused
    t = f32[4,4] transpose(f), dimensions={1,0}
    e = f32[4,4] exponential(t)
    g = f32[4,4] all-reduce(e), to_apply=sum
    z = f32[] constant(0)
    r = f32[] reduce(g, z), dimensions={0,1}, to_apply=sum
    ROOT c = f32[] call(r, r), to_apply=sum)",
                                          callees)));
  Lines kinds;
  for (const char* name : {"x", "f", "t", "e", "g", "r", "c"}) kinds.push_back(colorOfNode(ofHlo, name));
  CHECK(kinds == Lines{"", "matmul, convolution", "data movement", "elementwise", "collective", "reduction",
                       "call, control flow"});

  const View ofGraphDef = viewOf(modulesOf(tfNode("x", "Placeholder") + tfNode("c", "Conv2D", {"x", "x"}) +
                                           tfNode("r", "Relu", {"c"}) + tfNode("u", "Unheard", {"r"})));
  CHECK(colorOfNode(ofGraphDef, "c") == "matmul, convolution");
  CHECK(colorOfNode(ofGraphDef, "r") == "elementwise");
  CHECK(colorOfNode(ofGraphDef, "u").empty());

  const View ofMlir = viewOf(modulesOf(R"(func.func @main(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
    %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    %1 = stablehlo.tanh %0 : tensor<4x4xf32>
    return %1 : tensor<4x4xf32> })"));
  CHECK(colorOfNode(ofMlir, "%0") == "matmul, convolution");
  CHECK(colorOfNode(ofMlir, "%1") == "elementwise");
}

TEST_CASE("a diff, and a graph that is asked to be plain, have no such colours") {
  CHECK(viewOf(modulesOf(chainOfBlocks(2), chainOfBlocks(2, 1))).colors == nullptr);
  CHECK(viewOf(modulesOf(chainOfBlocks(2)), {.coloring = Coloring::kPlain}).colors == nullptr);
}

TEST_CASE("the busiest devices get a hue each, and the rest share one") {
  std::string text = tfNode("free", "Step") + tfNode("busy", "Step", {}, R"(device: "/GPU:7")");
  for (int i = 0; i < 8; ++i)
    text += tfNode("n" + std::to_string(i), "Step", {}, "device: \"/GPU:" + std::to_string(i) + "\"");
  const View view = viewOf(modulesOf(text), {.coloring = Coloring::kDevice});
  CHECK(Lines(view.colors->meanings.begin(), view.colors->meanings.end()) ==
        Lines{"/GPU:7", "/GPU:0", "/GPU:1", "/GPU:2", "/GPU:3", "3 other devices"});
  CHECK(colorOfNode(view, "n5") == "3 other devices");
  CHECK(colorOfNode(view, "free").empty());
}

TEST_CASE("XLA's shardings and offloading tell a node's device and memory") {
  const View ofHlo = viewOf(modulesOf(hlo(R"(p = f32[8]{0:S(5)} parameter(0), sharding={maximal device=1}
    v = f32[8]{0:T(128)S(1)} negate(p), frontend_attributes={_xla_compute_type="host"}
    d = f32[8]{0} abs(v)
    ROOT c = f32[8] custom-call(d), custom_call_target="annotate_device_placement",
      frontend_attributes={_xla_buffer_placement="pinned_host"})")),
                            {.coloring = Coloring::kDevice});
  CHECK(colorOfNode(ofHlo, "p") == "device 1");
  CHECK(colorOfNode(ofHlo, "v") == "host");
  Lines memories;
  for (const char* name : {"p", "v", "d", "c"}) memories.push_back(labelOfNode(ofHlo, name).memory);
  CHECK(memories == Lines{"S(5) host", "S(1)", "", "pinned_host"});

  const View ofMlir = viewOf(modulesOf(R"(
    func.func @main(%a: tensor<8xf32> {mhlo.memory_kind = "pinned_host"}) -> tensor<8xf32> {
      %0 = stablehlo.custom_call @annotate_device_placement(%a)
        {mhlo.frontend_attributes = {_xla_buffer_placement = "device"}} : (tensor<8xf32>) -> tensor<8xf32>
      %1 = stablehlo.negate %0 {mhlo.sharding = "{maximal device=2}"} : tensor<8xf32>
      return %1 : tensor<8xf32> })"),
                             {.coloring = Coloring::kDevice});
  CHECK(labelOfNode(ofMlir, "%a").memory == "pinned_host");
  CHECK(labelOfNode(ofMlir, "%0").memory.empty());
  CHECK(colorOfNode(ofMlir, "%1") == "device 2");
}

TEST_CASE("boxes leave out a long scope that the whole picture shares") {
  const std::string model = tfNode("x", "Placeholder") + tfNode("my_model_v2/a/Relu", "Relu", {"x"}) +
                            tfNode("my_model_v2/b/Tanh", "Tanh", {"my_model_v2/a/Relu"});
  const View view = viewOf(modulesOf(model));
  CHECK(view.names->sharedScope() == "my_model_v2");
  CHECK(labelOfNode(view, "my_model_v2/b/Tanh").name == "…/b/Tanh");
  CHECK(labelOfNode(view, "x").name == "x");

  const View wider = viewOf(modulesOf(model + tfNode("my_model_v2_loss/Abs", "Abs", {"my_model_v2/b/Tanh"})));
  CHECK(wider.names->sharedScope().empty());
  CHECK(labelOfNode(wider, "my_model_v2/b/Tanh").name == "my_model_v2/b/Tanh");
}

TEST_CASE("a weight that tracing named after its read is shown by its layer and shape") {
  const std::string shape =
      R"(attr { key: "_output_shapes" value { list { shape { dim { size: 3 } dim { size: 4 } } } } }
                               attr { key: "dtype" value { type: DT_FLOAT } })";
  const std::string read = "dense/MatMul/ReadVariableOp";
  const View view = viewOf(modulesOf(tfNode("x", "Placeholder") + tfNode(read + "/resource", "Placeholder") +
                                     tfNode(read, "ReadVariableOp", {read + "/resource"}, shape) +
                                     tfNode("dense/MatMul", "MatMul", {"x", read})));
  CHECK(labelOfNode(view, read.c_str()).title == "dense 3×4");
}

TEST_CASE("a compiled program's weight is shown as the program called it") {
  const View view = viewOf(modulesOf(hlo(R"(x.1 = f32[3,4] parameter(0)
    params__w__.1 = f32[3,4] parameter(1), metadata={op_name="params['w']"}
    ROOT m = f32[3,4] multiply(x.1, params__w__.1))")));
  CHECK(labelOfNode(view, "params__w__.1").title == "params['w'] 3×4");
}

TEST_CASE("an edge carries its port's shape, and one from a fold the largest of several") {
  const ViewedModules viewed = modulesOf(hlo(R"(x = f32[8,2] parameter(0)
    a = f32[8,2] negate(x)
    b = f32[1,2] slice(a), slice={[0:1], [0:2]}
    c = f32[9,2] concatenate(b, a), dimensions={0}
    ROOT d = f32[9,2] abs(c))"));
  const auto shapesOf = [](const View& view) {
    Lines shapes = carriedShapes(view, maskOf(kBefore));
    std::ranges::sort(shapes);
    return shapes;
  };
  CHECK(shapesOf(viewOf(viewed)) == Lines{"f32[1,2]", "f32[8,2]", "f32[8,2]", "f32[8,2]", "f32[9,2]"});
  CHECK(shapesOf(viewOf(viewed, {.focus = refOf(viewed, "d"), .radius = 1})) == Lines{"f32[8,2] +1", "f32[9,2]"});
}

TEST_CASE("a long scope in a box's origin keeps its author's name") {
  const auto originIn = [](const std::string& scope) {
    const std::string metadata =
        R"(metadata={op_name="jit(f)/)" + scope + R"(/sin" source_file="/src/model.py" source_line=12})";
    return labelOfNode(viewOf(modulesOf(hlo("x = f32[4] parameter(0)\n ROOT s = f32[4] sine(x), " + metadata))), "s")
        .origin;
  };
  CHECK(originIn("jvp(dense)") == "jvp(dense) · model.py:12");
  CHECK(originIn("transpose(jvp(dense_1))") == "dense_1, backward · model.py:12");
  CHECK(originIn("vmap(jvp(self_attention))") == "self_attention · model.py:12");
}

TEST_CASE("a changed product of matrices outweighs many elementwise ops, and those outweigh a counter") {
  const auto module = [](const std::string& step, const std::string& map, const std::string& axis) {
    return hlo("i = s32[] parameter(0)\n x = f32[4,4] parameter(1)\n j = s32[] " + step + "(i)\n" +
               "m = f32[4,4] custom-call(x, j), custom_call_target=\"mix\"\n a = f32[4,4] " + map + "(m)\n" +
               "b = f32[4,4] sqrt(a)\n c = f32[4,4] " + map + "(b)\n e = f32[4,4] log(c)\n" +
               "ROOT d = f32[4,4] dot(e, e), lhs_contracting_dims={" + axis + "}, rhs_contracting_dims={0}");
  };
  const ViewedModules viewed = modulesOf(module("abs", "sine", "0"), module("negate", "cosine", "1"));
  Lines ops;
  for (const Rewrite* rewrite : weightiestRewrites(*viewed.diff))
    ops.push_back(viewed.node(latestOf(rewrite->patches.front().front())).op.str());
  CHECK(ops == Lines{"dot", "cosine", "negate"});
}

}  // namespace
}  // namespace opdiff::test

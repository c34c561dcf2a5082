// Which ops have side effects, and that their order counts.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string effectful(const std::string& body) {
  return "func.func @main(%m: memref<f32>, %f: f32, %t: tensor<f32>, %r: tensor<!tf_type.resource>, %k: "
         "!stablehlo.token) {\n" +
         body + R"(
      return
    }
    func.func private @outer(%t: tensor<f32>) { call @inner(%t) : (tensor<f32>) -> ()
      return }
    func.func private @inner(%t: tensor<f32>) { stablehlo.custom_call @log(%t) {has_side_effect = true} : (tensor<f32>) -> ()
      return }
    func.func private @pure(%t: tensor<f32>) { return }
    func.func private @external())";
}

Effect effectOf(const std::string& op) {
  const auto module = readContents(effectful(op));
  const Graph& main = graphNamed(*module, "main");
  return module->node(main.nodes.at(main.parameters.size())).effect;
}

const std::string kStore = "memref.store %f, %m[] : memref<f32>\n";
const std::string kLoad = "%0 = memref.load %m[] : memref<f32>\n";

TEST_CASE("an op's effect follows from its name, its operands and what it calls") {
  using enum Effect;
  CHECK(effectOf(kStore) == kWrites);
  CHECK(effectOf(kLoad) == kReads);
  CHECK(effectOf(R"(%0 = "tf.ReadVariableOp"(%r) : (tensor<!tf_type.resource>) -> tensor<f32>)") == kReads);
  CHECK(effectOf(R"(%0 = "tf.Identity"(%r) : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>)") == kPure);
  CHECK(effectOf(R"(%0 = "x.pop"(%r) : (tensor<!tf_type.resource>) -> f32)") == kWrites);
  CHECK(effectOf(R"(%0 = "x.y"(%t) : (tensor<f32>) -> f32)") == kWrites);
  CHECK(effectOf(R"(%0 = "tf.Sin"(%t) : (tensor<f32>) -> f32)") == kPure);
  CHECK(effectOf("%0 = mhlo.xla.rng_get_and_update_state {delta = 1 : i64}") == kWrites);
  CHECK(effectOf("%0 = stablehlo.rng %t, %t, %t, distribution = NORMAL : tensor<f32>") == kWrites);
  CHECK(effectOf(R"("x.print"(%t) : (tensor<f32>) -> ())") == kWrites);
  CHECK(effectOf("%0 = stablehlo.custom_call @a(%t) : (tensor<f32>) -> tensor<f32>") == kPure);
  CHECK(effectOf("%0 = stablehlo.custom_call @a(%t) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>") ==
        kWrites);
  CHECK(
      effectOf("%0 = stablehlo.custom_call @a(%k) {has_side_effect = true} : (!stablehlo.token) -> !stablehlo.token") ==
      kPure);
  CHECK(effectOf("call @outer(%t) : (tensor<f32>) -> ()") == kWrites);
  CHECK(effectOf("call @pure(%t) : (tensor<f32>) -> ()") == kPure);
  CHECK(effectOf("call @external() : () -> ()") == kWrites);
  CHECK(effectOf("%1 = \"scf.execute_region\"() ({\n" + kLoad + "scf.yield %0 : f32\n}) : () -> f32") == kReads);
  CHECK(effectOf("%1 = \"scf.execute_region\"() ({\nscf.yield %f : f32\n}) : () -> f32") == kPure);
}

TEST_CASE("a read and a write that trade places are a change, unless the schedule is ignored") {
  const std::string before = effectful(kStore + kLoad);
  const std::string after = effectful(kLoad + kStore);
  CHECK(graphChanges(*diffOf(before, after)) == Lines{"attr order of side effects: memref.store store, then "
                                                      "memref.load %0 > memref.load %0, then memref.store store"});
  CHECK(diffOf(after, before)->verdict() == Verdict::kDifferent);
  const DiffPtr lenient = diffOf(before, after, ignoring(Aspect::kSchedule));
  CHECK(lenient->verdict() == Verdict::kEquivalent);
  CHECK(lenient->ignored(Aspect::kSchedule) == 1);
}

TEST_CASE("two writes that trade places are a change") {
  const std::string call = "call @outer(%t) : (tensor<f32>) -> ()\n";
  CHECK(diffOf(effectful(kStore + call), effectful(call + kStore))->verdict() == Verdict::kDifferent);
}

TEST_CASE("reads may trade places, and a pure op may pass a write") {
  const std::string read = "%1 = \"tf.ReadVariableOp\"(%r) : (tensor<!tf_type.resource>) -> tensor<f32>\n";
  const std::string pure = "%2 = stablehlo.abs %t : tensor<f32>\n";
  CHECK(diffOf(effectful(pure + kStore + kLoad + read), effectful(kStore + read + kLoad + pure))->verdict() ==
        Verdict::kEquivalent);
}

TEST_CASE("equal reads around a write are told apart by their places") {
  const auto between = [](const std::string& first, const std::string& second, const std::string& use) {
    return effectful(replaced(kLoad, "%0", first) + kStore + replaced(kLoad, "%0", second) + "%2 = " + use +
                     " : f32\n");
  };
  CHECK(diffOf(between("%0", "%1", "arith.subf %0, %1"), between("%0", "%1", "arith.subf %1, %0"))->verdict() ==
        Verdict::kDifferent);
  CHECK(diffOf(between("%0", "%1", "arith.addf %0, %1"), between("%1", "%0", "arith.addf %1, %0"))->verdict() !=
        Verdict::kDifferent);
}

TEST_CASE("islands and globals have no order") {
  const std::string first = "%a = tf_executor.island wraps \"tf.A\"(%r) : (tensor<!tf_type.resource>) -> ()\n";
  const std::string second = "%b = tf_executor.island wraps \"tf.B\"(%r) : (tensor<!tf_type.resource>) -> ()\n";
  const auto graph = [](const std::string& body) {
    return effectful("tf_executor.graph {\n" + body + "tf_executor.fetch\n}");
  };
  CHECK(diffOf(graph(first + second), graph(second + first))->verdict() == Verdict::kEquivalent);
  const std::string v = "ml_program.global @v : tensor<f32>\n";
  const std::string w = "ml_program.global @w : tensor<f32>\n";
  CHECK(diffOf(v + w + effectful(""), w + v + effectful(""))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("a callee that uses its reads the other way round does not equal the old one") {
  const auto function = [](const std::string& name, const std::string& operands) {
    return "func.func private @" + name + "(%m: memref<f32>, %f: f32) -> f32 {\n" + kLoad + kStore +
           "%1 = memref.load %m[] : memref<f32>\n %2 = arith.subf " + operands + " : f32\n return %2 : f32\n}\n";
  };
  const auto module = [&](const std::string& callee) {
    return "func.func @main(%m: memref<f32>, %f: f32) {\n %y = call @" + callee +
           "(%m, %f) : (memref<f32>, f32) -> f32\n return\n}\n" + function("fall", "%0, %1") +
           function("rise", "%1, %0");
  };
  CHECK(flagged(*diffOf(module("fall"), module("rise"), {.match = MatchMode::kNames})) == Lines{"changed %y callee"});
}

}  // namespace
}  // namespace opdiff::test

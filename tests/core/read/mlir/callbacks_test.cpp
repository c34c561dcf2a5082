// Ops that call the host's code.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string program(const std::string& body) {
  return "func.func @main(%x: tensor<f32>) -> tensor<f32> {\n" + body + "\nreturn %0 : tensor<f32>\n}\n";
}

Texts callbacksIn(const std::string& body) {
  const auto module = readContents(program(body));
  Texts details;
  for (const Node& node : module->nodes()) {
    if (node.external == External::kCallback) details.push_back(node.detail.str());
  }
  return details;
}

std::string pyFuncs(int first, int second) {
  const auto token = [](int number) { return "{token = \"pyfunc_" + std::to_string(number) + "\"}"; };
  return "%1 = \"tf.EagerPyFunc\"(%x) " + token(first) + " : (tensor<f32>) -> tensor<f32>\n" +
         "%0 = \"tf.PyFunc\"(%1) " + token(second) + " : (tensor<f32>) -> tensor<f32>";
}

TEST_CASE("an MLIR callback is marked, with its target") {
  const auto call = [](const std::string& target) {
    return "%0 = stablehlo.custom_call @" + target + "(%x) : (tensor<f32>) -> tensor<f32>";
  };
  CHECK(callbacksIn(call("xla_ffi_python_gpu_callback")) == Texts{"xla_ffi_python_gpu_callback"});
  CHECK(callbacksIn(call("lapack_sgetrf_ffi")).empty());
  CHECK(callbacksIn(pyFuncs(0, 1)) == Texts{"tf.EagerPyFunc", "tf.PyFunc"});
}

TEST_CASE("a callback's address is no difference") {
  const auto at = [](const std::string& address, const std::string& constant) {
    return program("%c = stablehlo.constant dense<" + constant + "> : tensor<i64>\n" +
                   "%0 = stablehlo.custom_call @xla_python_cpu_callback(%c, %x) {backend_config = \"" + address +
                   "\"} : (tensor<i64>, tensor<f32>) -> tensor<f32>");
  };
  CHECK(diffOf(at("9401", "9401"), at("9772", "9772"))->verdict() == Verdict::kIdentical);
  CHECK(flagged(*diffOf(at("9401", "1"), at("9772", "2"))) == Lines{"changed %c attr"});
}

TEST_CASE("one callback used twice is not two callbacks") {
  const auto twice = [](const std::string& first, const std::string& second) {
    const auto call = [](const std::string& operand, const std::string& address) {
      return " = stablehlo.custom_call @xla_python_cpu_callback(" + operand + ") {backend_config = \"" + address +
             "\"} : (tensor<f32>) -> tensor<f32>\n";
    };
    return program("%1" + call("%x", first) + "%0" + call("%1", second));
  };
  CHECK(flagged(*diffOf(twice("111", "111"), twice("111", "222"))) == Lines{"changed %0 attr"});
  CHECK(diffOf(twice("111", "222"), twice("444", "333"))->verdict() == Verdict::kIdentical);
}

TEST_CASE("of TensorFlow's callback tokens, only the order counts") {
  CHECK(diffOf(program(pyFuncs(0, 1)), program(pyFuncs(9, 10)))->verdict() == Verdict::kIdentical);
  CHECK(flagged(*diffOf(program(pyFuncs(0, 1)), program(pyFuncs(1, 0)))) ==
        Lines{"changed %0 attr", "changed %1 attr"});
}

}  // namespace
}  // namespace opdiff::test

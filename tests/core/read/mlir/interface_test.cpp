// The names that a program gives to its arguments, its results and its modules.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// `argument` and `result` follow the types, and `attributes` the signature.
std::string function(const std::string& head, const std::string& argument, const std::string& result = "",
                     const std::string& attributes = "") {
  return "func.func " + head + "(%a: tensor<f32> " + argument + ") -> (tensor<f32> " + result + ") " + attributes +
         " {\nreturn %a : tensor<f32>\n}\n";
}

std::string located(const std::string& name) { return "loc(\"" + name + "\")"; }

std::string resultInfo(const std::string& path) { return "{jax.result_info = \"" + path + "\"}"; }

std::string module(const std::string& name, const std::string& op, const std::string& entry = "main") {
  return "module " + name + " {\nfunc.func @" + entry + "(%a: tensor<f32>) -> tensor<f32> {\n%0 = stablehlo." + op +
         " %a : tensor<f32>\nreturn %0 : tensor<f32>\n}\n}\n";
}

Verdict verdictOf(const std::string& before, const std::string& after) { return diffOf(before, after)->verdict(); }

TEST_CASE("the name of an MLIR entry's argument counts, however it is spelled") {
  const std::string online = function("@main", located("p['online']"));
  const std::string target = function("@main", GENERATE(located("p['target']"), "{jax.arg_info = \"p['target']\"}"));
  CHECK(changesOf(*diffOf(online, target), "%a") == Lines{"attr interface.name: p['online'] > p['target']"});
  CHECK(diffOf(online, target, ignoring(Aspect::kInterface))->verdict() == Verdict::kEquivalent);
  CHECK(verdictOf(online, replaced(target, "target", "online")) == Verdict::kIdentical);
  CHECK(verdictOf(online, function("@main", "")) == Verdict::kEquivalent);
}

TEST_CASE("an argument's name counts in any public function, and in no private one") {
  const auto renamed = [](const std::string& head) {
    const std::string main = function("@main", "");
    return flagged(*diffOf(main + function(head, located("x")), main + function(head, located("y"))));
  };
  CHECK(renamed("@encode") == Lines{"changed %a attr"});
  CHECK(renamed("private @encode").empty());
}

TEST_CASE("an argument's name that a tool made up does not count") {
  const std::string madeUp =
      GENERATE(located("p0.1"), located("Arg_0"), located("jit(f)/mul"), "{tf._user_specified_name = \"417\"}",
               "{tf._user_specified_name = \"resource\"}");
  CHECK(flagged(*diffOf(function("@main", located("x")), function("@main", madeUp))).empty());
}

TEST_CASE("the names in the entry that jax.export wraps count") {
  const std::string text = R"(func.func @main(%a: tensor<f32>) -> tensor<f32> {
      %0 = call @_wrapped_jax_export_main(%a) : (tensor<f32>) -> tensor<f32>
      return %0 : tensor<f32>
    })" + function("private @_wrapped_jax_export_main", located("online"));
  CHECK(changesOf(*diffOf(text, replaced(text, "online", "target")), "%a") ==
        Lines{"attr interface.name: online > target"});
}

TEST_CASE("a result's path counts, in the spelling of any JAX") {
  const auto returning = [](const std::string& path) { return function("@main", "", resultInfo(path)); };
  CHECK(graphChanges(*diffOf(returning("['loss']"), returning("result['acc']"))) ==
        Lines{"attr result 0 interface.name: result['loss'] > result['acc']"});
  CHECK(verdictOf(returning(""), returning("result")) == Verdict::kIdentical);
  CHECK(verdictOf(returning("[0]"), returning("result[0]")) == Verdict::kIdentical);
  CHECK(verdictOf(returning("result"), returning("result[0]")) == Verdict::kDifferent);
}

TEST_CASE("TensorFlow's names for a function's arguments and results count") {
  const std::string graph =
      function("@main", "", "", R"(attributes {tf.entry_function = {inputs = "image:0", outputs = "logits"}})");
  CHECK(changesOf(*diffOf(graph, replaced(graph, "image", "mask")), "%a") ==
        Lines{"attr interface.name: image > mask"});
  CHECK(graphChanges(*diffOf(graph, replaced(graph, "logits", "scores"))) ==
        Lines{"attr result 0 interface.name: logits > scores"});
  CHECK(verdictOf(replaced(graph, "logits", "Identity_1:0"), replaced(graph, "logits", "identity_RetVal")) ==
        Verdict::kEquivalent);

  const std::string named =
      function("@main", GENERATE("{tf._user_specified_name = \"x\"}", "{tf_saved_model.index_path = [\"x\"]}"));
  const std::string renamed = replaced(named, "\"x\"", "\"y\"");
  CHECK(flagged(*diffOf(named, renamed)) == Lines{"changed %a attr"});
  CHECK(flagged(*diffOf(named, renamed, ignoring(Aspect::kInterface))).empty());
}

TEST_CASE("among several MLIR modules, each is known by its name") {
  const std::string first = module("@init", "abs");
  const std::string before = first + module("@train", "sine") + module("@eval", "cosine");
  CHECK(verdictOf(before, first + module("@train", "cosine") + module("@eval", "sine")) == Verdict::kDifferent);
  CHECK(verdictOf(before, first + module("@eval", "cosine") + module("@train", "sine")) == Verdict::kIdentical);
  CHECK(verdictOf(module("@train", "sine"), module("@eval", "sine")) == Verdict::kEquivalent);

  const std::string twins = first + module("@train", "sine") + module("@eval", "sine");
  CHECK(verdictOf(twins, first + module("@eval", "sine") + module("@train", "sine")) == Verdict::kIdentical);
}

TEST_CASE("the parts of a split file are known by their entries, and those of a log by their passes") {
  const auto split = [](const std::string& encode, const std::string& decode) {
    return module("", "abs") + "// -----\n" + module("", encode, "encode") + "// -----\n" +
           module("", decode, "decode");
  };
  CHECK(verdictOf(split("sine", "cosine"), split("cosine", "sine")) == Verdict::kDifferent);

  const auto log = [](const std::string& second, const std::string& third) {
    const std::string header = "// -----// IR Dump After CSE (cse) //----- //\n";
    return header + module("", "abs") + header + module("", second) + header + module("", third);
  };
  CHECK(verdictOf(log("sine", "cosine"), log("cosine", "sine")) == Verdict::kDifferent);
  CHECK(verdictOf(log("abs", "abs"), log("abs", "abs")) == Verdict::kIdentical);
}

}  // namespace
}  // namespace opdiff::test

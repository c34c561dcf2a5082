// What in HLO can alter a result, and what cannot.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/hlo/hlo_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// "same", "different", or the first thing that is withheld.
std::string outcome(const std::string& before, const std::string& after, const DiffOptions& options = {}) {
  const DiffPtr diff = diffOf(before, after, options);
  if (diff->verdict() == Verdict::kInconclusive) return "withholds " + diff->withheld().front().gap.what;
  return diff->verdict() == Verdict::kDifferent ? "different" : "same";
}

constexpr const char* kLayout = ", entry_computation_layout={(f32[4]{0})->f32[4]{0}}";
constexpr const char* kSum = "sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }";

// A module of one instruction with these fields, as a text proto.
std::string proto(const std::string& fields, const std::string& ofModule = "") {
  return "name: 'm' entry_computation_id: 1 computations { name: 'main' id: 1 root_id: 5\n"
         "instructions { name: 'x' id: 5 shape { element_type: F32 } " +
         fields + " } } " + ofModule;
}

std::string squareOf(const std::string& name, const std::string& opName = "", const std::string& module = "jit_f") {
  const std::string metadata = opName.empty() ? "" : ", metadata={op_name=\"" + opName + "\"}";
  return "HloModule " + module + "\nENTRY main {\n" + name + " = f32[4] parameter(0)" + metadata +
         "\nROOT y = f32[4] multiply(" + name + ", " + name + ")\n}\n";
}

TEST_CASE("an HLO entry's arguments are compared by the names that the program gave them") {
  const std::string online = squareOf("p__online__.1", "p['online']");
  CHECK(
      changesOf(*diffOf(online, squareOf("p__target__.1", "p['target']")), "p__online__.1") ==
      Lines{"attr interface.identifier: p__online__ > p__target__", "attr interface.name: p['online'] > p['target']"});
  CHECK(outcome(online, squareOf("p__target__.1", "p['target']"), ignoring(Aspect::kInterface)) == "same");
  CHECK(outcome(squareOf("a", "p['a/b']"), squareOf("a", "p['a.b']")) == "different");
  // Partitioning renames a parameter, and keeps its metadata.
  CHECK(outcome(online, squareOf("param.3", "p['online']")) == "same");
  CHECK(outcome(online, squareOf("p__online__.7")) == "same");
  CHECK(outcome(online, squareOf("p__target__.1")) == "different");
  CHECK(outcome(squareOf("x.1"), squareOf("z.1")) == "different");
}

TEST_CASE("an argument's identifier is the one that XLA makes of its name") {
  const auto [argument, parameter] =
      GENERATE(table<std::string, std::string>({{"state.params['w.a-b']", "state_params__w_a-b__.1"},
                                                {"f32", "f32_.1"},
                                                {"__x", "a_x.1"},
                                                {"kw['é']", "kw______.1"}}));
  CHECK(outcome(squareOf("p", argument), squareOf(parameter)) == "same");
  CHECK(outcome(squareOf("p", argument), squareOf("other.1")) == "different");
}

TEST_CASE("names that a compiler made up are no interface") {
  const std::string named = squareOf("x.1", "x");
  CHECK(outcome(named, squareOf("Arg_0.1")) == "same");
  CHECK(outcome(named, squareOf("param.3")) == "same");
  CHECK(outcome(named, squareOf("arg0.1", "XLA_Args")) == "same");
  CHECK(outcome(named, squareOf("Arg_0.1", "jit(f)/log")) == "same");
  CHECK(outcome(squareOf("x.1", "", "by_hand"), squareOf("z.1", "", "by_hand")) == "same");
}

TEST_CASE("among several HLO modules it counts which bears which name") {
  const auto module = [](const std::string& name, const std::string& op) {
    return replaced(squareOf("x", "", name), "multiply", op);
  };
  const std::string init = module("init", "add");
  const std::string three = init + module("train", "divide") + module("eval", "subtract");
  CHECK(outcome(three, init + module("train", "subtract") + module("eval", "divide")) == "different");
  CHECK(outcome(three, init + module("eval", "subtract") + module("train", "divide")) == "same");
  CHECK(outcome(init, module("setup", "add")) == "same");
  CHECK(outcome(init + module("a_inference_f_12__.30", "divide"), init + module("a_inference_f_57__.31", "divide")) ==
        "same");
  const std::string twins = init + module("train", "add") + module("eval", "add");
  CHECK(outcome(twins, twins) == "same");
}

TEST_CASE("an HLO topk is stable unless it says otherwise") {
  const auto topK = [](const std::string& more) { return hlo("ROOT x = f32[] topk(), k=2, largest=true" + more); };
  CHECK(outcome(topK(""), topK(", is_stable=false")) == "different");
  CHECK(outcome(topK(""), topK(", is_stable=true")) == "same");
  const std::string unsaid = proto("opcode: 'topk' k: 2 largest: true");
  const std::string stable = proto("opcode: 'topk' k: 2 largest: true is_stable: true");
  CHECK(diffOf(unsaid, stable)->verdict() == Verdict::kInconclusive);
  CHECK(outcome(unsaid, unsaid) == "same");
  // The versions that print no stability write none in a proto either.
  CHECK(outcome(unsaid, topK("")) == "same");
  CHECK(diffOf(unsaid, topK(", is_stable=true"))->verdict() == Verdict::kInconclusive);
  CHECK(diffOf(unsaid, topK(", is_stable=false"))->verdict() == Verdict::kInconclusive);
  CHECK(outcome(stable, topK("")) == "same");
  CHECK(outcome(stable, topK(", is_stable=false")) == "different");
}

TEST_CASE("an HLO comparison's order counts unless its operands have it anyway") {
  const auto less = [](const std::string& element, const std::string& more) {
    return hlo("x = " + element + "[] parameter(0) ROOT c = pred[] compare(x, x), direction=LT" + more);
  };
  CHECK(outcome(less("f32", ""), less("f32", ", type=FLOAT")) == "same");
  CHECK(outcome(less("f32", ""), less("f32", ", order=PARTIAL")) == "same");
  CHECK(outcome(less("f32", ", type=TOTALORDER"), less("f32", ", order=TOTAL")) == "same");
  CHECK(outcome(less("s32", ", type=SIGNED"), less("s32", ", order=TOTAL")) == "same");
  CHECK(outcome(less("f32", ""), less("f32", ", order=TOTAL")) == "different");
  CHECK(outcome(less("f32", ""), less("f32", ", type=SIGNED")) == "different");
  CHECK(outcome(less("s32", ""), less("s32", ", type=UNSIGNED")) == "different");
}

TEST_CASE("a layout that is not written is row-major where a bitcast reads it") {
  const auto flattened = [](const std::string& layout, const std::string& op) {
    return hlo("x = f32[2,3]" + layout + " parameter(0) ROOT y = f32[6] " + op + "(x)");
  };
  CHECK(outcome(flattened("", "bitcast"), flattened("{0,1}", "bitcast")) == "different");
  CHECK(outcome(flattened("", "bitcast"), flattened("{1,0}", "bitcast")) == "same");
  CHECK(outcome(flattened("", "reshape"), flattened("{0,1}", "reshape")) == "same");
}

TEST_CASE("an HLO module's device counts are 1 unless written, or unknown where it cannot say") {
  const auto reduce = [](const std::string& groups, const std::string& header) {
    return hlo("x = f32[4] parameter(0) ROOT r = f32[4] all-reduce(x), to_apply=sum, replica_groups=" + groups, kSum,
               header);
  };
  const std::string layout = kLayout;
  CHECK(outcome(reduce("{}", ""), reduce("{}", ", replica_count=8")) == "different");
  CHECK(outcome(reduce("{}", ""), reduce("{}", ", num_partitions=8")) == "different");
  CHECK(outcome(reduce("{}", ""), reduce("{}", ", replica_count=1")) == "same");
  const auto inLongForm = [](const std::string& text) { return replaced(text, "x = ", "%x = "); };
  CHECK(outcome(inLongForm(reduce("{}", layout)), reduce("{}", layout + ", replica_count=8")) == "different");
  CHECK(outcome(reduce("{}", layout), reduce("{}", layout + ", replica_count=8")) == "withholds device count");
  CHECK(outcome(reduce("{{0,1}}", layout), reduce("{{0,1}}", layout + ", replica_count=2")) == "same");
  CHECK(outcome(inLongForm(reduce("{{0,1}}", layout)), reduce("{{0,1}}", layout + ", replica_count=2")) == "same");

  const std::string bare = proto("opcode: 'all-reduce'");
  const std::string assigned =
      proto("opcode: 'all-reduce'", "device_assignment { replica_count: 8 computation_count: 1 }");
  CHECK(outcome(bare, bare) == "withholds device count");
  CHECK(outcome(assigned, hlo("ROOT x = f32[] all-reduce()", "", ", replica_count=8")) == "same");
  CHECK(outcome(assigned, hlo("ROOT x = f32[] all-reduce()")) == "different");
}

TEST_CASE("the order of HLO instructions with side effects counts without a schedule too") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"rng-get-and-update-state(), delta=1", "rng-get-and-update-state(), delta=2"},
      {"rng(), distribution=rng_normal", "call(), to_apply=outer"},
      {"infeed()", "custom-call(), custom_call_target=\"log\", custom_call_has_side_effect=true"},
  }));
  const std::string callees = "inner { r = u64[2] rng() }\nouter { c = u64[2] call(), to_apply=inner }";
  const std::string a = "a = u64[2] " + first + "\n";
  const std::string b = "b = u64[2] " + second + "\n";
  const std::string pure = "i = u64[2] iota()\n";
  const std::string root = "ROOT t = tuple(a, b, i)";
  CHECK(outcome(hlo(a + b + pure + root, callees), hlo(b + a + pure + root, callees)) == "different");
  CHECK(outcome(hlo(a + b + pure + root, callees), hlo(pure + a + b + root, callees)) == "same");
}

TEST_CASE("what HLO leaves out is withheld") {
  const auto withholds = [](const std::string& text) { return outcome(text, text); };
  const std::string call = "x = f32[4] parameter(0) ROOT c = f32[4] custom-call(x), custom_call_target=";
  CHECK(withholds(hlo(call + "\"solve\"", "", kLayout)) == "withholds backend_config");
  CHECK(withholds(hlo(call + "\"Sharding\"", "", kLayout)) == "same");
  CHECK(withholds(hlo(call + "\"solve\", backend_config={}", "", kLayout)) == "same");
  CHECK(withholds(hlo("%" + call + "\"solve\"", "", kLayout)) == "same");
  CHECK(withholds(hlo(call + "\"solve\", backend_config={...}")) == "withholds attribute");
  CHECK(withholds(hlo(call + "\"solve\", backend_config={\"einsum\":\"...a\"}")) == "same");
  CHECK(withholds(hlo("ROOT y = f32[] sine(x)")) == "withholds missing operand");
  CHECK(withholds(hlo("ROOT y = f32[] call(), to_apply=f")) == "withholds missing computation");
  CHECK(withholds("HloModule m\n" + std::string(kSum)) == "withholds missing entry computation");
  CHECK(withholds(proto("opcode: 'sine' operand_ids: 9")) == "withholds missing operand");
  CHECK(withholds(proto("opcode: 'call' called_computation_ids: 9")) == "withholds missing computation");
  CHECK(withholds(proto("opcode: 'blur' backend_config_payload { id: 0 }")) == "withholds missing backend_config");

  const std::string constant = proto("opcode: 'constant'");
  CHECK(diffOf(constant, constant)->withheld().front().gap.advice.starts_with("the proto was written without"));
}

TEST_CASE("an unknown field of a text proto counts for the instruction that has it") {
  const auto with = [](const std::string& ofFirst, const std::string& ofSecond) {
    return proto("opcode: 'blur'\n" + ofFirst + "}\ninstructions { name: 'y' id: 6 opcode: 'sharpen'\n" + ofSecond);
  };
  CHECK(outcome(with("novel: 1\n", ""), with("", "novel: 1\n")) == "different");
  CHECK(outcome(with("novel: 1\n", ""), with("\n  novel: 1\n", "")) == "same");
}

TEST_CASE("an HLO callback is named by its target, and its address does not count") {
  const auto calling = [](const std::string& first, const std::string& second) {
    const auto call = [](const std::string& name, const std::string& address) {
      return name + "0 = u64[] constant(" + address + ")\n" + name + " = f32[] custom-call(" + name +
             "0), custom_call_target=\"xla_python_cpu_callback\", backend_config=\"" + address + "\"\n";
    };
    return hlo(call("f", first) + call("g", second) + "ROOT d = f32[] subtract(f, g)");
  };
  const std::string two = calling("94000000001", "94000000002");
  const Hlo read(two);
  CHECK(read.node("f").external == External::kCallback);
  CHECK(read.node("f").detail == "xla_python_cpu_callback");
  CHECK(read.node("d").external == External::kNothing);
  CHECK(outcome(two, calling("95000000007", "95000000003")) == "same");
  CHECK(outcome(two, calling("95000000007", "95000000007")) == "different");
  CHECK(outcome(calling("0", "1"), calling("1", "0")) == "different");
  const std::string own =
      hlo(R"(c = f32[] custom-call(), custom_call_target="my_callback", backend_config="94000000001")");
  CHECK(outcome(own, replaced(own, "94", "95")) == "different");
}

}  // namespace
}  // namespace opdiff::test

// What XLA's releases and encodings write differently, and mean the same by.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/hlo/hlo_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

bool agree(const std::string& before, const std::string& after, const DiffOptions& options = {}) {
  const Verdict verdict = diffOf(before, after, options)->verdict();
  REQUIRE(verdict != Verdict::kInconclusive);
  return verdict != Verdict::kDifferent;
}

// Of the instruction x with these fields.
std::string asTextProto(const std::string& fields, const std::string& ofModule = "") {
  return "name: 'm' entry_computation_id: 1 computations { name: 'main' id: 1 root_id: 5\n"
         "instructions { name: 'x' id: 5 shape { element_type: F32 }\n" +
         fields + "\n} } " + ofModule;
}

// `tag` is a field's, as bytes. All must be short.
std::string wireField(const std::string& tag, const std::string& body) {
  return tag + static_cast<char>(body.size()) + body;
}

std::string asBinaryProto(const std::string& opcode, const std::string& fields, const std::string& ofShape = "") {
  const std::string instruction =
      wireField("\x0a", "x") + wireField("\x12", opcode) + wireField("\x1a", "\x10\x0b" + ofShape) + fields;
  return wireField("\x0a", "m") + wireField("\x1a", wireField("\x0a", "main") + wireField("\x12", instruction));
}

Lines attributesOfText(const std::string& operation) { return Hlo("x = f32[] " + operation).attributes("x"); }

TEST_CASE("a field of an HLO proto reads as the attribute that its release prints") {
  const auto [fields, text] = GENERATE(table<std::string, std::string>({
      {"opcode: 'convolution' sparsity_config {}", "convolution()"},
      {"opcode: 'convolution' sparsity_config { rhs { num_non_zero: 1 block_size: 4 dimension: 1 stride: 1 } }",
       "convolution(), sparsity_config={rhs={sparsity=1x4 dimension=1 stride=1}}"},
      {"opcode: 'dot' sparsity_config { lhs { num_non_zero: 2 block_size: 4 stride: 1 idx: 2 } }",
       "dot(), sparsity_config={lhs={sparsity=2x4 dimension=0 stride=1 idx=2}}"},
      {"opcode: 'dot' dot_sparsity { dimension: 1 n: 2 m: 4 } dot_sparsity { index: 1 n: 2 m: 4 }",
       "dot(), sparsity=L.1@2:4_R.0@2:4"},
      {"opcode: 'all-reduce' all_reduce_id: 3", "all-reduce(), channel_id=3, mode=cross_replica_and_partition"},
      {"opcode: 'copy-start' is_cross_program_prefetch: true", "copy-start(), cross_program_prefetch_index=0"},
      {"opcode: 'collective-permute' dynamic_slice_sizes: [4, 8, 2, 8]",
       "collective-permute(), slice_sizes={{4,8},{2,8}}"},
      {"opcode: 'scan' is_associative: TRI_STATE_FALSE", "scan(), num_carries=0"},
      {"opcode: 'reshape' dimensions: -1", "reshape()"},
      {"opcode: 'all-gather' mesh_axes_replica_group_list { axes { mesh_axis_index: 1 } mesh { "
       "axes { name: 'a' size: 2 } axes { name: 'b' size: 2 } device_ids: [0, 2, 3, 1] } }",
       "all-gather(), replica_groups=mesh['a'=2,'b'=2], device_ids=(0,2,3,1) {'b'}"},
      {"opcode: 'copy' sharding { named_sharding { mesh { axes { name: 'a' size: 4 } } "
       "dim_shardings { axes {} } metadata { op_name: 'q' } } }",
       "copy(), sharding={mesh['a'=4], [{'a', ?}], metadata={op_name=\"p\"}}"},
      {"opcode: 'copy' sharding { named_sharding { mesh { axes { name: 'a' size: 4 } } unreduced_axes {} "
       "reduction_op: MAX } }",
       "copy(), sharding={mesh['a'=4], unreduced=max}"},
      {"opcode: 'copy' sharding { named_sharding { mesh { device_ids: 3 } } }",
       "copy(), sharding={single_device[device_id=3]}"},
      {"opcode: 'custom-call' custom_call_api_version: API_VERSION_ORIGINAL literal { shape { element_type: TUPLE "
       "tuple_shapes { element_type: S32 } } tuple_literals { shape { element_type: S32 } s32s: 3 } }",
       "custom-call(), literal=( s32[] 3 )"},
  }));
  CAPTURE(text);
  const Hlo proto(asTextProto(fields));
  CHECK(proto.attributes("x") == attributesOfText(text));
  CHECK(proto.warnings().empty());
}

TEST_CASE("replica groups have one spelling, however a release lists them") {
  const auto [written, canonical] = GENERATE(table<std::string, std::string>({
      {"[2,2]<=[2,2]T(1,0)", "{{0,2},{1,3}}"},
      {"mesh['a'=2,'b'=2] {'a'}", "{{0,2},{1,3}}"},
      {"mesh['a'=2,'b'=2] {'b','a'}", "{{0,2,1,3}}"},
      {"mesh['a'=2,'b'=2], device_ids=(0,2,3,1) {'b'}", "{{0,2},{3,1}}"},
      {"mesh['a'=4,'b'=1], device_ids=([2,2]T(1,0)) {'a'}", "{{0,2,1,3}}"},
      {"mesh['a'=8] {'a':(2)2}", "{{0,2},{1,3},{4,6},{5,7}}"},
      {"mesh['a'=4,'b'=8] {'0'}", "[8,4]<=[4,8]T(1,0)"},
      {"[4,8]<=[2,2,1,8]T(0,1,3,2)", "[4,8]<=[32]"},
      {"{{0,3,6,9,12,15},{1,4,7,10,13,16},{2,5,8,11,14,17}}", "[3,6]<=[6,3]T(1,0)"},
      {"{{0,3,6,9,12,15},{1,4,7,10,13,16},{2,5,8,11,17,14}}", "{{0,3,6,9,12,15},{1,4,7,10,13,16},{2,5,8,11,17,14}}"},
      // What is not a partition of the devices stays as it is.
      {"{{0,1},{2}}", "{{0,1},{2}}"},
      {"{{0,2}}", "{{0,2}}"},
      {"[3,2]<=[4]", "[3,2]<=[4]"},
      {"[2,2]<=[2,2]T(1,1)", "[2,2]<=[2,2]T(1,1)"},
      {"mesh['a'=2] {'a','a'}", "mesh['a'=2] {'a','a'}"},
      {"mesh[a] {a}", "mesh[a] {a}"},
      {"mesh['a'=2] {'c'}", "mesh['a'=2] {'c'}"},
  }));
  CHECK(attributesOfText("all-gather(), replica_groups=" + written) == Lines{"replica_groups=" + canonical});
}

TEST_CASE("a sharding's devices are an iota if they can be") {
  CHECK(attributesOfText("copy(), sharding={{devices=[2,2]0,2,1,3}, {devices=[2,2]<=[2,2]T(0,1) shard_as 1}}") ==
        Lines{"sharding={{devices=[2,2]<=[2,2]T(1,0)},{devices=[2,2]<=[4] shard_as 1}}"});
  CHECK(attributesOfText("copy(), sharding={devices=[2,2]0,2,3,1}") == Lines{"sharding={devices=[2,2]0,2,3,1}"});
}

TEST_CASE("a float that HLO text rounds equals its proto's, and two protos are compared in full") {
  const auto printed = [](const std::string& operation) {
    return "HloModule m, entry_computation_layout={()->f32[]}\nENTRY %main { ROOT %x = f32[] " + operation + " }";
  };
  const auto withEpsilon = [](const std::string& number) {
    return asTextProto("opcode: 'batch-norm-grad' epsilon: " + number);
  };
  const std::string text = printed("batch-norm-grad(), feature_index=0, epsilon=1.23457e-05");
  CHECK(agree(text, withEpsilon("1.2345679e-05")));
  CHECK(!agree(text, withEpsilon("1.23458e-05")));
  CHECK(!agree(withEpsilon("1.2345679e-05"), withEpsilon("1.23457e-05")));
  CHECK(!agree(hlo("x = f32[] batch-norm-grad(), epsilon=1"), hlo("x = f32[] batch-norm-grad(), epsilon=1.000001")));
  const std::string edited = printed("batch-norm-grad(), feature_index=0, epsilon=1.000001");
  CHECK(!agree(printed("batch-norm-grad(), feature_index=0, epsilon=1"), edited));
  CHECK(agree(edited, withEpsilon("1.000001")));
  CHECK(agree(printed("batch-norm-grad(), feature_index=0, epsilon=1"), withEpsilon("1.000001")));
  const auto withTolerance = [](const std::string& number) {
    return asTextProto("opcode: 'tanh' result_accuracy { tolerance { atol: " + number + " rtol: 1e-9 } }");
  };
  CHECK(agree(printed("tanh(), result_accuracy={tolerance={atol=0.123457,rtol=1e-09,ulps=0}}"),
              withTolerance("0.123456789")));
  CHECK(!agree(withTolerance("0.123456789"), withTolerance("0.123456788")));
}

TEST_CASE("a comparison's order reads as its type in a proto too") {
  const auto less = [](const std::string& fields) {
    return Hlo(asTextProto("opcode: 'compare' operand_ids: 5 " + fields)).attributes("x");
  };
  CHECK(less("comparison_order: 'PARTIAL' comparison_type: 'FLOAT'").empty());
  CHECK(less("comparison_order: 'TOTAL' comparison_type: 'TOTALORDER'") == Lines{"type=TOTALORDER"});
  const auto inBinary = [](const std::string& order) {
    const std::string ownOperand("\xa0\x02\x00", 3);
    return Hlo(asBinaryProto("compare", ownOperand + wireField("\xc2\x0c", order))).attributes("x");
  };
  CHECK(inBinary("PARTIAL").empty());
  CHECK(inBinary("TOTAL") == Lines{"type=TOTALORDER"});
  CHECK(inBinary("WEAK").at(0).starts_with("unknown_fields=hash "));
}

TEST_CASE("an unknown field of an HLO proto is no change at its default") {
  const std::string plain = asBinaryProto("blur", "");
  const std::string zero("\xc0\x0c\x00", 3);
  CHECK(Hlo(asBinaryProto("blur", wireField("\xc2\x0c", ""))).attributes("x").empty());
  CHECK(Hlo(asBinaryProto("blur", zero)).attributes("x") == Lines{"unknown_zeros={200}"});
  CHECK(agree(plain, asBinaryProto("blur", zero)));
  CHECK(!agree(plain, asBinaryProto("blur", zero + zero)));
  CHECK(!agree(asBinaryProto("blur", zero), asBinaryProto("blur", "\xc0\x0c\x01")));
  // Within a literal.
  CHECK(!agree(asBinaryProto("constant", wireField("\x42", wireField("\x0a", "\x10\x04") + "\x20\x01")),
               asBinaryProto("constant", wireField("\x42", wireField("\x0a", "\x10\x04") + "\x20\x01\xc0\x0c\x01"))));

  const auto with = [](const std::string& fields) { return asTextProto("opcode: 'blur' " + fields); };
  CHECK(agree(with(""), with("novel {\n}")));
  CHECK(Hlo(with("novel {\n}")).warnings().empty());
  CHECK(agree(with(""), with("novel: false")));
  CHECK(Hlo(with("novel: 0")).warnings() ==
        Lines{"line 3: the field 'novel' is unknown; it is at its default, and taken to change nothing"});
  CHECK(!agree(with(""), with("novel: 0 novel: 1")));
  CHECK(agree(with(""), asTextProto("opcode: 'blur'", "dynamic_parameter_binding {}")));
}

TEST_CASE("the zeros of an unknown list count in a text proto") {
  const auto with = [](const std::string& fields) { return asTextProto("opcode: 'blur'\n" + fields); };
  CHECK(!agree(with("axes: 0\naxes: 1"), with("axes: 1\naxes: 0")));
  CHECK(!agree(with("axes: 1\naxes: 0"), with("axes: 1")));
  CHECK(!agree(with("axes: 0\naxes: 0"), with("")));
  CHECK(!agree(with("part {\n}\npart {\n}"), with("part {\n}")));
  CHECK(Hlo(with("axes: 0\naxes: 1")).warnings() ==
        Lines{"line 4: the field 'axes' is unknown; it is compared, but not shown"});
  CHECK(agree(with("one: 0\nother: false"), with("")));
}

TEST_CASE("an unknown field within a sharding or a layout is ignored with it") {
  const auto check = [](Aspect aspect, const auto& with) {
    CHECK(!agree(with('1'), with('2')));
    CHECK(agree(with('1'), with('2'), ignoring(aspect)));
  };
  check(Aspect::kSharding,
        [](char n) { return asBinaryProto("blur", wireField("\xc2\x02", std::string("\xc0\x0c") + n)); });
  check(Aspect::kLayout,
        [](char n) { return asBinaryProto("blur", "", wireField("\x2a", std::string("\xc0\x0c") + n)); });
  check(Aspect::kSharding,
        [](char n) { return asTextProto(std::string("opcode: 'blur' sharding {\nnovel: ") + n + "\n}"); });
}

TEST_CASE("a buffer's layout is compared as an array's is") {
  const auto pinned = [](const std::string& shape) { return hlo("x = b(" + shape + ") custom-call()"); };
  CHECK(agree(pinned("f32[2, 3]"), pinned("f32[2,3]{0,1}")));
  CHECK(!agree(pinned("f32[2,3]{1,0}"), pinned("f32[2,3]{0,1}")));
  CHECK(agree(pinned("f32[2,3]{1,0}"), pinned("f32[2,3]{0,1}"), ignoring(Aspect::kLayout)));
  CHECK(!agree(pinned("f32[2,3]{1,0}"), pinned("f32[3,2]{1,0}"), ignoring(Aspect::kLayout)));
}

TEST_CASE("an operand such as t#1 is a tuple's element") {
  const std::string tuple = "t = (f32[4], (s32[], f32[4])) parameter(0)\n";
  const std::string compact = tuple + "n = f32[4] negate(t#0)\n ROOT s = f32[4] clamp(n, f32[4] %t#1#1, t#0)";
  const Hlo read(compact);
  CHECK(read.inputs("s") == Lines{"n", "t#1#1", "t#0"});
  CHECK(read.inputs("t#1#1") == Lines{"t#1"});
  CHECK(read.attributes("t#1") == Lines{"index=1"});
  CHECK(read.type("t#1").text == "(s32[], f32[4])");
  // Nor does the text say where in a schedule it stands.
  const std::string speltOut = tuple +
                               "b = (s32[], f32[4]) get-tuple-element(t), index=1\n"
                               "c = f32[4] get-tuple-element(b), index=1\n a = f32[4] get-tuple-element(t), index=0\n"
                               "n = f32[4] negate(a)\n ROOT s = f32[4] clamp(n, c, a)";
  CHECK(agree(hlo(compact, "", ", is_scheduled=true"), hlo(speltOut, "", ", is_scheduled=true")));
  CHECK(Hlo("n = f32[] negate(t#0)").warnings() ==
        Lines{"line 1: 't#0' uses 't', which its computation does not define"});
  CHECK(hloError("n = f32[] negate(t#x)") == "m:1:21: a tuple element's index is a number from 0 on, as in t#0");
}

TEST_CASE("asynchronous shorthand is spelt out as a proto has it") {
  const std::string start = "a = f32[4] parameter(0)\n b = f32[2] parameter(1)\n s = ((f32[4], f32[2]), f32[4]) ";
  const auto shorthand = [&](const std::string& target) {
    return hlo(start + "custom-call-start(a, b), custom_call_target=\"" + target +
                   "\", backend_config=\"c\", async_execution_thread=\"host\"\n d = f32[4] custom-call-done(s)",
               "", ", is_scheduled=true");
  };
  const std::string speltOut =
      hlo(start +
              "async-start(a, b), calls=w, backend_config=\"c\", async_execution_thread=\"host\"\n"
              "d = f32[4] async-done(s)",
          "w { q = f32[2] parameter(1) p = f32[4] parameter(0)\n"
          "r = f32[4] custom-call(p, q), custom_call_target=\"f\", backend_config=\"c\" }, execution_thread=\"host\"",
          ", is_scheduled=true");
  CHECK(agree(shorthand("f"), speltOut));
  CHECK(!agree(shorthand("g"), speltOut));
  const Hlo read(shorthand("f"));
  CHECK(read.node("s").detail == "custom-call");
  CHECK(read.node("d").op == "async-done");
  CHECK(read.inputs("s.wrapped") == Lines{"s.param_0", "s.param_1"});
  const Hlo own(
      "s = ((f32[]), (f32[])) all-gather-start() d = f32[] all-gather-done(s)\n"
      "t = f32[] blur-start() e = f32[] blur-done(t)");
  CHECK(own.node("d").op == "all-gather-done");
  CHECK(own.node("e").op == "blur-done");
}

TEST_CASE("HLO shorthand withholds the backend_config of the op that it wraps") {
  const std::string start = "a = f32[4] parameter(0)\n s = ((f32[4]), f32[4]) ";
  const std::string shorthand = hlo(start + "negate-start(a)\n d = f32[4] negate-done(s)");
  const auto speltOut = [&](const std::string& attributes) {
    return hlo(start + "async-start(a), calls=w\n d = f32[4] async-done(s)",
               "w { p = f32[4] parameter(0) r = f32[4] negate(p)" + attributes + " }");
  };
  CHECK(agree(shorthand, shorthand));
  CHECK(agree(shorthand, speltOut("")));
  CHECK(diffOf(shorthand, speltOut(", backend_config=\"c\""))->verdict() == Verdict::kInconclusive);
}

TEST_CASE("the last HLO computation is the entry, unless the file looks cut") {
  const auto isWhole = [](const std::string& text) { return Hlo("HloModule m" + text).warnings().empty(); };
  const std::string sum = "\nsum { a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] add(a, b) }";
  const std::string body = " { x = f32[8] parameter(0) y = f32[8] negate(x) }";
  const std::string layout = ", entry_computation_layout={(f32[8]{0})->f32[8]{0}}";
  CHECK(isWhole("\n%main" + body));
  CHECK(isWhole("\nf" + body));
  CHECK(isWhole(sum + "\nf { x = f32[8] parameter(0) y = f32[8] all-reduce(x), to_apply=sum }"));
  CHECK(isWhole(layout + "\nmain" + body));
  CHECK(isWhole("\nmain.3" + body));
  CHECK(agree("HloModule m\nf" + body, "HloModule m\nENTRY f" + body));

  CHECK(!isWhole(sum));
  CHECK(!isWhole(sum + "\nf" + body));
  CHECK(!isWhole(layout + "\nfused_computation" + body));
  CHECK(!isWhole(layout + "\nmain.3" + body));
  CHECK(!isWhole("\n%main.3 (x: f32[8]) -> f32[8]" + body));
  CHECK(!isWhole(layout + "\nmain { x = f32[4] parameter(0) }"));
  CHECK(!isWhole("\nregion_0.4" + body));
  CHECK(!isWhole("\n%f (x: f32[8]) -> f32[8]" + body));
}

}  // namespace
}  // namespace opdiff::test

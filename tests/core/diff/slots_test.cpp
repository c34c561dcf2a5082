// Slots and identifiers that are renumbered, wholly or in part.
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// A loop that carries h and c. Each string has their order in one place, and `more` goes on the loop.
std::string cell(const std::string& first, const std::string& read, const std::string& next, const std::string& last,
                 const std::string& more = "") {
  const auto at = [](const std::string& order, char value) { return std::to_string(order.find(value)); };
  const auto list = [](const std::string& order, const std::string& end) {
    return order[0] + end + ", " + order[1] + end;
  };
  const std::string callees = absl::Substitute(R"(
body {
  p = (f32[], f32[]) parameter(0)
  h = f32[] get-tuple-element(p), index=$0
  c = f32[] get-tuple-element(p), index=$1
  c1 = f32[] subtract(c, h)
  h1 = f32[] tanh(c1)
  ROOT next = (f32[], f32[]) tuple($2)
}
test {
  q = (f32[], f32[]) parameter(0)
  seen = f32[] get-tuple-element(q), index=$0
  ROOT goes = pred[] is-finite(seen)
})",
                                               at(read, 'h'), at(read, 'c'), list(next, "1"));
  return hlo(absl::Substitute(R"(
  h0 = f32[] parameter(0)
  c0 = f32[] parameter(1)
  start = (f32[], f32[]) tuple($0)
  loop = (f32[], f32[]) while(start), body=body, condition=test$2
  ROOT out = f32[] get-tuple-element(loop), index=$1)",
                              list(first, "0"), at(last, 'h'), more),
             callees);
}

const std::string kCell = cell("hc", "hc", "hc", "hc");

TEST_CASE("a loop's slots in another order are noise") {
  const std::string swapped = cell("ch", "ch", "ch", "ch");
  const DiffPtr diff = diffOf(kCell, swapped);
  CHECK(diff->verdict() == Verdict::kEquivalent);
  CHECK(diff->computes() == Computes::kSame);
  CHECK(changesOf(*diffOf(kCell, swapped, keeping(Aspect::kSlotOrder)), "loop") == Lines{"slot-order: 0, 1 > 1, 0"});
}

TEST_CASE("a half-done swap says what now feeds what") {
  CHECK(rewriteLines(*diffOf(kCell, cell("hc", "ch", "ch", "ch"))) ==
        Lines{"1 × h0 now feeds while carry 0, in place of c0, and vice versa"});
  CHECK(rewriteLines(*diffOf(kCell, cell("ch", "ch", "hc", "ch"))) ==
        Lines{"1 × h1 now feeds while carry 0, in place of c1, and vice versa"});
  CHECK(rewriteLines(*diffOf(kCell, cell("ch", "ch", "ch", "hc"))) ==
        Lines{"1 × while carry 0 (c0) now feeds out, in place of while carry 1 (h0)"});
}

TEST_CASE("slots that an attribute lists by number stay where they are") {
  const std::string sharding = ", sharding={{maximal device=0}, {maximal device=1}}";
  CHECK(diffOf(cell("hc", "hc", "hc", "hc", sharding), cell("ch", "ch", "ch", "ch", sharding))->verdict() ==
        Verdict::kDifferent);
}

TEST_CASE("a loop's induction variable is renumbered with its slots") {
  const auto induction = [](const std::string& index) {
    return R"(, backend_config={"known_induction_variable":{"tuple_index":")" + index + R"("}})";
  };
  const std::string before = cell("hc", "hc", "hc", "hc", induction("0"));
  CHECK(diffOf(before, cell("ch", "ch", "ch", "ch", induction("1")))->verdict() == Verdict::kEquivalent);
  CHECK(diffOf(before, cell("ch", "ch", "ch", "ch", induction("0")))->verdict() == Verdict::kDifferent);
}

std::string mlirLoop(bool keepsTotal) {
  const auto extra = [&](const char* text) { return keepsTotal ? text : ""; };
  return absl::Substitute(R"(func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> tensor<4xf32> {
  $0
  %r:$6 = "stablehlo.while"($1%n, %x) ({
  ^bb0($2%i: tensor<i32>, %v: tensor<4xf32>):
    %goes = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %goes : tensor<i1>
  }, {
  ^bb0($2%i: tensor<i32>, %v: tensor<4xf32>):
    $3
    %j = stablehlo.add %i, %i : tensor<i32>
    %w = stablehlo.sine %v : tensor<4xf32>
    stablehlo.return $4%j, %w : $5tensor<i32>, tensor<4xf32>
  }) : ($5tensor<i32>, tensor<4xf32>) -> ($5tensor<i32>, tensor<4xf32>)
  return %r#$7 : tensor<4xf32>
})",
                          extra("%zero = stablehlo.constant dense<0.0> : tensor<f32>"), extra("%zero, "),
                          extra("%total: tensor<f32>, "), extra("%more = stablehlo.exponential %total : tensor<f32>"),
                          extra("%more, "), extra("tensor<f32>, "), keepsTotal ? 3 : 2, keepsTotal ? 2 : 1);
}

TEST_CASE("an inserted slot is one change, and shifts nothing") {
  const DiffPtr diff = diffOf(mlirLoop(false), mlirLoop(true));
  CHECK(rewriteLines(*diff) == Lines{"1 × while gained a carry (f32[]), and stablehlo.exponential with it"});
  CHECK(flagged(*diff) == Lines{"added %more", "added %total", "added %total", "added %zero", "changed %r type inputs",
                                "changed return inputs"});
  CHECK(diff->ignored(Aspect::kSlotOrder) == 0);
  CHECK(rewriteLines(*diffOf(mlirLoop(true), mlirLoop(false))) ==
        Lines{"1 × while lost a carry (f32[]), and stablehlo.exponential with it"});
}

TEST_CASE("a private function's arguments may trade places, but a public one's may not") {
  const auto program = [](const std::string& visibility, const std::string& parameters, const std::string& arguments) {
    return absl::Substitute(R"(func.func @main(%a: f32, %b: f32) -> f32 {
  %0 = call @less($2) : (f32, f32) -> f32
  return %0 : f32
}
func.func $0 @less($1) -> f32 {
  %0 = arith.subf %x, %y : f32
  return %0 : f32
})",
                            visibility, parameters, arguments);
  };
  const auto verdict = [&](const std::string& visibility) {
    return diffOf(program(visibility, "%x: f32, %y: f32", "%a, %b"), program(visibility, "%y: f32, %x: f32", "%b, %a"))
        ->verdict();
  };
  CHECK(verdict("private") == Verdict::kEquivalent);
  CHECK(verdict("public") == Verdict::kDifferent);
}

TEST_CASE("slots that only a long way round tells apart are still paired") {
  // A shift register. Every slot starts alike, and slot k lies at k * step.
  const auto shifter = [](int step) {
    constexpr int kSlots = 211;
    const std::string type = "(" + absl::StrJoin(Lines(kSlots, "f32[]"), ", ") + ")";
    std::string body = "body {\n p = " + type + " parameter(0)\n";
    Lines next;
    for (int i = 0; i < kSlots; ++i) {
      absl::SubstituteAndAppend(&body, "g$0 = f32[] get-tuple-element(p), index=$0\n s$0 = f32[] sine(g$0)\n", i);
      next.push_back("s" + std::to_string((i + step) % kSlots));
    }
    body += "ROOT next = " + type + " tuple(" + absl::StrJoin(next, ", ") + ")\n}\n";
    return hlo("x = f32[] parameter(0)\n start = " + type + " tuple(" + absl::StrJoin(Lines(kSlots, "x"), ", ") +
                   ")\n loop = " + type +
                   " while(start), body=body, condition=test\n ROOT out = f32[] get-tuple-element(loop), index=0",
               body + "test {\n q = " + type + " parameter(0)\n ROOT goes = pred[] constant(false)\n}");
  };
  CHECK(diffOf(shifter(1), shifter(37))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("an ordering with its operands swapped and its direction mirrored is noise") {
  const auto test = [](const std::string& comparison) {
    return hlo("a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT c = pred[] compare" + comparison);
  };
  const std::string less = test("(a, b), direction=LT");
  CHECK(diffOf(less, test("(b, a), direction=GT"))->ignored(Aspect::kOperandOrder) == 1);
  CHECK(diffOf(less, test("(b, a), direction=GT"))->verdict() == Verdict::kEquivalent);
  CHECK(flagged(*diffOf(less, test("(b, a), direction=GT"), keeping(Aspect::kOperandOrder))) ==
        Lines{"changed c attr inputs"});
  CHECK(flagged(*diffOf(less, test("(a, b), direction=GT"))) == Lines{"changed c attr"});
  CHECK(flagged(*diffOf(less, test("(b, a), direction=GE"))) == Lines{"changed c attr inputs"});
}

TEST_CASE("channels may be renumbered, as long as the same ops share one") {
  const auto exchange = [](int sent, int received, const std::string& more = "") {
    return hlo(absl::Substitute(R"(x = f32[] parameter(0)
  t = token[] after-all()
  s = (f32[], u32[], token[]) send(x, t), channel_id=$0$2
  ROOT r = (f32[], u32[], token[]) recv(t), channel_id=$1$2)",
                                sent, received, more));
  };
  CHECK(diffOf(exchange(1, 1), exchange(7, 7))->verdict() == Verdict::kEquivalent);
  CHECK(diffOf(exchange(1, 1), exchange(7, 7), keeping(Aspect::kNames))->verdict() == Verdict::kDifferent);
  CHECK(changesOf(*diffOf(exchange(1, 1), exchange(7, 1)), "r") ==
        Lines{"attr channel_id: 1 > 1 (elsewhere 1 became 7)"});
  CHECK(diffOf(exchange(1, 2), exchange(7, 7), ignoring(Aspect::kForm))->verdict() == Verdict::kDifferent);
  // The host knows its transfers by their numbers.
  const std::string host = ", is_host_transfer=true";
  CHECK(diffOf(exchange(1, 2, host), exchange(2, 1, host))->verdict() == Verdict::kDifferent);
}

TEST_CASE("among many like modules, renaming is noise and an edit is one change") {
  const auto file = [](const std::string& name, int edited) {
    std::string text;
    for (int i = 0; i < 200; ++i) {
      absl::SubstituteAndAppend(&text,
                                "HloModule m$0\nENTRY main {\n $1a = f32[] parameter(0)\n $1b = f32[] parameter(1)\n "
                                "ROOT $1c = f32[] $2($1a)\n}\n",
                                i, name, i == edited ? "abs" : "sine");
    }
    return text;
  };
  CHECK(diffOf(file("v", -1), file("w", -1))->verdict() == Verdict::kEquivalent);
  const DiffPtr edited = diffOf(file("v", -1), file("w", 7));
  CHECK(flagged(*edited) == Lines{"changed wc op"});
  CHECK(edited->graphChanges().empty());
}

TEST_CASE("TensorFlow's counters may shift, but not the names that its users fetch") {
  const auto graph = [](const std::string& first, const std::string& second) {
    return tfNode("x", "Placeholder") + tfNode("y", "Placeholder") + tfNode(first, "Sin", {"x"}) +
           tfNode(second, "Sin", {"y"}) + tfNode("out", "Sub", {first, second});
  };
  CHECK(diffOf(graph("Sin", "Sin_1"), graph("Sin_1", "Sin"))->verdict() == Verdict::kEquivalent);
  CHECK(diffOf(graph("query", "key"), graph("key", "query"))->verdict() == Verdict::kDifferent);
}

TEST_CASE("a new carry that shifts TensorFlow's counters is one change") {
  const auto loop = [](bool hasCarry) {
    const std::string slots = hasCarry ? "type: DT_INT32 type: DT_FLOAT" : "type: DT_INT32";
    const std::string count = hasCarry ? "add_1" : "add";
    const auto ifCarry = [&](const std::string& text) { return hasCarry ? text : ""; };
    const std::string inputs =
        "input_arg { name: 'i' type: DT_INT32 }" + ifCarry("input_arg { name: 'sum' type: DT_FLOAT }");
    const auto add = [](const std::string& name, const std::string& operand, const std::string& type) {
      return "node_def { name: '" + name + "' op: 'AddV2' input: ['" + operand + "', '" + operand +
             "'] attr { key: 'T' value { type: " + type + " } } }";
    };
    return "node { name: 'n' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } } }"
           "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"
           "node { name: 'while' op: 'While' input: 'n' " +
           ifCarry("input: 'x'") + " attr { key: 'T' value { list { " + slots +
           " } } }"
           " attr { key: 'body' value { func { name: 'body' } } } attr { key: 'cond' value { func { name: 'cond' } } } "
           "}"
           "library { function { signature { name: 'body' " +
           inputs + " output_arg { name: 'next' type: DT_INT32 }" +
           ifCarry("output_arg { name: 'total' type: DT_FLOAT }") + " }" + ifCarry(add("add", "sum", "DT_FLOAT")) +
           add(count, "i", "DT_INT32") + " ret { key: 'next' value: '" + count + ":z:0' }" +
           ifCarry("ret { key: 'total' value: 'add:z:0' }") +
           " }"
           " function { signature { name: 'cond' " +
           inputs + " output_arg { name: 'go' type: DT_INT32 } } ret { key: 'go' value: 'i' } } }";
  };
  const DiffPtr diff = diffOf(loop(false), loop(true));
  CHECK(partnerOf(*diff, "add") == "add_1");
  CHECK(rewriteLines(*diff) == Lines{"1 × While gained a carry (f32), and AddV2 with it"});
}

}  // namespace
}  // namespace opdiff::test

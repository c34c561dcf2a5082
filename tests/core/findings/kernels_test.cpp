#include <absl/strings/str_replace.h>

#include "tests/core/findings/findings_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

CostComparison comparisonOfTexts(const std::string& before, const std::string& after) {
  return compareCosts({programOfText(before), programOfText(after)}).value();
}

std::string withAllReduce(const std::string& schedule) {
  return absl::StrReplaceAll(
      "HloModule m, is_scheduled=true\n"
      "sum {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}\n"
      "ENTRY main {\n x = f32[32,32] parameter(0)\n g = f32[32,32] parameter(1)\n" +
          schedule + " ROOT y = f32[32,32] add(d, done)\n}\n",
      {{"START", " start = f32[32,32] all-reduce-start(g), replica_groups={{0,1}}, to_apply=sum\n"},
       {"WORK", " d = f32[32,32] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n"},
       {"DONE", " done = f32[32,32] all-reduce-done(start)\n"},
       {"WHOLE", " done = f32[32,32] all-reduce(g), replica_groups={{0,1}}, to_apply=sum\n"}});
}

TEST_CASE("a collective that no longer runs beside compute is news", "[findings]") {
  const std::string lost = "all-reduce no longer overlaps compute (4.0 KiB, hidden behind 1 kernel before)";
  const CostComparison exposed = comparisonOfTexts(withAllReduce("STARTWORKDONE"), withAllReduce("WORKSTARTDONE"));
  CHECK(causesOf(exposed, Metric::kCollectives) == Texts{"compiler: " + lost});
  CHECK(exposed.headline() == "m: " + lost);
  const Texts synchronous =
      causesOf(comparisonOfTexts(withAllReduce("STARTWORKDONE"), withAllReduce("WORKWHOLE")), Metric::kCollectives);
  CHECK(synchronous == Texts{"unattributed: " + lost});
  CHECK(
      causesOf(comparisonOfTexts(withAllReduce("WORKSTARTDONE"), withAllReduce("STARTWORKDONE")), Metric::kCollectives)
          .empty());
}

TEST_CASE("a fusion that was split is named", "[findings]") {
  const auto withLines = [](const std::string& text) {
    return absl::StrReplaceAll(text, {{"ONE", R"(metadata={op_name="f/sin" source_file="f.py" source_line=1})"},
                                      {"TWO", R"(metadata={op_name="f/neg" source_file="f.py" source_line=2})"}});
  };
  const std::string whole = withLines(
      "HloModule m, is_scheduled=true\nboth {\n p = f32[256] parameter(0)\n s = f32[256] sine(p), ONE\n"
      " ROOT n = f32[256] negate(s), TWO\n}\n"
      "ENTRY main {\n x = f32[256] parameter(0)\n ROOT f = f32[256] fusion(x), kind=kLoop, calls=both, TWO\n}\n");
  const std::string split = withLines(
      "HloModule m, is_scheduled=true\nfirst {\n p = f32[256] parameter(0)\n ROOT s = f32[256] sine(p), ONE\n}\n"
      "second {\n q = f32[256] parameter(0)\n ROOT n = f32[256] negate(q), TWO\n}\n"
      "ENTRY main {\n x = f32[256] parameter(0)\n e = f32[256] fusion(x), kind=kLoop, calls=first, ONE\n"
      " ROOT f = f32[256] fusion(e), kind=kLoop, calls=second, TWO\n}\n");
  const CostComparison comparison = comparisonOfTexts(whole, split);
  CHECK(comparison.find(Metric::kBytesAccessed)->delta() == 2048);
  CHECK(causesOf(comparison, Metric::kBytesAccessed) == Texts{"compiler: a fusion split in 2: the compiler changed"});
}

TEST_CASE("a donation that StableHLO loses is found without any memory", "[findings]") {
  const auto program = [](const std::string& second) {
    return R"(func.func public @main(%a: tensor<256xf32> {tf.aliasing_output = 0 : i32} loc("params"), %b: tensor<512xf32> )" +
           second +
           " loc(\"opt\")) -> (tensor<256xf32>, tensor<512xf32>) {\n return %a, %b : tensor<256xf32>, "
           "tensor<512xf32>\n}\n";
  };
  const CostComparison comparison = comparisonOfTexts(program("{jax.buffer_donor = true}"), program(""));
  CHECK(comparison.find(Metric::kMemory) == nullptr);
  CHECK(causesOf(comparison, Metric::kMemory) == Texts{"donation: donation lost: opt (2.0 KiB)"});
  CHECK(comparison.findings.front().delta == 2048);
  CHECK(comparisonOfTexts(program(""), program("{jax.buffer_donor = true}")).findings.front().delta == -2048);
}

TEST_CASE("of two loops at one site, the one that changed is named", "[findings]") {
  const auto program = [](const std::string& turns) {
    const auto loop = [](const std::string& name, const std::string& input, const std::string& count) {
      return name + " = f32[8] while(" + input +
             R"(), condition=test, body=turn, backend_config={"known_trip_count":{"n":")" + count + "\"}}\n";
    };
    return "HloModule m\nturn {\n p = f32[8] parameter(0)\n ROOT n = f32[8] negate(p)\n}\n"
           "test {\n q = f32[8] parameter(0)\n ROOT go = pred[] constant(true)\n}\nENTRY main {\n x = f32[8] "
           "parameter(0)\n" +
           loop("a", "x", turns) + loop("b", "a", "100") + "}\n";
  };
  CHECK(causesOf(comparisonOfTexts(program("4"), program("50")), Metric::kFlops) == Texts{"edit: loop of 4 → 50"});
}

TEST_CASE("an output's sharding is not put on the line that makes the output", "[findings]") {
  const auto program = [](const std::string& axes, const std::string& root) {
    const std::string start =
        "ENTRY main {\n x = f32[64] parameter(0)\n"
        R"( n = f32[64] negate(x), metadata={op_name="f/neg" source_file="f.py" source_line=1})"
        "\n ROOT r = ";
    CostedProgram result = programOfText("HloModule m, is_scheduled=true\n" + start + root + "\n}\n");
    result.written = readContents(
        "HloModule m\n" + start + R"(f32[64] custom-call(n), custom_call_target="xla.sdy.FuncResultSharding", )" +
        R"(frontend_attributes={xla.sdy.sharding="#sdy.sharding_per_value<[<@mesh, [{)" + axes +
        R"(}]>]>"}, metadata={op_name="f/neg" source_file="f.py" source_line=1})" + "\n}\n");
    return result;
  };
  const CostComparison comparison =
      compareCosts({program("?", "f32[64] copy(n)"),
                    program("", "f32[128] all-gather(n), replica_groups={{0,1}}, dimensions={0}")})
          .value();
  CHECK(causesOf(comparison, Metric::kCollectives) == Texts{"edit: an output resharded: 1 more all-gather a step"});
}

TEST_CASE("an estimate is never set against an exact figure", "[findings]") {
  const std::string text = withAllReduce("STARTWORKDONE");
  const CostComparison comparison =
      compareCosts({programOfText(text, {.memory = Memory{.total = 1 << 20}}), programOfText(text)}).value();
  CHECK_FALSE(comparison.find(Metric::kMemory)->isComparable);
  CHECK(comparison.findings.empty());
}

}  // namespace
}  // namespace opdiff::test

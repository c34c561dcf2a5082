#include "core/dump/runs/runs.h"

#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Each row's pass, "<" or ">" if one run alone has it, the size of the difference, and "!" where the runs part.
Texts compared(const ScratchFolder& before, const ScratchFolder& after) {
  const TimelinePair pair = pairRuns(dumpAt(before.path()), dumpAt(after.path()))->pairs.at(0);
  Texts rows;
  const auto outcome = compareRuns(pair, {}, [&](const RowComparison& row) {
    const Sided<bool> has = pair.rows[row.row].has;
    const std::string size = row.stat ? std::to_string(row.stat->size()) : row.error.ok() ? "-" : "?";
    rows.push_back(pair.stepOf(row.row).pass + (has[kAfter] ? "" : "<") + (has[kBefore] ? "" : ">") + " " + size);
  });
  REQUIRE(outcome.ok());
  if (outcome->divergence) rows[outcome->divergence->row] += outcome->divergence->inInputs ? " inputs!" : "!";
  for (const PassingDifference& each : outcome->passing)
    rows[each.from.row] += " until " + pair.stepOf(each.agreedRow).pass;
  return rows;
}

Texts compared(const NamedTexts& before, const NamedTexts& after) {
  const Sided<ScratchFolder> folders;
  writePasses(folders[kBefore], "module_0001.f", before);
  writePasses(folders[kAfter], "module_0005.f", after);
  return compared(folders[kBefore], folders[kAfter]);
}

// Of two finished runs, whose first steps are given.
Texts comparedToEnd(const Sided<std::string>& firsts, const std::string& last) {
  const Sided<ScratchFolder> folders;
  for (const Side side : kSides) {
    folders[side].write("module_0001.f.before_optimizations.txt", firsts[side]);
    folders[side].write("module_0001.f.cpu_after_optimizations.txt", last);
  }
  return compared(folders[kBefore], folders[kAfter]);
}

TEST_CASE("two runs part at the first step that really differs") {
  const std::string one = hloChain({"abs"});
  const std::string two = hloChain({"negate", "abs"});
  CHECK(compared({{"a", one}, {"b", two}}, {{"a", one}, {"b", two}}) == Texts{"a 0", "b 0"});
  CHECK(compared({{"a", one}, {"b", one}, {"c", one}}, {{"a", one}, {"b", two}, {"c", two}}) ==
        Texts{"a 0", "b 2!", "c 2"});
  CHECK(compared({{"a", one}, {"b", one}}, {{"a", two}, {"b", one}}) == Texts{"a 2 inputs!", "b 0"});
  CHECK(compared({{"a", one}, {"b", "HloModule"}}, {{"a", one}, {"b", one}}) == Texts{"a 0", "b ?"});
}

TEST_CASE("two runs part where the lasting difference begins") {
  const std::string one = hloChain({"abs"});
  const std::string two = hloChain({"negate", "abs"});
  CHECK(compared({{"a", one}, {"b", one}, {"c", one}, {"d", one}}, {{"a", two}, {"b", one}, {"c", two}, {"d", two}}) ==
        Texts{"a 2 until b", "b 0", "c 2!", "d 2"});
  CHECK(compared({{"a", one}, {"b", one}}, {{"a", two}, {"b", two}}) == Texts{"a 2 inputs!", "b 2"});
  CHECK(comparedToEnd({one, two}, one) ==
        Texts{"before_optimizations 2 until after_optimizations", "after_optimizations 0"});
}

TEST_CASE("a difference has not passed if the last step could hide it, or it is one of the interface") {
  const auto constant = [](const std::string& value) {
    return "HloModule m\nENTRY main {\n ROOT c = f32[2] constant(" + value + ")\n}\n";
  };
  const Texts stands{"before_optimizations 1 inputs!", "after_optimizations 0"};
  CHECK(comparedToEnd({constant("{1, 2}"), constant("{1, 3}")}, constant("{...}")) == stands);
  CHECK(compared({{"a", constant("{1, 2}")}, {"b", constant("{...}")}, {"c", constant("{1, 2}")}},
                 {{"a", constant("{1, 3}")}, {"b", constant("{...}")}, {"c", constant("{1, 3}")}}) ==
        Texts{"a 1 inputs!", "b 0", "c 1"});
  const auto argument = [](const std::string& name) {
    return "HloModule m\nENTRY main {\n ROOT p = f32[] parameter(0), metadata={op_name=\"" + name + "\"}\n}\n";
  };
  CHECK(comparedToEnd({argument("x"), argument("y")}, hloChain({"abs"})) == stands);
}

TEST_CASE("a pass that one run lacks is to blame only if its change lasts") {
  const std::string one = hloChain({"abs"});
  const std::string two = hloChain({"negate", "abs"});
  CHECK(compared({{"a", one}, {"c", one}}, {{"a", one}, {"b", two}, {"c", two}}) == Texts{"a 0", "b> 2!", "c 2"});
  CHECK(compared({{"a", one}, {"b", two}, {"c", one}}, {{"a", one}, {"c", one}}) == Texts{"a 0", "b< 2", "c 0"});
  CHECK(compared({{"a", one}, {"b", one}, {"z", one}}, {{"a", one}, {"b", one}, {"a", one}, {"b", one}, {"z", one}}) ==
        Texts{"a 0", "b 0", "a> 0", "b> 0", "z 0"});
}

TEST_CASE("no pass is blamed against a run that dumped none") {
  const Sided<ScratchFolder> folders;
  for (const ScratchFolder& folder : folders) folder.write("module_0001.f.before_optimizations.txt", hloChain({"abs"}));
  folders[kBefore].write("module_0001.f.cpu_after_optimizations.txt", hloChain({"abs"}));
  folders[kAfter].write("module_0001.f.sm_8.0_gpu_after_optimizations.txt", hloChain({"negate", "abs"}));
  folders[kAfter].write("module_0001.f/module.mlir", "func.func @main() {\n  return\n}\n");
  writePasses(folders[kAfter], "module_0001.f", {{"b", hloChain({"negate", "abs"})}});
  CHECK(compared(folders[kBefore], folders[kAfter]) ==
        Texts{"input> -", "before_optimizations 0", "b> 2", "after_optimizations 2!"});
}

TEST_CASE("modules pair by name and content, not by id") {
  const Sided<ScratchFolder> folders;
  const auto write = [&](Side side, const std::string& module, const Texts& ops) {
    folders[side].write(module + ".before_optimizations.txt", hloChain(ops));
  };
  write(kBefore, "module_0001.f", {"sine", "ceil", "tanh"});
  write(kBefore, "module_0002.f", {"abs", "log", "sqrt"});
  write(kBefore, "module_0003.old", {"floor"});
  write(kBefore, "module_0004.gone", {"abs"});
  write(kAfter, "module_0001.f", {"abs", "log", "exponential"});
  write(kAfter, "module_0002.f", {"sine", "ceil"});
  write(kAfter, "module_0003.fresh", {"log"});
  write(kAfter, "module_0004.renamed", {"floor"});
  const RunPairing pairing = *pairRuns(dumpAt(folders[kBefore].path()), dumpAt(folders[kAfter].path()));
  Texts pairs;
  for (const TimelinePair& pair : pairing.pairs) pairs.push_back(pair.timelines[0].id + " " + pair.timelines[1].id);
  CHECK(pairs ==
        Texts{"module_0001.f module_0002.f", "module_0002.f module_0001.f", "module_0003.old module_0004.renamed"});
  CHECK(namesOf(pairing.unpaired[kBefore]) == Texts{"gone"});
  CHECK(namesOf(pairing.unpaired[kAfter]) == Texts{"fresh"});
}

}  // namespace
}  // namespace opdiff::test

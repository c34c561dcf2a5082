#include <algorithm>
#include <iterator>

#include "tests/core/read/hlo/hlo_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// A module of one instruction with these fields, as a text proto.
std::string textProto(const std::string& fields) {
  return "name: 'm' entry_computation_id: 1 computations { name: 'e' id: 1 root_id: 5\n"
         "instructions { name: 'x' id: 5 shape { element_type: F32 } " +
         fields + " } }";
}

std::string lengthDelimited(int number, const std::string& body) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(body.size())} + body;
}

// The same in binary. `fields` must be short.
std::string binaryProto(const std::string& fields) {
  const std::string instruction =
      lengthDelimited(1, "x") + lengthDelimited(2, "blur") + lengthDelimited(3, "\x10\x0b") + fields;
  return lengthDelimited(1, "m") + lengthDelimited(3, lengthDelimited(1, "e") + lengthDelimited(2, instruction));
}

std::string valueOf(const Graph& graph, std::string_view key) {
  const auto found = std::ranges::find_if(graph.attributes, [&](const Attribute& a) { return a.key == key; });
  if (found == graph.attributes.end()) return "absent";
  return found->isKnown() ? found->value.str() : "unknown";
}

TEST_CASE("an HLO proto equals its text, metadata and schedule included") {
  struct Twins {
    std::string_view text, proto, format;
  };
  const Twins twins = GENERATE(Twins{"attributes.hlo", "attributes.module.pb", "hlo-module-proto"},
                               Twins{"constants.before.shapes.hlo", "constants.before.hlo.pb", "hlo-proto"},
                               Twins{"while_swap.after.txt", "while_swap.after.hlo.pb", "hlo-proto"},
                               Twins{"cond_switch.after.txt", "cond_switch.snapshot.pb", "hlo-snapshot"},
                               Twins{"collectives.before.txt", "collectives.before.pbtxt", "hlo-proto-text"});
  const Hlo text = Hlo::file(twins.text);
  const Hlo proto = Hlo::file(twins.proto);
  CHECK(proto.module().format() == twins.format);
  CHECK(proto.warnings().empty());
  Lines onOneSide;
  std::ranges::set_symmetric_difference(text.contents(), proto.contents(), std::back_inserter(onOneSide));
  CAPTURE(onOneSide);
  CHECK(onOneSide.empty());
  for (const Attribute& attribute : text.entry().attributes) {
    const std::string inProto = valueOf(proto.entry(), attribute.key.view());
    if (attribute.isKnown() && inProto != "unknown") CHECK(inProto == attribute.value.view());
  }
}

TEST_CASE("an unoptimised snapshot is read without the arguments that follow it") {
  const std::string message = lengthDelimited(1, binaryProto("")) + lengthDelimited(2, "") + "\x18\x01";
  const Hlo snapshot(static_cast<char>(message.size()) + message + "\xff\xff\x80\x3f");
  CHECK(snapshot.warnings().empty());
  CHECK(snapshot.contents() == Hlo(binaryProto("")).contents());
}

TEST_CASE("a constant in an HLO proto is read in its layout's order") {
  const Hlo hlo = Hlo::file("attributes.module.pb");
  CHECK(hlo.attributes("columns") == Lines{"literal={1, 2, 3, 4, 5, 6}"});
  CHECK(hlo.attributes("halves") == Lines{"literal={0.1, -65504, inf, nan}"});
}

TEST_CASE("a setting that an HLO encoding cannot hold is unknown") {
  const Hlo text = Hlo::file("rare_syntax.before.txt");
  const Hlo proto = Hlo::file("rare_syntax.before.module.pb");
  CHECK(valueOf(text.entry(), "num_partitions") == "4");
  CHECK(valueOf(text.entry(), "replica_count") == "absent");
  CHECK(valueOf(text.entry(), "device_assignment") == "unknown");
  CHECK(valueOf(proto.entry(), "num_partitions") == "unknown");
}

TEST_CASE("a field of an HLO proto without a rule keeps its name") {
  CHECK(Hlo(textProto("opcode: 'scan' num_carries: 2 is_reverse: true")).attributes("x") ==
        Lines{"is_reverse=true", "num_carries=2"});
  CHECK(Hlo(textProto("opcode: 'parameter'")).attributes("x") == Lines{"parameter_number=0"});
}

TEST_CASE("HLO protos that differ only in an unknown field differ") {
  const auto inBinary = [](const std::string& fields) { return Hlo(binaryProto(fields)).attributes("x"); };
  CHECK(inBinary("").empty());
  CHECK(inBinary("\xc0\x0c\x01") != inBinary("\xc0\x0c\x02"));
  CHECK(inBinary(lengthDelimited(15, "\x48\x01")) != inBinary(lengthDelimited(15, "\x48\x02")));

  const std::string before = GENERATE(" ", "\n");
  const Hlo one(textProto("opcode: 'blur'" + before + "novel { level: 1 }"));
  const Hlo two(textProto("opcode: 'blur'" + before + "novel { level: 2 }"));
  CHECK(valueOf(one.entry(), "unknown_fields") != valueOf(two.entry(), "unknown_fields"));
  CHECK(one.warnings().at(0).ends_with("the field 'novel' is unknown; it is compared, but not shown"));
}

TEST_CASE("a custom call's operand layouts count only if it is constrained to them") {
  const std::string call = "opcode: 'custom-call' operand_shapes_with_layout { element_type: F32 } ";
  CHECK(readContents(textProto(call + "constrain_layout: true"))->findAttribute(0, "operand_layout_constraints") !=
        nullptr);
  CHECK(readContents(textProto(call))->findAttribute(0, "operand_layout_constraints") == nullptr);
}

TEST_CASE("a schedule that does not fit its computation is a lost part") {
  const auto lostParts = [](const std::string& sequence) {
    return readContents(textProto("opcode: 'iota'") + "schedule { sequences { " + sequence + " } }")
        ->lostParts()
        .size();
  };
  CHECK(lostParts("key: 1 value { instruction_ids: 5 }") == 0);
  CHECK(lostParts("key: 1 value { instruction_ids: 4 }") == 1);
  CHECK(lostParts("key: 2 value { instruction_ids: 5 }") == 1);
}

TEST_CASE("a dangling id in an HLO proto opens with a warning") {
  const Hlo hlo(textProto("opcode: 'call' operand_ids: 9 called_computation_ids: 4"));
  CHECK(hlo.inputs("x") == Lines{"#9"});
  CHECK(hlo.warnings() == Lines{"'x' uses instruction 9, which its computation does not have",
                                "'x' calls computation 4, which the module does not have"});
}

TEST_CASE("a truncated HLO proto is an error") {
  const std::string bytes = contentsOf(sourcePath("tests/data/hlo/while_swap.after.hlo.pb"));
  CHECK(hloError(bytes.substr(0, bytes.size() / 2)).starts_with("m: byte 0: the file is cut short"));
  CHECK(hloError("name: 'm' entry_computation_name: 'e' computations { name: 'f' id: 2 }") ==
        "m: the module has no entry computation; the file may be truncated");
}

}  // namespace
}  // namespace opdiff::test

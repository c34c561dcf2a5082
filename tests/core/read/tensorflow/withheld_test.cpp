// What a GraphDef or an event file can withhold. Each makes even the comparison of a file with itself inconclusive.
#include <cstdint>
#include <string>

#include "core/diff/withheld.h"
#include "core/read/tensorflow/record_checksum.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// "1 constant"
Lines withheldBy(const std::string& file) {
  const DiffPtr diff = diffOf(file, file);
  Lines lines;
  for (const Withheld& each : diff->withheld()) lines.push_back(std::to_string(each.count) + ' ' + each.gap.what);
  CHECK(diff->verdict() == (lines.empty() ? Verdict::kIdentical : Verdict::kInconclusive));
  return lines;
}

std::string constant(const std::string& type, int size, const std::string& content) {
  return tfNode("w", "Const", {},
                "attr { key: 'value' value { tensor { dtype: " + type + " tensor_shape { dim { size: " +
                    std::to_string(size) + " } } tensor_content: '" + content + "' } } }");
}

// For bodies under 128 bytes.
std::string field(int number, const std::string& body) {
  return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(body.size())} + body;
}

template <typename Number>
std::string bytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

std::string summaryRecord(const std::string& plugin, const std::string& content) {
  const std::string metadata = plugin.empty() ? "" : field(9, field(1, field(1, plugin)));
  const std::string event = field(5, field(1, field(1, "tag") + field(8, field(8, content)) + metadata));
  const std::string length = bytesOf<std::uint64_t>(event.size());
  return length + bytesOf(tf::recordChecksum(length)) + event + bytesOf(tf::recordChecksum(event));
}

TEST_CASE("a constant without its values is withheld") {
  CHECK(withheldBy(constant("DT_FLOAT", 100, "<stripped 400 bytes>")) == Lines{"1 constant"});
  CHECK(withheldBy(constant("DT_FLOAT", 5, "<stripped 400 bytes>")) == Lines{"1 constant"});
  CHECK(withheldBy(constant("DT_FLOAT", 2, "abcd")) == Lines{"1 constant"});
  CHECK(withheldBy(constant("DT_STRING", 2, "...")) == Lines{"1 constant"});
  CHECK(withheldBy(tfNode("w", "Const")) == Lines{"1 constant"});
  CHECK(withheldBy(constant("DT_FLOAT", 1, "abcd")).empty());

  const std::string stripped = constant("DT_FLOAT", 2, "...");
  CHECK(diffOf(stripped, constant("DT_FLOAT", 2, "abcdefgh"))->verdict() == Verdict::kInconclusive);
  CHECK(diffOf(stripped, constant("DT_FLOAT", 3, "..."))->verdict() == Verdict::kDifferent);
  CHECK(diffOf(stripped, stripped, ignoring(Aspect::kConstants))->verdict() != Verdict::kInconclusive);
}

TEST_CASE("what TensorBoard removed as too large is withheld") {
  const auto without = [](const std::string& op, const std::string& key) {
    return tfNode("w", op, {}, "attr { key: '_too_large_attrs' value { list { s: '" + key + "' } } }");
  };
  CHECK(withheldBy(without("Const", "value")) == Lines{"1 attribute"});
  CHECK(withheldBy(without("Bucketize", "boundaries")) == Lines{"1 attribute"});
  CHECK(withheldBy(without("IdentityN", "_output_shapes")).empty());
  CHECK(diffOf(without("Const", "value"), constant("DT_FLOAT", 1, "abcd"))->verdict() == Verdict::kInconclusive);
}

TEST_CASE("a function or a node that the file lacks is withheld") {
  const auto calling = [](const std::string& name) {
    return tfNode("c", "PartitionedCall", {}, "attr { key: 'f' value { func { name: '" + name + "' } } }");
  };
  CHECK(withheldBy(calling("step_12")) == Lines{"1 function"});
  CHECK(withheldBy(calling("MatMul")).empty());
  CHECK(withheldBy(tfNode("c", "__inference_step_12")) == Lines{"1 function"});
  CHECK(diffOf(calling("step_12"), calling("step_40"))->verdict() == Verdict::kInconclusive);
  CHECK(diffOf(calling("step_12"), calling("loss_12"))->verdict() == Verdict::kDifferent);
  CHECK(withheldBy(tfNode("y", "Neg", {"weights"})) == Lines{"1 node"});
}

TEST_CASE("an unknown field is a lost part in every encoding") {
  const std::string node = field(1, "n") + field(2, "NoOp");
  const std::string file = GENERATE_COPY(as<std::string>(), "node { name: 'n' op: 'NoOp' novel: 1 }",
                                         R"({"node": [{"name": "n", "op": "NoOp", "novel": 1}]})",
                                         R"({"node": [{"name": "n", "op": "NoOp"}], "novel": 1})",
                                         field(1, node + field(5, field(1, "k") + field(2, field(15, "novel")))),
                                         field(1, node + field(5, field(1, "k") + field(2, field(3, "no integer")))));
  CHECK(withheldBy(file) == Lines{"1 unknown field"});
}

TEST_CASE("the damaged and the unread events of a log are lost parts") {
  const std::string log = dataBytes("tf/containers/events.xz");
  std::string damaged = summaryRecord("scalars", "1");
  CHECK(withheldBy(log + damaged).empty());
  CHECK(withheldBy(log + damaged.substr(0, 20)) == Lines{"1 event"});
  damaged[15] ^= 1;
  CHECK(withheldBy(log + damaged) == Lines{"1 event"});
  CHECK(withheldBy(log + summaryRecord("graph_keras_model", "{}")) == Lines{"1 Keras model"});
}

TEST_CASE("a summary holds a graph if an earlier one with its tag says so") {
  const auto log = [](const std::string& op) {
    const auto graph = [](const std::string& only) { return field(1, field(1, "n") + field(2, only)); };
    return dataBytes("tf/containers/events.xz") + summaryRecord("graphs", graph("NoOp")) + summaryRecord("", graph(op));
  };
  CHECK(flagged(*diffOf(log("Sin"), log("Cos"))) == Lines{"changed n op"});
}

}  // namespace
}  // namespace opdiff::test

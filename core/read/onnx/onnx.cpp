#include "core/read/onnx/onnx.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>
#include <google/protobuf/arena.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/status.h"
#include "core/read/onnx/draft.h"
#include "core/read/onnx/model_converter.h"
#include "core/read/onnx/quantised_ops.h"
#include "core/read/proto_bulk.h"
#include "core/read/proto_json.h"
#include "core/read/proto_scanner.h"
#include "core/read/unknown_field.h"
#include "core/read/work/rules.h"

namespace opdiff::onnx {
namespace {

namespace pb = google::protobuf;

constexpr Family kFamily{"ONNX", NameTrust::kStable, &work::kOnnxRules, &kQuantisationRules};

Gap unknownField() {
  return {"unknown field",
          "the file is damaged or from an ONNX that is newer than this opdiff; write it again, or update opdiff"};
}

// A model's many small messages are made and freed at once.
class ModelArena {
 public:
  ModelProto& model() { return *model_; }

 private:
  static pb::ArenaOptions inLargeBlocks() {
    pb::ArenaOptions options;
    options.max_block_size = 1 << 20;
    return options;
  }

  pb::Arena arena_{inLargeBlocks()};
  ModelProto* model_ = ModelProto::default_instance().New(&arena_);
};

bool leadsToWeights(const pb::FieldDescriptor& field) {
  if (field.message_type() != nullptr) return field.name() != "training_info";
  return field.name() == "raw_data" || field.name() == "float_data" || field.name() == "double_data";
}

bool startsAsGraph(std::string_view bytes) {
  const std::optional<WireField> first = WireScanner(bytes).next();
  return !first || (first->type == WireType::kBytes &&
                    GraphProto::descriptor()->FindFieldByNumber(static_cast<int>(first->number)) != nullptr);
}

bool isKeyOfModel(std::string_view key) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"ir_version", "irVersion", "producer_name", "producerName", "opset_import", "opsetImport"});
  return std::ranges::count(kKeys, key) > 0;
}

// Each message of a list goes with the text of its field, unless the text has them all in one pair of brackets.
template <typename Message, typename Visit>
void forEachInText(const pb::RepeatedPtrField<Message>& messages, std::span<const std::string_view> owner,
                   std::string_view name, const Visit& visit) {
  const std::vector<std::string_view> bodies = textFieldBodies(owner, name);
  if (std::ssize(bodies) != messages.size()) return;
  for (int i = 0; i < messages.size(); ++i) visit(messages[i], std::span(bodies).subspan(i, 1));
}

// Recurses as deep as the subgraphs nest, which the parser has bounded.
void findNodeLines(const Nodes& nodes, std::span<const std::string_view> owner, LineCounter& lines, Draft& draft) {
  forEachInText(nodes, owner, "node", [&](const NodeProto& node, std::span<const std::string_view> text) {
    draft.nodeLines[&node] = lines.lineAt(draft.source.offsetOf(text.front()));
    if (std::ranges::none_of(node.attribute(), &AttributeProto::has_g)) return;
    forEachInText(node.attribute(), text, "attribute", [&](const AttributeProto& attribute, auto body) {
      findNodeLines(attribute.g().node(), textFieldBodies(body, "g"), lines, draft);
    });
  });
}

}  // namespace

// A model has no magic number. Its graph may be cut short, so that a truncated file gets this reader's error.
bool looksLikeBinary(std::string_view bytes) {
  bool hasVersion = false;
  bool hasGraph = false;
  WireScanner scanner(bytes);
  while (const std::optional<WireField> field = scanner.next()) {
    const bool isNumber =
        field->number == ModelProto::kIrVersionFieldNumber || field->number == ModelProto::kModelVersionFieldNumber;
    if (field->type != (isNumber ? WireType::kVarint : WireType::kBytes)) return false;
    hasVersion = hasVersion || field->number == ModelProto::kIrVersionFieldNumber ||
                 (hasGraph && field->number == ModelProto::kOpsetImportFieldNumber);
    hasGraph = hasGraph || (field->number == ModelProto::kGraphFieldNumber && startsAsGraph(field->body));
    if (hasVersion && hasGraph) return true;
  }
  return false;
}

bool looksLikeText(std::string_view bytes) {
  if (looksLikeTextualSyntax(bytes)) return false;
  TextScanner scanner(bytes);
  std::optional<TextField> field = scanner.next();
  if (field && field->name == "graph") field = scanner.next();
  return field && isKeyOfModel(field->name);
}

bool looksLikeTextualSyntax(std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 1024;
  return bytes.substr(0, kHeaderBytes).find("opset_import: [\"") != std::string_view::npos;
}

bool looksLikeJson(std::string_view bytes) {
  const auto mentions = [bytes](std::string_view word) { return bytes.find(word) != std::string_view::npos; };
  const std::string_view key = firstJsonKey(bytes);
  // With its keys sorted, it starts with one that many files have.
  return isKeyOfModel(key) ||
         (!key.empty() && mentions("\"graph\"") && (mentions("\"ir_version\"") || mentions("\"irVersion\"")));
}

absl::StatusOr<Module> readBinary(const Source& source) {
  ModelArena arena;
  OPDIFF_RETURN_IF_ERROR(parseAroundBulk(source, source.bytes, arena.model(), leadsToWeights));
  Draft draft(source, {kFamily, "onnx"});
  reportUnknownField(source, source.bytes, *ModelProto::descriptor(), unknownField(), draft.builder);
  return convertModel(arena.model(), draft);
}

absl::StatusOr<Module> readText(const Source& source) {
  ModelArena arena;
  const ModelProto& model = arena.model();
  std::vector<SkippedField> skipped;
  OPDIFF_RETURN_IF_ERROR(parseTextProto(source, source.bytes, arena.model(), &skipped));
  Draft draft(source, {kFamily, "onnx-text"});
  absl::flat_hash_set<std::string> reported;
  for (const SkippedField& field : skipped) {
    if (!reported.insert(field.name).second) continue;
    draft.builder.warn(absl::StrFormat("line %d: the unknown field '%s' is skipped and not compared",
                                       field.lineInPart + 1, field.name));
    draft.builder.addLostPart(unknownField());
  }
  LineCounter lines(source);
  const std::span<const std::string_view> whole(&source.bytes, 1);
  findNodeLines(model.graph().node(), textFieldBodies(whole, "graph"), lines, draft);
  forEachInText(model.functions(), whole, "functions",
                [&](const FunctionProto& function, auto text) { findNodeLines(function.node(), text, lines, draft); });
  return convertModel(model, draft);
}

absl::StatusOr<Module> readJson(const Source& source) {
  ModelArena arena;
  OPDIFF_ASSIGN_OR_RETURN(JsonFacts facts, parseJsonProto(source, arena.model(), {.node = NodeProto::descriptor()}));
  Draft draft(source, {kFamily, "onnx-json"});
  for (const std::string& warning : facts.warnings) draft.builder.warn(warning);
  if (facts.hasUnknownField) draft.builder.addLostPart(unknownField());
  draft.nodeLines = std::move(facts.nodeLines);
  return convertModel(arena.model(), draft);
}

}  // namespace opdiff::onnx

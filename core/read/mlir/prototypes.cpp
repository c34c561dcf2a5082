#include "core/read/mlir/prototypes.h"

#include <absl/strings/numbers.h>

#include <string>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/read/hlo/backend_config.h"
#include "core/read/hlo/opcodes.h"
#include "core/read/mlir/callbacks.h"
#include "core/read/mlir/scanner.h"
#include "core/read/tensorflow/call_config.h"
#include "core/read/tensorflow/op_traits.h"

namespace opdiff::mlir {
namespace {

// How far into lists and dictionaries a function's name is looked for.
constexpr int kDeepestReference = 2;
// Where no two ops are alike, remembering them all would double the memory.
constexpr std::size_t kMostKnown = 4096;

Attribute attributeOf(ModuleBuilder& builder, Symbol key, std::string_view text, const Attr& value, Facet facet) {
  const Attribute attribute{.key = key,
                            .value = builder.intern(text),
                            .facet = facet,
                            .gap = value.known                   ? GapId::kGiven
                                   : value.lack == Lack::kUnheld ? GapId::kOmitted
                                                                 : builder.gap(gapOf(value.lack)),
                            .tensor = builder.addTensor(value.elements)};
  // A known one needs its parts too, since the other file may withhold some.
  if (!value.fields.empty() && value.lack != Lack::kUnheld) {
    if (auto& parts = builder.parts(attribute); parts.empty()) value.listParts(text != value.text, parts);
  }
  return attribute;
}

class PrototypeWriter {
 public:
  PrototypeWriter(ModuleBuilder& builder, const Functions& functions, JsonConfigs& configs, const Operation& operation)
      : builder_(builder), functions_(functions), configs_(configs), operation_(operation), op_(*operation.name) {}

  Prototype write(const Type* type) && {
    node_ = {.op = builder_.intern(op_.full),
             .identity = type != nullptr ? type->shape : Symbol(),
             .opClass = op_.traits.opClass,
             .law = op_.traits.law,
             .purity = op_.traits.purity,
             .commutative = op_.traits.commutative,
             .ownsBuffer = op_.traits.ownsBuffer,
             .needsDetail = op_.traits.needsDetail,
             .isTerminator = op_.traits.opClass == OpClass::kTuple && operation_.results.empty()};
    attributes_.reserve(operation_.attributes.size());
    for (const Field& field : operation_.attributes) addField(field);
    // The model cannot tell a node without results from one whose results are unknown.
    if (operation_.results.empty() && !op_.isTerminator) {
      attributes_.push_back(builder_.attribute("results", "none"));
      if (op_.traits.opClass == OpClass::kCall) attributes_.back().goesWithCall = true;
      if (op_.traits.opClass != OpClass::kCall) node_.purity = Purity::kWrites;
    }
    describe();
    bind();
    node_.effect = effect();
    // A token may take the place of its effect.
    if (node_.effect == Effect::kWrites) node_.purity = Purity::kWrites;
    return {node_, std::move(attributes_), std::move(callees_)};
  }

 private:
  void addField(const Field& field) {
    const auto& [key, value] = field;
    if (value->mentionsSymbol) {
      addReferences(std::string(key), *value, 0);
    } else if (const OwnAttribute* rule = findOwnAttribute(op_, key)) {
      addOwn(field, *rule);
    } else if (key == "value" && op_.traits.opClass == OpClass::kConstant) {
      addTensor(field);
    } else if (key == "device" && value->kind == Attr::Kind::kString) {
      node_.device = builder_.intern(value->contents);
    } else if (key == "config_proto" && value->kind == Attr::Kind::kString &&
               op_.mnemonic().ends_with("PartitionedCall")) {
      const Symbol settings = builder_.intern(tf::callConfigText(value->contents));
      attributes_.push_back(
          {.key = builder_.intern(key), .value = settings, .isJson = true, .isDefault = settings == "{}"});
    } else if (key == "_gradient_op_type") {
      attributes_.push_back(plainAttribute(builder_, "", {tf::keyFor(key, value->text), value}));
      // Each trace registers it under another number.
      if (tf::isCustomGradient(value->text)) attributes_.back().value = builder_.intern("\"CustomGradient\"");
    } else if (op_.dialect() != "cf" || key != "operandSegmentSizes") {  // its pretty form has none
      attributes_.push_back(plainAttribute(builder_, "", field));
    }
  }

  void addOwn(const Field& field, const OwnAttribute& rule) {
    const auto& [key, value] = field;
    if (rule.form == OwnAttribute::Form::kRecord && value->kind == Attr::Kind::kStruct) {
      for (const Field& member : value->fields) {
        const std::string_view channelKey = member.key == "handle" ? "channel_id"
                                            : member.key == "type" ? "channel_type"
                                                                   : member.key;
        addField({key == "channel_handle" ? channelKey : member.key, member.value});
      }
      return;
    }
    std::string_view text = value->plain();
    std::string word;
    if (std::int64_t number = 0; !rule.enumerators.empty() && absl::SimpleAtoi(toAbsl(text), &number)) {
      text = word = enumerator(rule.enumerators, number);
    }
    if ((value->known && rule.isDefault(text)) || (key == "backend_config" && value->text == "{}")) return;
    Attribute own = attributeOf(builder_, builder_.intern(key), text, *value, facetOf(key));
    if (key == "index" && op_.traits.opClass == OpClass::kElement &&
        absl::SimpleAtoi(toAbsl(value->plain()), &node_.position)) {
      own.facet = Facet::kPosition;
    }
    if (key == "backend_config" && value->kind == Attr::Kind::kString) {
      const Symbol json = jsonOf(*value);
      own.isJson = !json.empty();
      if (own.isJson) own.value = json;
    }
    attributes_.push_back(own);
  }

  Symbol jsonOf(const Attr& config) {
    const auto [known, isNew] = configs_.try_emplace(&config);
    if (const std::optional<hlo::JsonConfig> json = isNew ? hlo::parseJsonConfig(config.contents) : std::nullopt) {
      known->second = builder_.intern(json->sortedText);
    }
    return known->second;
  }

  void addReferences(const std::string& key, const Attr& value, int depth) {
    if (value.kind == Attr::Kind::kSymbol) {
      if (const auto found = functions_.find(std::string_view(value.contents)); found != functions_.end()) {
        return callees_.push_back({builder_.intern(key), found->second});
      }
    }
    if (!value.mentionsSymbol || value.fields.empty() || depth == kDeepestReference) {
      return attributes_.push_back(plainAttribute(builder_, "", {key, &value}));
    }
    for (std::size_t i = 0; i < value.fields.size(); ++i) {
      const Field& field = value.fields[i];
      const std::string path = value.kind == Attr::Kind::kList ? " " + std::to_string(i) : "." + std::string(field.key);
      addReferences(key + path, *field.value, depth + 1);
    }
  }

  // The node's type says the shape, so that a constant that only changes shape differs once.
  void addTensor(const Field& field) {
    std::string_view text = field.value->text;
    if (const IrType* type = field.value->type;
        type != nullptr && node_.identity == type->text && text.ends_with(type->text)) {
      text = text.substr(0, text.size() - type->text.size() - std::string_view(" : ").size());
    }
    attributes_.push_back(attributeOf(builder_, builder_.intern(field.key), text, *field.value, Facet::kConstant));
  }

  // As far as its operands do not matter.
  Effect effect() const {
    if (op_.traits.effect) return *op_.traits.effect;
    if (op_.traits.opClass == OpClass::kCall) return callees_.empty() ? Effect::kWrites : Effect::kPure;
    if (const Attr* flag = operation_.find("has_side_effect"); flag != nullptr && flag->text != "false") {
      return Effect::kWrites;
    }
    // An op without results is there for what it does.
    return operation_.results.empty() ? Effect::kWrites : Effect::kPure;
  }

  void describe() {
    if (const std::string_view callback = callbackOf(operation_); !callback.empty()) {
      node_.external = External::kCallback;
      node_.detail = builder_.intern(callback);
      return;
    }
    const std::string_view key = op_.traits.detailKey;
    const Attr* detail = key.empty() ? nullptr : operation_.find(key);
    if (detail == nullptr) return;
    node_.detail = builder_.intern(detail->contents.empty() ? detail->plain() : detail->contents);
    if (key != "comparison_direction") return;
    node_.commutative = node_.detail == "EQ" || node_.detail == "NE";
    node_.law = hlo::lawOfComparison(node_.detail.view());
  }

  void bind() {
    static constexpr auto kSpellings =
        std::to_array<std::string_view>({"broadcast_dimensions", "comparison_direction", "limit_indices", "permutation",
                                         "slice_sizes", "start_indices", "strides"});
    if (op_.traits.opClass == OpClass::kCall && callees_.size() == 1) callees_.front().binding = Binding::kCall;
    // A composite's name stands for an op of its own, and Shardy lists shardings by slot.
    node_.hasFixedNumbers = op_.dialect() == "sdy" || (op_.traits.opClass == OpClass::kCall && op_.dialect() != "func");
    const bool hasSlots = !callees_.empty() || !operation_.regions.empty() || node_.law == Law::kBarrier ||
                          op_.traits.opClass == OpClass::kTuple;
    for (Attribute& attribute : attributes_) {
      if (node_.law != Law::kNothing && attribute.isKnown() && std::ranges::count(kSpellings, attribute.key.view()) > 0)
        attribute.isSpelling = true;
      const bool listsSlots = attribute.facet == Facet::kSharding || attribute.facet == Facet::kLayout ||
                              attribute.key == "arg_attrs" || attribute.key == "res_attrs" ||
                              attribute.key == "output_operand_aliases" || attribute.key == "fusion_kind";
      if ((hasSlots && listsSlots) || attribute.key == "is_host_transfer") node_.hasFixedNumbers = true;
    }
  }

  ModuleBuilder& builder_;
  const Functions& functions_;
  JsonConfigs& configs_;
  const Operation& operation_;
  const OpName& op_;
  Node node_;
  std::vector<Attribute> attributes_;
  std::vector<Callee> callees_;
};

}  // namespace

void Prototypes::setFunctions(Functions functions) {
  functions_ = std::move(functions);
  known_.clear();
}

void Prototypes::noteMentions(std::span<const Attribute> attributes) {
  for (const Attribute& attribute : attributes) {
    if (attribute.facet == Facet::kMetadata || attribute.isJson) continue;
    const std::string_view text = attribute.value.view();
    for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1)) {
      const std::string_view rest = text.substr(at + 1, text.find('@', at + 1) - at - 1);
      mentioned_.insert(Scanner(rest).stringOrWord());
    }
  }
}

const Prototype& Prototypes::of(const Operation& operation, const Type* type) {
  if (known_.size() > kMostKnown) known_.clear();
  const auto [found, isNew] = known_.try_emplace({operation.name, operation.attributes.data(), type});
  if (isNew) {
    found->second = PrototypeWriter(builder_, functions_, configs_, operation).write(type);
    noteMentions(found->second.attributes);
  }
  return found->second;
}

Attribute plainAttribute(ModuleBuilder& builder, std::string_view prefix, const Field& field) {
  Allowance::spend(sizeof(Attribute));
  const Symbol key = prefix.empty() ? builder.intern(field.key) : builder.intern(std::string(prefix).append(field.key));
  return attributeOf(builder, key, field.value->text, *field.value, facetOf(field.key));
}

Attribute& addGraphField(ModuleBuilder& builder, GraphId graph, std::string_view prefix, const Field& field) {
  return builder.graph(graph).attributes.emplace_back(plainAttribute(builder, prefix, field));
}

Attribute& addGraphWord(ModuleBuilder& builder, GraphId graph, std::string_view key, std::string_view value) {
  return builder.graph(graph).attributes.emplace_back(builder.attribute(key, value, facetOf(key)));
}

}  // namespace opdiff::mlir

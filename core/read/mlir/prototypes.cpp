#include "core/read/mlir/prototypes.h"

#include <absl/strings/numbers.h>

#include <string>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/read/hlo/backend_config.h"

namespace opdiff::mlir {
namespace {

// How far into lists and dictionaries a function's name is looked for.
constexpr int kDeepestReference = 2;
// Where no two ops are alike, remembering them all would double the memory.
constexpr std::size_t kMostKnown = 4096;

class PrototypeWriter {
 public:
  PrototypeWriter(ModuleBuilder& builder, const Functions& functions, JsonConfigs& configs, const Operation& operation)
      : builder_(builder), functions_(functions), configs_(configs), operation_(operation), op_(*operation.name) {}

  Prototype write(const Type* type) && {
    node_ = {.op = builder_.intern(op_.full),
             .identity = type != nullptr ? type->shape : Symbol(),
             .opClass = op_.traits.opClass,
             .commutative = op_.traits.commutative,
             .ownsBuffer = op_.traits.ownsBuffer,
             .needsDetail = op_.traits.needsDetail};
    attributes_.reserve(operation_.attributes.size());
    for (const Field& field : operation_.attributes) addField(field);
    // The model cannot tell a node without results from one whose results are unknown.
    if (operation_.results.empty() && !op_.isTerminator) {
      attributes_.push_back({builder_.intern("results"), builder_.intern("none")});
    }
    describe();
    node_.effect = effect();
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
    } else if (key == "config_proto" && op_.traits.opClass == OpClass::kCall) {
      // It lists the devices of the machine that traced the call.
      attributes_.emplace_back(plainAttribute(builder_, "", field)).facet = Facet::kMetadata;
    } else if (op_.dialect() != "cf" || key != "operandSegmentSizes") {  // its pretty form has none
      attributes_.push_back(plainAttribute(builder_, "", field));
    }
  }

  void addOwn(const Field& field, const OwnAttribute& rule) {
    const auto& [key, value] = field;
    if (rule.form == OwnAttribute::Form::kRecord && value->kind == Attr::Kind::kStruct) {
      for (const Field& member : value->fields) {
        const std::string_view channelKey = member.key == "handle" ? "channel_id" : "channel_type";
        addField({key == "channel_handle" ? channelKey : member.key, member.value});
      }
      return;
    }
    if (rule.isDefault(value->plain()) || (key == "backend_config" && value->text == "{}")) return;
    Attribute own{builder_.intern(key), builder_.intern(value->plain()), facetOf(key), value->known};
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
    attributes_.push_back({builder_.intern(field.key), builder_.intern(text), Facet::kConstant, field.value->known});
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
    const std::string_view key = op_.traits.detailKey;
    const Attr* detail = key.empty() ? nullptr : operation_.find(key);
    if (detail == nullptr) return;
    node_.detail = builder_.intern(detail->contents.empty() ? detail->plain() : detail->contents);
    if (key == "comparison_direction") node_.commutative = node_.detail == "EQ" || node_.detail == "NE";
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

const Prototype& Prototypes::of(const Operation& operation, const Type* type) {
  if (known_.size() > kMostKnown) known_.clear();
  const auto [found, isNew] = known_.try_emplace({operation.name, operation.attributes.data(), type});
  if (isNew) found->second = PrototypeWriter(builder_, functions_, configs_, operation).write(type);
  return found->second;
}

Attribute plainAttribute(ModuleBuilder& builder, std::string_view prefix, const Field& field) {
  Allowance::spend(sizeof(Attribute));
  return {prefix.empty() ? builder.intern(field.key) : builder.intern(std::string(prefix).append(field.key)),
          builder.intern(field.value->text), facetOf(field.key), field.value->known};
}

}  // namespace opdiff::mlir

#include "core/read/onnx/node_attributes.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <numeric>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/onnx/attribute_text.h"
#include "core/read/onnx/inputs.h"
#include "core/read/onnx/types.h"
#include "core/read/stored_tensor.h"

namespace opdiff::onnx {
namespace {

using Integers = std::vector<std::int64_t>;

const AttributeProto& writtenAttribute(const NodeProto& node, std::string_view key) {
  const auto found = std::find_if(node.attribute().rbegin(), node.attribute().rend(),
                                  [key](const AttributeProto& each) { return each.name() == key; });
  return found == node.attribute().rend() ? AttributeProto::default_instance() : *found;
}

// Empty if the weight's shape is not known.
Integers kernelOf(const OpSchema& schema, std::span<const Value> inputs) {
  const auto rule = std::ranges::find(schema.defaults, DefaultValue::Kind::kKernel, &DefaultValue::kind);
  if (rule == schema.defaults.end() || rule->number >= std::ssize(inputs)) return {};
  const Integers weight = sizesOf(inputs[rule->number].type).value_or(Integers());
  return weight.size() > 2 && std::ranges::min(weight) >= 0 ? Integers(weight.begin() + 2, weight.end()) : Integers();
}

// Of a list that has `count` items. Empty if that is not known.
Integers impliedList(const DefaultValue& rule, std::size_t count, const Integers& kernel) {
  if (rule.kind == DefaultValue::Kind::kKernel) return kernel;
  Integers list(count, rule.number);
  if (rule.kind == DefaultValue::Kind::kReversed) std::iota(list.rbegin(), list.rend(), 0);
  return list;
}

absl::StatusOr<ConstantText> fileText(const std::string& location, Draft& draft) {
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes, draft.files.open(location));
  Tensor tensor = storedBinary(bytes);
  tensor.name = location;
  tensor.kind = "file";
  return describeStored(std::move(tensor), draft.source);
}

}  // namespace

int usedCount(const List<std::string>& names) {
  int count = names.size();
  while (count > 0 && names[count - 1].empty()) --count;
  return count;
}

void NodeAttributes::gather(const NodeProto& node, const Op& op, std::span<const Value> inputs,
                            const AttributeProto* held) {
  attributes_.clear();
  subgraphs_.clear();
  gatherWritten(node, op, held);
  gatherDefaults(op);
  if (op.schema) {
    gatherImplied(node, *op.schema, inputs);
    nameElementTypes();
  }
  if (Attribute* spelling = op.traits.spelling.empty() ? nullptr : findToAmend(op.traits.spelling))
    spelling->isSpelling = spelling->value.view().starts_with('[');
  gatherSlots(node, op, inputs);
  if (op.name == "com.microsoft.EPContext") gatherCompiledCode(node);
  if (op.function == kNone && !node.overload().empty())
    attributes_.push_back(builder_.attribute("overload of op", node.overload()));
  std::string devices;
  for (const NodeDeviceConfigurationProto& each : node.device_configurations()) devices += messageText(each);
  if (!devices.empty()) attributes_.push_back(builder_.attribute("device configurations", devices, Facet::kSharding));
  gatherMetadata(node.doc_string(), node.metadata_props(), builder_, attributes_);
}

const Attribute* NodeAttributes::find(std::string_view key) const {
  const auto found = std::ranges::find(attributes_, key, [](const Attribute& each) { return each.key.view(); });
  return found == attributes_.end() ? nullptr : &*found;
}

Attribute* NodeAttributes::findToAmend(std::string_view key) {
  const Attribute* found = find(key);
  return found == nullptr ? nullptr : &attributes_[found - attributes_.data()];
}

void NodeAttributes::gatherWritten(const NodeProto& node, const Op& op, const AttributeProto* held) {
  sorted_.clear();
  for (const AttributeProto& attribute : node.attribute()) sorted_.push_back(&attribute);
  // Of those with one name, the last counts. It comes first here, and the others get numbers.
  std::ranges::reverse(sorted_);
  if (sorted_.size() > 1) std::ranges::stable_sort(sorted_, {}, &AttributeProto::name);
  int repeats = 0;
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    const AttributeProto& attribute = *sorted_[i];
    repeats = i > 0 && sorted_[i - 1]->name() == attribute.name() ? repeats + 1 : 0;
    if (&attribute == held) continue;
    const auto key = [&] { return attribute.name() + (repeats == 0 ? "" : " #" + std::to_string(repeats + 1)); };
    if (attribute.ref_attr_name().empty() && (attribute.has_g() || !attribute.graphs().empty())) {
      gatherSubgraphs(attribute, key());
      continue;
    }
    attributes_.push_back(convertAttribute(attribute, draft_));
    if (repeats > 0) attributes_.back().key = builder_.intern(key());
    if (op.traits.opClass == OpClass::kConstant) attributes_.back().facet = Facet::kConstant;
  }
}

void NodeAttributes::gatherSubgraphs(const AttributeProto& attribute, const std::string& key) {
  if (attribute.has_g()) subgraphs_.push_back({key, &attribute.g()});
  for (int i = 0; i < attribute.graphs_size(); ++i)
    subgraphs_.push_back({absl::StrFormat("%s %d", key, i), &attribute.graphs(i)});
}

void NodeAttributes::gatherDefaults(const Op& op) {
  // A function may declare any number of them, so they are found among the sorted ones.
  const auto writtenCount = std::ssize(attributes_);
  for (const Attribute& fallback : op.defaults) {
    const auto end = attributes_.begin() + writtenCount;
    const auto written = std::ranges::lower_bound(attributes_.begin(), end, fallback.key.view(), {},
                                                  [](const Attribute& each) { return each.key.view(); });
    if (written == end || written->key != fallback.key) {
      attributes_.push_back(fallback);
    } else {
      written->isDefault = fallback.isDefault && written->value == fallback.value;
    }
  }
}

// The defaults that follow from the inputs' shapes. Where those are unknown, a list that is written can still be told
// to be one.
void NodeAttributes::gatherImplied(const NodeProto& node, const OpSchema& schema, std::span<const Value> inputs) {
  using enum DefaultValue::Kind;
  for (const DefaultValue& rule : schema.defaults) {
    if (rule.kind == kFixed) continue;
    const Integers kernel = kernelOf(schema, inputs);
    if (Attribute* written = findToAmend(rule.key)) {
      const Integers implied = impliedList(rule, writtenAttribute(node, rule.key).ints_size(), kernel);
      // A kernel's shape can only be its weight's.
      written->isDefault = written->value == integersText(implied) ||
                           (rule.kind == kKernel && kernel.empty() && written->value.view().starts_with('['));
      continue;
    }
    const std::size_t axes = std::max<std::size_t>(kernel.size(), writtenAttribute(node, "kernel_shape").ints_size());
    const Integers implied = impliedList(rule, rule.key == "pads" ? 2 * axes : axes, kernel);
    if (implied.empty()) continue;
    attributes_.push_back(builder_.attribute(rule.key, integersText(implied)));
    attributes_.back().isDefault = true;
  }
}

void NodeAttributes::gatherSlots(const NodeProto& node, const Op& op, std::span<const Value> inputs) {
  std::string omitted;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].source.node != kNone) continue;
    absl::StrAppendFormat(&omitted, "%s%d", omitted.empty() ? "" : ", ", i);
    if (op.schema && i < op.schema->inputs.size()) absl::StrAppendFormat(&omitted, " (%s)", op.schema->inputs[i]);
  }
  if (!omitted.empty()) attributes_.push_back(builder_.attribute(kOmittedInputs, omitted));
  // It decides how a Split cuts, and whether an old BatchNormalization trains. A callee says it by its results.
  const int outputs = op.name == "Split" ? node.output_size() : usedCount(node.output());
  if (outputs > 1 && op.function == kNone && subgraphs_.empty())
    attributes_.push_back(builder_.attribute("output count", std::to_string(outputs)));
}

// Unless it is embedded, the attribute only names a file.
void NodeAttributes::gatherCompiledCode(const NodeProto& node) {
  const Attribute* mode = find("embed_mode");
  const std::string& location = writtenAttribute(node, "ep_cache_context").s();
  if (mode != nullptr && mode->value == "0" && !location.empty())
    attributes_.push_back(storedAttribute(builder_, "compiled context", "file", fileText(location, draft_)));
}

void NodeAttributes::nameElementTypes() {
  for (Attribute& attribute : attributes_) {
    const std::string_view key = attribute.key.view();
    std::int64_t type = 0;
    if ((key == "to" || key == "dtype" || key == "output_dtype" || key == "output_datatype" || key == "stash_type") &&
        absl::SimpleAtoi(toAbsl(attribute.value.view()), &type) && type > 0)
      attribute.value = builder_.intern(elementName(type));
  }
}

}  // namespace opdiff::onnx

#include "core/read/tflite/operators.h"

#include <algorithm>
#include <string>

#include "core/base/status.h"
#include "core/read/constant.h"
#include "core/read/tflite/custom_options.h"
#include "core/read/tflite/options.h"

namespace opdiff::tflite {
namespace {

Operation operationWithCode(const schema::OperatorCode& code, ModuleBuilder& builder) {
  // Old files have only the short field, and some new ones only the long one.
  const auto number =
      std::max(code.builtin_code(), static_cast<schema::BuiltinOperator>(code.deprecated_builtin_code()));
  if (number == schema::BuiltinOperator::CUSTOM) {
    const std::string_view name = bytesOf(code.custom_code());
    Operation custom{.op = builder.intern(name.empty() ? "CUSTOM" : name), .traits = traitsOfCustom(name)};
    static const reflection::Enum& kBuiltins = enumNamed("BuiltinOperator");
    const auto hasName = [name](const reflection::EnumVal* each) { return each->name()->c_str() == name; };
    // It is not the built-in op of that name.
    if (std::any_of(kBuiltins.values()->begin(), kBuiltins.values()->end(), hasName))
      custom.attributes.push_back(builder.attribute("operator_code.custom", "true"));
    return custom;
  }
  const std::string_view name = schema::EnumNameBuiltinOperator(number);
  if (name.empty())
    return {.op = builder.intern("BUILTIN_" + std::to_string(static_cast<int>(number))), .traits = kUnknownOp};
  return {.op = builder.intern(name), .isBuiltin = true, .traits = traitsOfBuiltin(name)};
}

absl::Status addCustom(const ModelFile& file, const schema::Operator& from, ModuleBuilder& builder, Operation& to) {
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes data, file.dataOf(from.custom_options(), from.large_custom_options_offset(),
                                                              from.large_custom_options_size(), &from));
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(data.read(0, data.size(), bytes));
  const std::string_view op = to.op.view();
  if (!op.starts_with(kFlexPrefix) || !addFlexOptions(bytes, op.substr(kFlexPrefix.size()), builder, to.attributes))
    addCustomOptions(bytes, "custom_options", "", builder, to.attributes);
  if (const int format = static_cast<std::uint8_t>(from.custom_options_format()); format != 0)
    to.attributes.push_back(builder.attribute("custom_options_format", std::to_string(format)));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Operation> operationOf(const ModelFile& file, const schema::Operator& from, ModuleBuilder& builder) {
  static const reflection::Object& kOperator = tableNamed("Operator");
  static const reflection::Object& kCode = tableNamed("OperatorCode");
  OPDIFF_ASSIGN_OR_RETURN(const schema::OperatorCode* code,
                          file.at(file.model().operator_codes(), from.opcode_index(), "operator code", &from));
  Operation operation = operationWithCode(*code, builder);
  std::vector<Attribute>& attributes = operation.attributes;
  // It follows from the types and the options.
  attributes.push_back(builder.attribute("operator_code.version", std::to_string(code->version()), Facet::kMetadata));
  file.noteUnknownFields(code, &kCode, "operator_code.", builder, attributes);
  file.noteUnknownFields(&from, &kOperator, "operator.", builder, attributes);
  if (const std::string_view flags = bytesOf(from.mutating_variable_inputs());
      flags.find_first_not_of('\0') != std::string_view::npos) {
    attributes.push_back(builder.attribute("mutating_variable_inputs",
                                           constantText(*findElementType("pred"), std::ssize(flags), flags).value,
                                           Facet::kMetadata));
  }
  OPDIFF_RETURN_IF_ERROR(addCustom(file, from, builder, operation));

  const Options options = builtinOptionsOf(file, from, operation.op.view(), builder);
  attributes.insert(attributes.end(), options.attributes.begin(), options.attributes.end());
  for (const auto& [role, subgraph] : options.calls) {
    OPDIFF_RETURN_IF_ERROR(file.at(file.model().subgraphs(), subgraph, "subgraph", &from).status());
    const Binding binding = operation.traits.binding;
    operation.callees.push_back(
        {.role = builder.intern(role),
         .graph = static_cast<GraphId>(subgraph),
         .binding = binding == Binding::kLoopBody && role == "cond" ? Binding::kLoopCondition : binding,
         .firstOperand = binding == Binding::kBranch ? 1U : 0U});
  }
  return operation;
}

}  // namespace opdiff::tflite

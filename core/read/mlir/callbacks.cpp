#include "core/read/mlir/callbacks.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/read/hlo/opcodes.h"

namespace opdiff::mlir {
namespace {

bool isPyFunc(const OpName& op) {
  const std::string_view name = op.mnemonic();
  return (op.dialect() == "tf" || op.dialect() == "tfg") &&
         (name == "PyFunc" || name == "PyFuncStateless" || name == "EagerPyFunc");
}

std::string_view stringOf(const Operation& operation, std::string_view key) {
  const Attr* attr = operation.find(key);
  return attr != nullptr && attr->kind == Attr::Kind::kString ? attr->contents : std::string_view();
}

void replace(Program& program, Operation& operation, std::string_view key, const Attr* value) {
  std::vector<Field> fields(operation.attributes.begin(), operation.attributes.end());
  std::ranges::find(fields, key, &Field::key)->value = value;
  operation.attributes = program.share(fields);
}

template <typename Visit>
void forEachOperation(const Block& outermost, Visit visit) {
  std::vector<const Block*> blocks{&outermost};
  while (!blocks.empty()) {
    const Block& block = *blocks.back();
    blocks.pop_back();
    for (Operation* operation : block.operations) {
      visit(*operation);
      for (const Region& region : operation->regions) {
        for (const Block& inner : region) blocks.push_back(&inner);
      }
    }
  }
}

void renumberIn(const Block& block, Program& program) {
  // In the order in which TensorFlow registered them: "pyfunc_9" before "pyfunc_10".
  std::map<std::pair<std::size_t, std::string_view>, std::vector<Operation*>> byToken;
  // Older JAX also passes the address as the first operand.
  absl::flat_hash_map<const Value*, std::string_view> addresses;
  absl::flat_hash_map<std::string_view, const Attr*> numbered;
  forEachOperation(block, [&](Operation& operation) {
    if (operation.attributes.empty()) return;
    if (operation.name->traits.needsDetail && hlo::callsPython(stringOf(operation, "call_target_name"))) {
      const std::string_view address = stringOf(operation, "backend_config");
      if (address.empty()) return;
      if (!operation.operands.empty()) addresses[&operation.operands[0]->definition()] = address;
      const auto [found, isNew] = numbered.try_emplace(address);
      if (isNew) found->second = program.terms.word("address of callback " + std::to_string(numbered.size()));
      replace(program, operation, "backend_config", found->second);
    } else if (!operation.name->isHlo && isPyFunc(*operation.name)) {
      const std::string_view token = stringOf(operation, "token");
      if (token.starts_with("pyfunc_")) byToken[{token.size(), token}].push_back(&operation);
    }
  });

  int number = 0;
  for (const auto& [token, operations] : byToken) {
    const Attr* renumbered = program.terms.word("callback " + std::to_string(++number));
    for (Operation* operation : operations) replace(program, *operation, "token", renumbered);
  }
  if (addresses.empty()) return;
  forEachOperation(block, [&](Operation& operation) {
    const auto found = operation.results.empty() ? addresses.end() : addresses.find(operation.results[0]);
    const Attr* value = found == addresses.end() ? nullptr : operation.find("value");
    if (value != nullptr && value->plain() == found->second) {
      replace(program, operation, "value", numbered[found->second]);
    }
  });
}

}  // namespace

std::string_view callbackOf(const Operation& operation) {
  const OpName& op = *operation.name;
  if (isPyFunc(op)) return op.full;
  if (!op.isHlo) return stringOf(operation, "_gradient_op_type").starts_with("CustomGradient") ? "custom gradient" : "";
  // A TPU reaches its callbacks through these.
  if (const Attr* flag = operation.find("is_host_transfer"); flag != nullptr && flag->text == "true") {
    return "host transfer";
  }
  const std::string_view target = stringOf(operation, "call_target_name");
  return hlo::callsPython(target) || target == "tf.call_tf_function" ? target : std::string_view();
}

void renumberCallbacks(Program& program) {
  for (const Section& section : program.sections) renumberIn(section.block, program);
}

}  // namespace opdiff::mlir

#include "core/read/mlir/program.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "core/base/allowance.h"

namespace opdiff::mlir {

const Value& Value::definition() const {
  // Real chains are one or two long, and a damaged file may hold a cycle.
  constexpr int kLongestChain = 64;
  const Value* value = this;
  for (int i = 0; i < kLongestChain && value->sameAs != nullptr; ++i) value = value->sameAs;
  return *value;
}

const OpName* Program::opName(std::string_view full) {
  if (const auto found = opNames_.find(full); found != opNames_.end()) return found->second;
  const OpName& name = names_.emplace_back(std::string(full));
  return opNames_[name.full] = &name;
}

std::span<const Field> Program::share(std::span<const Field> fields) {
  if (fields.empty()) return {};
  Allowance::spend(fields.size_bytes());
  return *fieldLists_.lazy_emplace(fields, [&](const auto& construct) { construct(fields.begin(), fields.end()); });
}

std::size_t Program::FieldsHash::operator()(std::span<const Field> fields) const {
  std::size_t hash = 0;
  for (const Field& field : fields) hash = absl::HashOf(hash, field.key, field.value);
  return hash;
}

bool Program::FieldsEqual::operator()(std::span<const Field> a, std::span<const Field> b) const {
  return std::ranges::equal(a, b, [](const Field& x, const Field& y) { return x.value == y.value && x.key == y.key; });
}

}  // namespace opdiff::mlir

// What a model says of a tensor: its type with its quantisation, its value, and whatever else decides a result.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/read/constant.h"
#include "core/read/tflite/model_file.h"

namespace opdiff::tflite {

// "f32", "string", or "type_23" for one that the schema lacks.
std::string elementNameOf(schema::TensorType type);

struct TensorFacts {
  const Type* type = nullptr;
  // It has a value, which is among the attributes.
  bool isConstant = false;
  // The value, in a few characters.
  Symbol preview;
  std::vector<Attribute> attributes;
};

class TensorReader {
 public:
  TensorReader(const ModelFile& file, ModuleBuilder& builder) : file_(file), builder_(builder) {}

  // `isResult` says that an operator makes the tensor.
  absl::StatusOr<TensorFacts> read(const schema::SubGraph& graph, const schema::Tensor& tensor, bool isResult);

 private:
  const Type* storedType(const schema::Tensor& tensor, bool isResult, std::vector<Attribute>& attributes);
  absl::Status addValue(const schema::Tensor& tensor, TensorFacts& facts);
  absl::StatusOr<ConstantText> valueOf(const schema::Tensor& tensor);
  absl::Status addQuantisation(const schema::SubGraph& graph, const schema::QuantizationParameters& from,
                               TensorFacts& facts);
  template <typename Blocks>
  absl::Status addBlocks(const schema::SubGraph& graph, const Blocks& blocks, std::optional<std::int64_t> axis,
                         TensorFacts& facts);
  void addSparsity(const schema::SparsityParameters& sparsity, std::vector<Attribute>& attributes);

  const ModelFile& file_;
  ModuleBuilder& builder_;
  // Tensors share buffers, in a large model also between its signatures. By buffer, type and number of elements.
  absl::flat_hash_map<std::tuple<std::uint32_t, schema::TensorType, std::int64_t>, ConstantText> values_;
};

}  // namespace opdiff::tflite

#include "core/read/tensorflow/web_weights.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/model_folder.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/graph_def.pb.h"

namespace opdiff::tf {
namespace {

constexpr auto kElementNames = std::to_array<std::pair<std::string_view, std::string_view>>({{"float32", "f32"},
                                                                                             {"int32", "s32"},
                                                                                             {"bool", "pred"},
                                                                                             {"complex64", "c64"},
                                                                                             {"uint8", "u8"},
                                                                                             {"uint16", "u16"},
                                                                                             {"float16", "f16"}});

absl::StatusOr<const ElementType*> elementNamed(const std::string& name) {
  const auto* found = std::ranges::find(kElementNames, name, [](const auto& entry) { return entry.first; });
  if (found != kElementNames.end()) return findElementType(found->second);
  return absl::UnimplementedError("weightsManifest has the unknown type '" + name + "'");
}

// Each string follows its length.
absl::StatusOr<Hash> takeString(StoredReader& reader) {
  std::string bytes;
  std::uint32_t length = 0;
  OPDIFF_RETURN_IF_ERROR(reader.take(sizeof(length), bytes));
  std::memcpy(&length, bytes.data(), sizeof(length));
  return reader.takeHash(length);
}

template <typename Number>
void append(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

// `element` is f32 or s32.
Tensor dequantised(Tensor stored, const ElementType& element, const WebModel::Quantization& quantization) {
  const bool isScaled = stored.element->kind != ElementType::Kind::kFloat;
  const double scale = quantization.scale();
  const double least = quantization.min();
  const auto convert = [=, from = stored.element, to = &element](std::string_view bytes, std::string& converted) {
    double value = elementValue(*from, bytes)[0];
    if (isScaled) value = value * scale + least;
    if (to->kind == ElementType::Kind::kFloat) return append(static_cast<float>(value), converted);
    constexpr double kLargest = std::numeric_limits<std::int32_t>::max();
    append(static_cast<std::int32_t>(std::fmax(-kLargest - 1, std::fmin(std::floor(value + 0.5), kLargest))),
           converted);
  };
  const auto open = [convert, open = std::move(stored.open), size = stored.element->size()]() -> TensorCursor {
    return [convert, size, next = open(), block = std::string()](std::size_t wanted, std::string& bytes) mutable {
      OPDIFF_RETURN_IF_ERROR(next(wanted, block));
      bytes.clear();
      for (std::size_t at = 0; at < block.size(); at += size) convert(std::string_view(block).substr(at, size), bytes);
      return absl::OkStatus();
    };
  };
  return {.element = &element, .count = stored.count, .open = open};
}

absl::StatusOr<StoredBytes> joinShards(const WebModel::WeightGroup& group, const Source& source) {
  if (source.folder == nullptr) {
    return absl::NotFoundError("a TensorFlow.js model keeps its weights in shards beside model.json; give its path");
  }
  std::vector<StoredBytes> shards;
  for (const std::string& path : group.paths()) {
    OPDIFF_ASSIGN_OR_RETURN(StoredBytes shard, source.folder->open(path));
    shards.push_back(std::move(shard));
  }
  return StoredBytes::joined(group.paths().size() == 1 ? group.paths(0) : "a shard", std::move(shards));
}

// Takes it off the front of `rest`.
absl::StatusOr<Tensor> takeWeight(const WebModel::Weight& weight, StoredBytes& rest) {
  const std::optional<std::int64_t> count =
      elementCount({weight.shape().data(), static_cast<std::size_t>(weight.shape_size())});
  if (!count || std::cmp_greater(*count, rest.size())) return rest.cutShort();
  const auto take = [&rest](std::uint64_t size) -> absl::StatusOr<StoredBytes> {
    OPDIFF_ASSIGN_OR_RETURN(StoredBytes taken, rest.part(0, size));
    OPDIFF_ASSIGN_OR_RETURN(rest, rest.part(size, rest.size() - size));
    return taken;
  };
  if (weight.dtype() == "string") {
    StoredReader reader(rest);
    for (std::int64_t i = 0; i < *count; ++i) OPDIFF_RETURN_IF_ERROR(takeString(reader).status());
    OPDIFF_ASSIGN_OR_RETURN(StoredBytes bytes, take(reader.offset()));
    return storedStrings(*count, StoredReader(std::move(bytes)), takeString);
  }
  OPDIFF_ASSIGN_OR_RETURN(const ElementType* element, elementNamed(weight.dtype()));
  OPDIFF_ASSIGN_OR_RETURN(const ElementType* stored,
                          elementNamed(weight.has_quantization() ? weight.quantization().dtype() : weight.dtype()));
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes, take(*count * stored->size()));
  OPDIFF_ASSIGN_OR_RETURN(Tensor tensor, storedNumbers(bytes, *stored, *count));
  if (!weight.has_quantization()) return tensor;
  if (element->bits != 32)
    return absl::UnimplementedError("weightsManifest quantises a weight of type " + weight.dtype());
  return dequantised(std::move(tensor), *element, weight.quantization());
}

absl::StatusOr<ConstantText> readWeight(const WebModel::Weight& weight, StoredBytes& rest, const Source& source) {
  OPDIFF_ASSIGN_OR_RETURN(Tensor tensor, takeWeight(weight, rest));
  tensor.name = weight.name();
  tensor.type = std::string(tensor.element != nullptr ? tensor.element->name : "string") + "[" +
                absl::StrJoin(weight.shape(), ",") + "]";
  tensor.kind = "weight";
  return describeStored(std::move(tensor), source);
}

}  // namespace

WebWeights readWebWeights(const WebModel& model, const Source& source) {
  WebWeights weights;
  for (const WebModel::WeightGroup& group : model.weights_manifest()) {
    absl::StatusOr<StoredBytes> rest = joinShards(group, source);
    for (const WebModel::Weight& weight : group.weights()) {
      absl::StatusOr<ConstantText> value = rest.ok() ? readWeight(weight, *rest, source) : rest.status();
      // Where the later ones start is unknown.
      if (!value.ok()) rest = value.status();
      weights.insert_or_assign(weight.name(), std::move(value));
    }
  }
  return weights;
}

}  // namespace opdiff::tf

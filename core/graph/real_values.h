// The real numbers that a weight stands for, read in blocks.
//
//   OPDIFF_ASSIGN_OR_RETURN(RealValues values, RealValues::of(weight, decoder));
//   OPDIFF_RETURN_IF_ERROR(values.next(1024, block));
#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/status/statusor.h>

#include <vector>

#include "core/graph/layers.h"
#include "core/graph/tensor.h"

namespace opdiff {

// Keeps the tables that make narrow elements quick to read. Not for several threads at once.
class NumberDecoder {
 public:
  void decode(const ElementType& type, std::string_view bytes, std::vector<double>& numbers);

 private:
  // By type, the value of each pattern of bits.
  absl::node_hash_map<const ElementType*, std::vector<double>> tables_;
};

class RealValues {
 public:
  // Fails if the elements or their scales are not given, or do not fit the dimensions. `decoder` must outlive it.
  static absl::StatusOr<RealValues> of(const LayerWeight& weight, NumberDecoder& decoder);

  // Puts the next `count` in `values`, in row-major order.
  absl::Status next(std::size_t count, std::vector<double>& values);

 private:
  RealValues(const LayerWeight& weight, NumberDecoder& decoder);

  absl::Status takeScales(const LayerWeight& weight, const Quantisation& quantisation);
  absl::Status readWhole(const Tensor* tensor, std::vector<float>& numbers);
  std::size_t nextScale();

  NumberDecoder* decoder_;
  const ElementType* stored_;
  TensorCursor cursor_;
  std::string bytes_;
  // Empty for plain floats.
  std::vector<float> scales_;
  std::vector<float> zeroPoints_;
  // The range of the integers, if the stored floats are yet to be rounded to them.
  std::optional<std::pair<double, double>> range_;
  // The tensor is [outer, along, inner] around the scales' axis. These are its sizes, and the place of the next
  // element.
  std::size_t alongSize_ = 1;
  std::size_t innerSize_ = 1;
  std::size_t blockSize_ = 0;
  std::size_t along_ = 0;
  std::size_t inner_ = 0;
  // The scale of the element at `inner_` 0.
  std::size_t firstScale_ = 0;
};

}  // namespace opdiff

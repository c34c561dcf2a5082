#include "core/read/hlo/proto_literal.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <vector>

#include "core/base/hash.h"
#include "core/read/file_in_hand.h"
#include "core/read/hlo/hlo.pb.h"

namespace opdiff::hlo {
namespace {

template <typename Number>
std::string_view bytesOf(const google::protobuf::RepeatedField<Number>& numbers) {
  static_assert(std::endian::native == std::endian::little);
  if (numbers.empty()) return {};
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::string_view storedBytes(const proto::Literal& literal, const ElementType& element, std::string& scratch) {
  switch (literal.shape().element_type()) {
    case proto::Shape::PRED: return bytesOf(literal.preds());
    case proto::Shape::S32: return bytesOf(literal.s32s());
    case proto::Shape::S64: return bytesOf(literal.s64s());
    case proto::Shape::U32: return bytesOf(literal.u32s());
    case proto::Shape::U64: return bytesOf(literal.u64s());
    case proto::Shape::F32: return bytesOf(literal.f32s());
    case proto::Shape::F64: return bytesOf(literal.f64s());
    case proto::Shape::C64: return bytesOf(literal.c64s());
    case proto::Shape::C128: return bytesOf(literal.c128s());
    default: break;
  }
  // Every other type has a bytes field that is named after it.
  const auto* field = proto::Literal::descriptor()->FindFieldByName(std::string(element.name) + "s");
  return proto::Literal::GetReflection()->GetStringReference(literal, field, &scratch);
}

bool needsReordering(const proto::Shape& shape) {
  const auto& minorToMajor = shape.layout().minor_to_major();
  std::vector<std::int64_t> axes(shape.dimensions_size());
  std::iota(axes.begin(), axes.end(), 0);
  return std::ranges::is_permutation(minorToMajor, axes) && !std::ranges::is_sorted(minorToMajor, std::greater());
}

// A proto holds the elements in the order of their layout.
std::string inRowMajorOrder(std::string_view stored, const proto::Shape& shape, std::size_t elementSize) {
  std::vector<std::size_t> strides(shape.dimensions_size());
  std::size_t stride = elementSize;
  for (const std::int64_t axis : shape.layout().minor_to_major()) {
    strides[axis] = stride;
    stride *= shape.dimensions(static_cast<int>(axis));
  }
  std::string ordered;
  ordered.reserve(stored.size());
  for (std::size_t element = 0; ordered.size() < stored.size(); ++element) {
    std::size_t offset = 0;
    std::size_t rest = element;
    for (int axis = shape.dimensions_size(); rest > 0 && axis-- > 0;) {
      offset += rest % shape.dimensions(axis) * strides[axis];
      rest /= shape.dimensions(axis);
    }
    ordered += stored.substr(offset, elementSize);
  }
  return ordered;
}

// For an element type or a storage that is newer than this reader.
Literal opaqueLiteral(const proto::Literal& literal) {
  return {{absl::StrFormat("{…} hash %016x", hashBytes(literal.SerializeAsString())), "{…}"}};
}

}  // namespace

bool leadsToElements(const google::protobuf::FieldDescriptor& field) {
  return field.message_type() != nullptr || field.containing_type() == proto::Literal::descriptor();
}

Literal literalOf(const proto::Literal& literal) {
  const proto::Shape& shape = literal.shape();
  if (shape.element_type() == proto::Shape::TUPLE) {
    std::vector<Literal> members;
    for (const proto::Literal& member : literal.tuple_literals()) members.push_back(literalOf(member));
    return tupleLiteral(members);
  }
  const ElementType* element = findElementType(absl::AsciiStrToLower(proto::Shape::Element_Name(shape.element_type())));
  const std::vector<std::int64_t> dimensions(shape.dimensions().begin(), shape.dimensions().end());
  if (element == nullptr || literal.dynamic_sizes_size() > 0 || literal.sparse_indices_size() > 0) {
    return opaqueLiteral(literal);
  }
  std::string scratch;
  const std::string_view stored = FileInHand::resolve(storedBytes(literal, *element, scratch));
  if (arrayBytes(element->name, dimensions) != static_cast<std::int64_t>(stored.size())) {
    return stored.empty() ? elidedLiteral() : opaqueLiteral(literal);
  }
  const auto count = static_cast<std::int64_t>(stored.size() / element->size());
  if (!needsReordering(shape)) return {constantText(*element, count, stored)};
  return {constantText(*element, count, inRowMajorOrder(stored, shape, element->size()))};
}

}  // namespace opdiff::hlo

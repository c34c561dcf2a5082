// How each dialect encodes its attributes and types. An entry starts with a code, which picks a row here.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace opdiff::mlir {

enum class AttributeForm : std::uint8_t {
  kList,
  kDictionary,
  kString,
  kTypedString,
  kSymbol,
  kNestedSymbol,
  kType,
  kUnit,
  kNumber,
  kLocation,
  kResource,
  kArray,
  kTensor,
  kStringTensor,
  kSubAxis,
  kEnumerator,  // `words` are the values from 0
  kRecord,      // `words` are its name, then KIND:KEY for each field; see TermDecoder::recordField
};

enum class TypeForm : std::uint8_t {
  kNamed,    // `words` is its builtin spelling
  kOpaque,   // `words` is its text
  kInteger,  // a width and a signedness
  kToken,
  kComplex,
  kFunction,
  kTuple,
  kFuture,
  kShaped,  // `words` are the container or "-", then a letter for each field: Attribute, Shape, Element
  kQuantized,
  kQuantizedPerAxis,
};

template <typename Form>
struct Code {
  std::string_view dialect;
  std::uint64_t code = 0;
  Form form;
  std::string_view words;
};

// A code has several rows where its fields changed between releases.
std::span<const Code<AttributeForm>> attributeCodes();
std::span<const Code<TypeForm>> typeCodes();

}  // namespace opdiff::mlir

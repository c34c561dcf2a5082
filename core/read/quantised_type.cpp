#include "core/read/quantised_type.h"

#include <absl/strings/str_format.h>

#include "core/base/text.h"
#include "core/graph/quantisation.h"
#include "core/graph/tensor.h"
#include "core/read/constant.h"

namespace opdiff {
namespace {

// Null if there are none.
std::shared_ptr<const Tensor> tensorOfNumbers(const WrittenQuantisation::Numbers& numbers) {
  const std::size_t count = numbers.type == nullptr ? 0 : numbers.bytes.size() / numbers.type->size();
  if (count == 0) return nullptr;
  return tensorInMemory(*numbers.type, static_cast<std::int64_t>(count),
                        numbers.bytes.substr(0, count * numbers.type->size()));
}

}  // namespace

const Type* quantisedType(ModuleBuilder& builder, const Type& stored, const WrittenQuantisation& written) {
  Quantisation made{.scales = tensorOfNumbers(written.scales), .axis = written.axis, .blockSize = written.blockSize};
  if (made.scales == nullptr) return &stored;
  if (written.zeroPoints.bytes.find_first_not_of('\0') != std::string_view::npos)
    made.zeroPoints = tensorOfNumbers(written.zeroPoints);

  std::string text;
  if (made.scales->count == 1 && (made.zeroPoints == nullptr || made.zeroPoints->count == 1)) {
    text = elementText(*written.scales.type, written.scales.bytes);
    if (made.zeroPoints != nullptr) text += ", zero " + elementText(*written.zeroPoints.type, written.zeroPoints.bytes);
  } else {
    const Hash zeros = made.zeroPoints == nullptr ? 0 : hashBytes(written.zeroPoints.bytes);
    const std::string blocks = made.blockSize > 0 ? " for blocks of " + std::to_string(made.blockSize) : "";
    text = absl::StrFormat("%s%s on axis %d, hash %016x", counted(made.scales->count, "scale"), blocks, made.axis,
                           mixHash(hashBytes(written.scales.bytes), zeros));
  }
  return builder.quantisedType(stored, text, std::make_shared<const Quantisation>(std::move(made)));
}

}  // namespace opdiff

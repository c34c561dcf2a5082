// What an op's schema says and a file leaves out. The facts are in resources/onnx-ops.tsv, which is compiled in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff::onnx {

// What an attribute is if it is left out.
struct DefaultValue {
  enum class Kind : std::uint8_t {
    kFixed,     // `text`
    kRepeated,  // a list of `number`, of any length
    kKernel,    // the dimensions of input `number`, from the third on
    kReversed,  // the axes from the last to the first
  };

  std::string_view key;
  Kind kind = Kind::kFixed;
  // As convertAttribute writes it.
  std::string text;
  std::int64_t number = 0;
};

struct OpSchema {
  bool commutes = false;
  // The names of its first inputs, if one can be omitted before another.
  std::vector<std::string_view> inputs;
  std::vector<DefaultValue> defaults;
};

// `op` follows its domain, unless that is the default: "Conv", "com.microsoft.FusedConv". Nothing if that version of
// the domain has no such op.
std::optional<OpSchema> findSchema(std::string_view op, std::int64_t opset);

}  // namespace opdiff::onnx

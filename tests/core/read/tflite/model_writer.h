// TensorFlow Lite models that no converter writes, from the JSON of FlatBuffers.
#pragma once

#include <string>
#include <string_view>

#include "core/diff/diff.h"

namespace opdiff::test {

// `members` are those of a Model, but for its version. The schema's first `from` is made `to`, for a newer file.
std::string liteModel(std::string_view members, std::string_view from = "", std::string_view to = "");

// The operator `code` reads the tensors x and w and makes y. `op` and `w` are more members of those two, and `data` is
// that of w's buffer.
struct OneOperator {
  std::string code = "builtin_code: ADD";
  std::string op{};
  std::string w = "shape: [2], type: INT8";
  std::string data = "data: [1, 2]";
  std::string moreTensors{};
  std::string moreBuffers{};

  std::string members() const;
  std::string bytes() const { return liteModel(members()); }
};

Verdict verdictOnModels(const std::string& before, const std::string& after);

// Of the first node with this op: the attribute's value, or "absent".
std::string valueInOp(const std::string& model, std::string_view op, std::string_view key);

}  // namespace opdiff::test

// The weights of a TensorFlow.js model. Each group's shards are one run of bytes, in which its weights follow each
// other.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>

#include "core/read/constant.h"
#include "core/read/source.h"

namespace opdiff::tf {

class WebModel;

// By name. Quantised weights have the values that they are loaded with. An error is advice on that withheld weight.
using WebWeights = std::map<std::string, absl::StatusOr<ConstantText>, std::less<>>;

WebWeights readWebWeights(const WebModel& model, const Source& source);

}  // namespace opdiff::tf

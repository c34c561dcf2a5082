// What one level of a name scope says, without the wrappers of a framework's transformations.
#pragma once

#include <string_view>

namespace opdiff {

// "layers" for "transpose(jvp(layers))". Empty for what the framework wrote: "jit(step)", "while", "gradient_tape".
std::string_view authoredPartOf(std::string_view level);

}  // namespace opdiff

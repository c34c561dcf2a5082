// Tells what the author wrote in a name scope from what a framework added, and what the additions mean.
#pragma once

#include <string_view>
#include <vector>

namespace opdiff {

// "layers" for "transpose(jvp(layers))". Empty for what the framework wrote: "jit(step)", "while", "gradient_tape".
std::string_view authoredPartOf(std::string_view level);
// "layers" and "attn" for "jit(step)/jvp(layers/layers)/while/body/attn". They point into `path`.
std::vector<std::string_view> authoredScopesOf(std::string_view path);

// These take one level or a whole path.
// "jvp(dense)", which the name of its gradient holds too.
bool marksDifferentiation(std::string_view scope);
// "transpose(jvp(dense))", "gradient_tape", "gradients_1".
bool marksBackward(std::string_view scope);

}  // namespace opdiff

#include "core/read/hlo/interface.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/graph/element_type.h"
#include "core/read/hlo/summary.h"

namespace opdiff::hlo {
namespace {

template <typename... Parts>
bool matches(std::string_view text, const RE2& pattern, Parts*... parts) {
  return RE2::FullMatch(re2::StringPiece(text.data(), text.size()), pattern, parts...);
}

}  // namespace

bool namesArgument(std::string_view opName) {
  // A pass may hand a parameter the path of an op that it replaces: "jit(f)/mul". Only a key can hold such marks.
  const auto isMark = [](char c) { return c == '/' || c == ';' || c == '(' || c == '['; };
  const std::size_t open = opName.find('[');
  const std::size_t close = open == std::string_view::npos ? open : opName.rfind(']');
  const bool hasKeys = open != std::string_view::npos && close != std::string_view::npos && open < close;
  if (opName.empty() || open == 0 || std::ranges::any_of(hasKeys ? opName.substr(0, open) : opName, isMark))
    return false;
  if (hasKeys) return std::ranges::none_of(opName.substr(close), isMark);
  static const RE2 kMadeUp(R"(XLA_Args|XLA_Retvals|Arg_\d+|arg_tuple|(?:xla|aten|prim)__.*)");
  return !matches(opName, kMadeUp);
}

std::string identifierOfArgument(std::string_view argument) {
  std::string name(argument);
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  // XLA keeps a name from reading as a number, a type, or one that a backend reserves.
  if (!name.empty() && !absl::ascii_isalpha(name.front())) name.front() = '_';
  if (name.starts_with("__") && !name.starts_with("__xla_")) name.front() = 'a';
  if (findElementType(name) != nullptr || name == "token" || name == "opaque") name += '_';
  return name;
}

std::string identifierOfParameter(std::string_view parameter, std::string_view module) {
  static const RE2 kNumbered(R"(([\w\-]+)\.\d+)");
  static const RE2 kMadeUp(R"((?:[Aa]rg|tmp|param|parameter)_?\d*|arg_(?:empty_)?tuple|buffer_?)");
  // Only JAX names parameters after arguments.
  const bool isOfJax = module.starts_with("jit_") || module.starts_with("pmap_");
  std::string stem;
  return isOfJax && matches(parameter, kNumbered, &stem) && !matches(stem, kMadeUp) ? stem : std::string();
}

std::string steadyModuleName(std::string_view name) {
  // TensorFlow's have counters and hashes all through.
  if (name.starts_with("a_inference_") || name.starts_with("cluster_")) return stemOf(name);
  static const RE2 kNumbered(R"((.+)\.\d+)", RE2::Latin1);
  std::string stem;
  return matches(name, kNumbered, &stem) ? stem : std::string(name);
}

std::string shownModuleName(std::string name) {
  // An instruction's id, a TPU build's change list, and the attributes that TensorFlow compiled with.
  static const RE2 kEnding(R"((?:__Xla.*?)?(?:\.\d+|\.cl_\d+)*$)");
  static const RE2 kFunction(R"((?:a_|__)inference_+(.+?)_+\d+_*)");
  RE2::Replace(&name, kEnding, "");
  std::string function;
  return RE2::FullMatch(name, kFunction, &function) ? function : name;
}

}  // namespace opdiff::hlo

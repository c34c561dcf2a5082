#include "core/read/onnx/origins.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/read/onnx/onnx.pb.h"

namespace opdiff::onnx {
namespace {

std::string_view propertyOf(const NodeProto& node, std::string_view key) {
  const auto found = std::ranges::find(node.metadata_props(), key, &Entry::key);
  return found == node.metadata_props().end() ? std::string_view() : found->value();
}

// "attention" for "layers.0.attention", and "layers.0" for "encoder.layers.0".
std::string_view ownNameOf(std::string_view module) {
  const std::size_t letter = module.find_last_not_of(".0123456789");
  return letter == std::string_view::npos ? module : module.substr(module.rfind('.', letter) + 1);
}

// The whole names of the modules around a node, the outermost first, and last the node's own.
std::vector<absl::string_view> modulesOf(const NodeProto& node) {
  // "['', 'layers', 'layers.0', 'relu']"
  const std::string_view list = propertyOf(node, "pkg.torch.onnx.name_scopes");
  if (!list.empty()) return absl::StrSplit(toAbsl(list), absl::ByAnyChar("[]', "), absl::SkipEmpty());
  // ": Net/layers: Sequential/layers.0: Layer/relu: aten.relu.default"
  std::vector<absl::string_view> modules;
  for (const absl::string_view level : absl::StrSplit(toAbsl(propertyOf(node, "namespace")), '/', absl::SkipEmpty())) {
    if (level.front() != ':') modules.push_back(level.substr(0, level.find(": ")));
  }
  return modules;
}

// Empty if dynamo did not make the node.
std::string dynamoNameOf(const NodeProto& node) {
  std::vector<absl::string_view> modules = modulesOf(node);
  if (modules.empty()) return {};
  // Without its counter, which an edit shifts: "relu" for "relu_12".
  std::string_view own = toStd(modules.back());
  if (const std::size_t end = own.find_last_not_of("0123456789"); end != std::string_view::npos && own[end] == '_')
    own = own.substr(0, end);
  modules.pop_back();
  std::string name;
  for (const absl::string_view module : modules) {
    // Dynamo writes this for a node that lies in no module.
    if (module != "_empty_nn_module_stack_from_metadata_hook") name.append(ownNameOf(toStd(module))).push_back('/');
  }
  return name.append(own);
}

}  // namespace

Origin Origins::of(const NodeProto& node, std::string_view name) {
  const std::string given = node.metadata_props().empty() ? std::string() : dynamoNameOf(node);
  if (!given.empty()) name = given;
  const bool isScoped = !given.empty() || name.find('/') != std::string_view::npos;
  if (name.starts_with('/')) name.remove_prefix(1);
  const std::string_view stack = propertyOf(node, "pkg.torch.onnx.stack_trace");
  return {.opName = isScoped ? builder_.keep(name) : Symbol(),
          .scope = builder_.scopeOf(name),
          .frame = stackOf(stack.empty() ? node.doc_string() : stack)};
}

FrameId Origins::stackOf(std::string_view text) {
  if (text.empty()) return kNoFrame;
  const auto [found, isNew] = stacks_.try_emplace(text, kNoFrame);
  if (!isNew) return found->second;
  // Python's has the outermost frame first, and TorchScript's the innermost.
  static const RE2 kPython(R"re(\s*File "(.+)", line (\d+), in (\S+)\s*)re", RE2::Latin1);
  static const RE2 kTorchScript(R"re((\S.*)\((\d+)\): (\S+)\s*)re", RE2::Latin1);
  const bool isPython = text.find("File \"") != std::string_view::npos;
  std::vector<absl::string_view> lines = absl::StrSplit(toAbsl(text), '\n');
  if (!isPython) std::ranges::reverse(lines);
  for (const absl::string_view line : lines) {
    std::string file;
    std::string function;
    std::uint32_t number = 0;
    if (RE2::FullMatch({line.data(), line.size()}, isPython ? kPython : kTorchScript, &file, &number, &function))
      found->second = builder_.addFrame({.file = file, .function = function, .line = number}, found->second);
  }
  return found->second;
}

}  // namespace opdiff::onnx

#include "core/read/tensorflow/model_assets.h"

#include <absl/container/flat_hash_set.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/interface.h"

namespace opdiff::tf {
namespace {

using Paths = std::vector<std::filesystem::path>;

absl::StatusOr<ConstantText> readAsset(const absl::StatusOr<const ModelFolder*>& folder,
                                       const std::filesystem::path& path, const Source& source) {
  OPDIFF_RETURN_IF_ERROR(folder.status());
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes, (*folder)->open(path));
  OPDIFF_ASSIGN_OR_RETURN(Tensor contents, storedFile(bytes, source));
  contents.name = path.string();
  contents.kind = "asset";
  return describeStored(std::move(contents), source);
}

}  // namespace

void addAssets(ModuleBuilder& builder, const ModelOutline& outline, const absl::StatusOr<const ModelFolder*>& folder,
               const Source& source) {
  absl::flat_hash_set<std::string_view> added;
  for (const auto& [name, file] : outline.metaGraph().assets) {
    if (!added.insert(name).second) continue;
    const NodeId node = outline.nodeNamed(name);
    const std::filesystem::path path = std::filesystem::path("assets") / file;
    Paths files = folder.ok() ? (*folder)->filesUnder(path).value_or(Paths()) : Paths();
    if (files.empty()) files.push_back(path);
    for (const std::filesystem::path& each : files) {
      // The node stands for the file, so what the file is called does not count.
      const std::string key =
          node == kNone || each == path ? "asset" : "asset " + each.lexically_relative(path).string();
      outline.attach(builder, node, each.string(),
                     storedAttribute(builder, key, "asset", readAsset(folder, each, source)));
    }
  }
}

void addExtraAssets(ModuleBuilder& builder, GraphId top, const ModelFolder& folder, const Source& source) {
  constexpr std::string_view kFolder = "assets.extra";
  std::vector<Attribute>& attributes = builder.graph(top).attributes;
  const absl::StatusOr<Paths> files = folder.filesUnder(kFolder);
  if (!files.ok()) return attributes.push_back(storedAttribute(builder, kFolder, "folder", files.status()));
  std::vector<std::string> names;
  for (const std::filesystem::path& file : *files) {
    names.push_back(file.lexically_relative(kFolder).string());
    Attribute contents = storedAttribute(builder, "asset " + file.string(), "asset", readAsset(&folder, file, source));
    // The list tells of a file that only one side has, and a bare graph has no list.
    contents.isDefault = contents.isKnown();
    attributes.push_back(contents);
  }
  attributes.push_back(containerAttribute(builder, kFolder, names, Facet::kConstant));
}

}  // namespace opdiff::tf

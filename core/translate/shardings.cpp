#include "core/translate/shardings.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

#include "core/graph/element_type.h"
#include "core/read/hlo/scanner.h"
#include "core/translate/fields.h"

namespace opdiff::translate {
namespace {

struct Mesh {
  // In quotes.
  std::vector<std::string> axes;
  Numbers sizes;
  // Empty if they are in order.
  Numbers devices;
};

std::optional<Mesh> parseMesh(std::string_view text) {
  const auto parts = itemsIn(text);
  const auto axes = parts && !parts->empty() ? membersIn(parts->front()) : std::nullopt;
  if (!axes || parts->size() > 2) return std::nullopt;
  Mesh mesh;
  for (const auto& [name, size] : *axes) {
    mesh.axes.push_back('"' + name + '"');
    mesh.sizes.push_back(hlo::parseInteger(size).value_or(-1));
  }
  if (parts->size() == 2) mesh.devices = numbersIn(parts->back());
  const std::int64_t count = elementCount(mesh.sizes).value_or(0);
  return count > 0 && (mesh.devices.empty() || std::ssize(mesh.devices) == count) ? std::optional(mesh) : std::nullopt;
}

// A mesh's axes in the order in which a sharding's tiles run through them.
class Tiling {
 public:
  explicit Tiling(const Mesh& mesh) : mesh_(mesh) {}

  // False if the mesh has no such axis, or it is taken.
  bool addDimension(const std::vector<std::string_view>& axes) {
    tiles_.push_back(1);
    return std::ranges::all_of(axes, [this](std::string_view axis) { return axis == "?" || take(axis); });
  }

  std::string text() && {
    if (std::ranges::all_of(tiles_, [](std::int64_t tiles) { return tiles == 1; })) return "{replicated}";
    // The axes that are left make one more dimension.
    tiles_.push_back(1);
    for (const std::string& axis : mesh_.axes) take(axis);
    const char* groups = tiles_.back() > 1 ? " last_tile_dim_replicate" : "";
    if (tiles_.back() == 1) tiles_.pop_back();
    return absl::StrCat("{devices=[", absl::StrJoin(tiles_, ","), "]",
                        mesh_.devices.empty() ? iotaText() : deviceText(), groups, "}");
  }

 private:
  bool take(std::string_view axis) {
    const std::int64_t index = std::ranges::find(mesh_.axes, axis) - mesh_.axes.begin();
    if (index == std::ssize(mesh_.axes) || std::ranges::count(order_, index) > 0) return false;
    order_.push_back(index);
    tiles_.back() *= mesh_.sizes[index];
    return true;
  }

  // XLA leaves out axes of size 1, and joins neighbours that stay neighbours.
  std::string iotaText() const {
    Numbers order = order_;
    std::erase_if(order, [this](std::int64_t axis) { return mesh_.sizes[axis] == 1; });
    Numbers sorted = order;
    std::ranges::sort(sorted);
    // The first axis and the size of each run.
    std::vector<std::pair<std::int64_t, std::int64_t>> runs;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto place = std::ranges::find(sorted, order[i]);
      if (i == 0 || place == sorted.begin() || *(place - 1) != order[i - 1]) runs.emplace_back(order[i], 1);
      runs.back().second *= mesh_.sizes[order[i]];
    }
    Numbers sizes(runs.size());
    Numbers permutation;
    for (const auto& run : runs) {
      permutation.push_back(std::ranges::count_if(runs, [&](const auto& other) { return other < run; }));
      sizes[permutation.back()] = run.second;
    }
    return absl::StrCat("<=[", absl::StrJoin(sizes, ","), "]",
                        runs.size() > 1 ? "T(" + absl::StrJoin(permutation, ",") + ")" : "");
  }

  std::string deviceText() const {
    Numbers strides(mesh_.sizes.size());
    std::exclusive_scan(mesh_.sizes.rbegin(), mesh_.sizes.rend(), strides.rbegin(), std::int64_t{1},
                        std::multiplies<>());
    Numbers devices;
    for (std::int64_t tile = 0; tile < std::ssize(mesh_.devices); ++tile) {
      std::int64_t place = 0;
      std::int64_t rest = tile;
      for (auto axis = order_.rbegin(); axis != order_.rend(); rest /= mesh_.sizes[*axis++]) {
        place += rest % mesh_.sizes[*axis] * strides[*axis];
      }
      devices.push_back(mesh_.devices[place]);
    }
    return absl::StrJoin(devices, ",");
  }

  const Mesh& mesh_;
  Numbers order_;
  Numbers tiles_;
};

}  // namespace

std::string Meshes::text() const { return "{" + absl::StrJoin(meshes_, ", ", absl::PairFormatter(" = ")) + "}"; }

std::optional<std::string> Meshes::hloSharding(std::string_view sharding) const {
  const auto parts = itemsIn(sharding);
  if (!parts || parts->size() < 2 || !parts->front().starts_with('@')) return std::nullopt;
  const auto isReplicatedList = [](std::string_view part) { return part.starts_with("replicated"); };
  if (!std::all_of(parts->begin() + 2, parts->end(), isReplicatedList)) return std::nullopt;
  const auto named = meshes_.find(parts->front().substr(1));
  const std::optional<Mesh> mesh = named == meshes_.end() ? std::nullopt : parseMesh(named->second);
  const auto dimensions = itemsIn((*parts)[1]);
  if (!mesh || !dimensions) return std::nullopt;
  if (mesh->axes.empty())
    return mesh->devices.empty() ? "{replicated}" : absl::StrCat("{maximal device=", mesh->devices.front(), "}");

  Tiling tiling(*mesh);
  for (const std::string_view dimension : *dimensions) {
    // A priority may follow the axes.
    const auto axes = itemsIn(dimension.substr(0, dimension.rfind('}') + 1));
    if (!axes || !tiling.addDimension(*axes)) return std::nullopt;
  }
  return std::move(tiling).text();
}

std::string tupleSharding(const std::vector<std::string>& members) { return "{" + absl::StrJoin(members, ", ") + "}"; }

}  // namespace opdiff::translate

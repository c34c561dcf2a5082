// Shardy's shardings, which name a mesh's axes, as HLO's, which tile a list of devices.
//
//   meshes.add("mesh", R"(<["x"=2, "y"=2]>)");
//   meshes.hloSharding(R"(<@mesh, [{"x"}, {}]>)");  // "{devices=[2,1,2]<=[4] last_tile_dim_replicate}"
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff::translate {

class Meshes {
 public:
  void add(std::string_view name, std::string_view text) { meshes_.emplace(name, text); }
  bool empty() const { return meshes_.empty(); }
  // As one MLIR dictionary, in its canonical form.
  std::string text() const;

  // Nothing for sub-axes, unreduced axes and text that is no sharding.
  std::optional<std::string> hloSharding(std::string_view sharding) const;

 private:
  std::map<std::string, std::string, std::less<>> meshes_;
};

// "{{replicated}, {manual}}"
std::string tupleSharding(const std::vector<std::string>& members);

}  // namespace opdiff::translate

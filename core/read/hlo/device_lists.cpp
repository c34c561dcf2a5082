#include "core/read/hlo/device_lists.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

// So that no product of two sizes overflows.
constexpr std::int64_t kMostDevices = std::int64_t{1} << 30;
constexpr std::int64_t kMostDevicesListed = 16;
// Of a mesh that is transposed itself, which takes a few bytes to write and must be listed to be read.
constexpr std::int64_t kMostDevicesExpanded = 1 << 13;

using Devices = std::vector<std::int64_t>;

// A transposed iota counts through its devices like an odometer.
struct Wheel {
  std::int64_t size = 1;
  std::int64_t stride = 1;
};
// The slowest first.
using Iota = std::vector<Wheel>;

std::optional<Devices> numbersOf(absl::string_view list) {
  if (list.empty()) return std::nullopt;
  Devices numbers;
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    const std::int64_t number = parseInteger(toStd(item)).value_or(-1);
    if (number < 0 || number > kMostDevices) return std::nullopt;
    numbers.push_back(number);
  }
  return numbers;
}

std::int64_t deviceCount(const Iota& iota) {
  std::int64_t count = 1;
  for (const Wheel& wheel : iota) count = std::min(count * wheel.size, kMostDevices + 1);
  return count;
}

// Without wheels of one place, and with those joined that turn as one.
Iota simplest(const Iota& iota) {
  Iota joined;
  for (const Wheel& wheel : iota) {
    if (wheel.size == 1) continue;
    if (!joined.empty() && joined.back().stride == wheel.size * wheel.stride) {
      joined.back() = {joined.back().size * wheel.size, wheel.stride};
    } else {
      joined.push_back(wheel);
    }
  }
  return joined;
}

Iota byStride(Iota iota) {
  std::ranges::sort(iota, std::greater(), &Wheel::stride);
  return iota;
}

// The wheels that those `taken` leave of `count` devices. Nothing if they overlap or do not fit.
std::optional<Iota> otherWheels(const Iota& taken, std::int64_t count) {
  Iota others;
  for (const Wheel& wheel : byStride(simplest(taken))) {
    const std::int64_t reach = wheel.size * wheel.stride;
    if (count % reach != 0) return std::nullopt;
    others.push_back({count / reach, reach});
    count = wheel.stride;
  }
  others.push_back({count, 1});
  return simplest(others);
}

std::optional<Iota> rowMajor(const Devices& sizes) {
  Iota iota(sizes.size());
  std::int64_t stride = 1;
  for (std::size_t i = sizes.size(); i-- > 0;) {
    iota[i] = {sizes[i], stride};
    stride *= sizes[i];
    if (stride == 0 || stride > kMostDevices) return std::nullopt;
  }
  return iota;
}

// "[2,4]T(1,0)"
std::optional<Iota> parseIota(const std::string& text) {
  static const RE2 kIota(R"(\[([\d,]+)\](?:T\(([\d,]+)\))?)");
  std::string sizesText;
  std::string orderText;
  if (!RE2::FullMatch(text, kIota, &sizesText, &orderText)) return std::nullopt;
  const std::optional<Devices> sizes = numbersOf(sizesText);
  std::optional<Iota> plain = sizes ? rowMajor(*sizes) : std::nullopt;
  if (!plain || orderText.empty()) return plain;
  std::optional<Devices> order = numbersOf(orderText);
  if (!order || order->size() != plain->size()) return std::nullopt;
  Iota iota;
  for (const std::int64_t axis : *order) {
    // A wheel that is taken leaves one of no size.
    if (axis >= std::ssize(*plain) || (*plain)[axis].size == 0) return std::nullopt;
    iota.push_back(std::exchange((*plain)[axis], {0}));
  }
  return iota;
}

Devices listed(const Iota& iota) {
  Devices devices{0};
  for (const Wheel& wheel : simplest(iota)) {
    Devices longer;
    for (const std::int64_t device : devices) {
      for (std::int64_t place = 0; place < wheel.size; ++place) longer.push_back(device + place * wheel.stride);
    }
    devices = std::move(longer);
  }
  return devices;
}

std::optional<Iota> asIota(const Devices& devices) {
  const std::int64_t count = std::ssize(devices);
  Iota iota;
  for (std::int64_t step = 1; step < count; step *= iota.front().size) {
    Wheel wheel{2, devices[step]};
    while (wheel.size * step < count && devices[wheel.size * step] == wheel.size * wheel.stride) ++wheel.size;
    if (wheel.stride == 0) return std::nullopt;
    iota.insert(iota.begin(), wheel);
  }
  if (deviceCount(iota) != count || listed(iota) != devices) return std::nullopt;
  const std::optional<Iota> others = otherWheels(iota, count);
  return others && others->empty() ? std::optional(iota) : std::nullopt;
}

std::string iotaSpelling(const Iota& iota) {
  const Iota wheels = simplest(iota);
  if (wheels.size() < 2) return absl::StrCat("<=[", deviceCount(wheels), "]");
  const Iota axes = byStride(wheels);
  Devices sizes;
  Devices order;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    sizes.push_back(axes[i].size);
    order.push_back(std::ranges::find(axes, wheels[i].stride, &Wheel::stride) - axes.begin());
  }
  return absl::StrCat("<=[", absl::StrJoin(sizes, ","), "]T(", absl::StrJoin(order, ","), ")");
}

std::string listedGroups(const Devices& devices, std::int64_t groupSize) {
  std::string text = "{{";
  for (std::int64_t i = 0; i < std::ssize(devices); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : i % groupSize == 0 ? "},{" : ",", devices[i]);
  }
  return text + "}}";
}

std::string groupsOfIota(const Iota& iota, std::int64_t groupSize) {
  const std::int64_t count = deviceCount(iota);
  if (count <= kMostDevicesListed) return listedGroups(listed(iota), groupSize);
  return absl::StrCat("[", count / groupSize, ",", groupSize, "]", iotaSpelling(iota));
}

std::string groupsOfList(const Devices& devices, std::int64_t groupSize) {
  const std::optional<Iota> iota = asIota(devices);
  return iota ? groupsOfIota(*iota, groupSize) : listedGroups(devices, groupSize);
}

// "{{0,1},{2,3}}"
std::optional<std::string> respellListed(absl::string_view text) {
  if (!absl::ConsumePrefix(&text, "{{") || !absl::ConsumeSuffix(&text, "}}")) return std::nullopt;
  Devices devices;
  std::size_t groupSize = 0;
  for (const absl::string_view each : absl::StrSplit(text, "},{")) {
    const std::optional<Devices> group = numbersOf(each);
    if (!group || (groupSize != 0 && group->size() != groupSize)) return std::nullopt;
    groupSize = group->size();
    devices.insert(devices.end(), group->begin(), group->end());
  }
  return groupsOfList(devices, static_cast<std::int64_t>(groupSize));
}

// "[2,2]<=[4]"
std::optional<std::string> respellIota(const std::string& text) {
  static const RE2 kGroups(R"(\[(\d{1,9}),(\d{1,9})\]<=(.*))");
  std::int64_t groupCount = 0;
  std::int64_t groupSize = 0;
  std::string iotaText;
  if (!RE2::FullMatch(text, kGroups, &groupCount, &groupSize, &iotaText)) return std::nullopt;
  const std::optional<Iota> iota = parseIota(iotaText);
  if (!iota || deviceCount(*iota) != groupCount * groupSize) return std::nullopt;
  return groupsOfIota(*iota, groupSize);
}

class MeshAxes {
 public:
  // "a=2,b=4"
  static std::optional<MeshAxes> parse(absl::string_view text) {
    MeshAxes mesh;
    Devices sizes;
    for (const absl::string_view axis : absl::StrSplit(text, ',')) {
      const std::pair<std::string, absl::string_view> parts = absl::StrSplit(axis, absl::MaxSplits('=', 1));
      const std::optional<Devices> size = numbersOf(parts.second);
      if (!size || !mesh.places_.try_emplace(parts.first, std::ssize(sizes)).second) return std::nullopt;
      sizes.push_back(size->front());
    }
    std::optional<Iota> wheels = rowMajor(sizes);
    if (!wheels) return std::nullopt;
    mesh.wheels_ = *std::move(wheels);
    return mesh;
  }

  std::int64_t size() const { return deviceCount(wheels_); }

  // "b,a:(1)2". An axis goes by its name or its number, and "(m)k" is the part of size k that follows one of size m.
  std::optional<Iota> wheelsOf(absl::string_view references) const {
    static const RE2 kPart(R"((.*):\((\d{1,9})\)(\d{1,9}))");
    Iota found;
    for (const absl::string_view reference : absl::StrSplit(references, ',', absl::SkipEmpty())) {
      const std::string whole(reference);
      std::string name;
      std::int64_t before = 1;
      std::int64_t part = 1;
      const bool isPart = RE2::FullMatch(whole, kPart, &name, &before, &part);
      const auto named = places_.find(isPart ? name : whole);
      const std::int64_t place =
          named == places_.end() ? parseInteger(isPart ? name : whole).value_or(-1) : named->second;
      if (place < 0 || place >= std::ssize(wheels_)) return std::nullopt;
      const Wheel& axis = wheels_[place];
      if (before * part == 0 || axis.size % (before * part) != 0) return std::nullopt;
      found.push_back(isPart ? Wheel{part, axis.stride * axis.size / (before * part)} : axis);
    }
    return found;
  }

 private:
  absl::flat_hash_map<std::string, std::int64_t> places_;
  Iota wheels_;
};

std::optional<Devices> devicesOfMesh(const std::string& ids) {
  const std::optional<Iota> iota = parseIota(ids);
  return iota && deviceCount(*iota) <= kMostDevicesExpanded ? listed(*iota) : numbersOf(ids);
}

// "mesh[a=2,b=2],device_ids=(0,2,3,1){b}": a group's members differ only along the axes in braces.
std::optional<std::string> respellMesh(const std::string& text) {
  static const RE2 kMesh(R"(mesh\[([^\]]*)\](?:,?device_ids=\((.*)\))?\{(.*)\})");
  std::string axes;
  std::string ids;
  std::string references;
  if (!RE2::FullMatch(text, kMesh, &axes, &ids, &references)) return std::nullopt;
  const std::optional<MeshAxes> mesh = MeshAxes::parse(axes);
  if (!mesh) return std::nullopt;
  const std::optional<Iota> within = mesh->wheelsOf(references);
  if (!within || deviceCount(*within) > mesh->size()) return std::nullopt;
  std::optional<Iota> iota = otherWheels(*within, mesh->size());
  if (!iota) return std::nullopt;
  iota->insert(iota->end(), within->begin(), within->end());
  if (ids.empty()) return groupsOfIota(*iota, deviceCount(*within));

  const std::optional<Devices> byPlace = devicesOfMesh(ids);
  if (!byPlace || std::ssize(*byPlace) != mesh->size()) return std::nullopt;
  Devices devices = listed(*iota);
  for (std::int64_t& device : devices) device = (*byPlace)[device];
  return groupsOfList(devices, deviceCount(*within));
}

// "<=[4]" or "0,1,2,3"
std::string canonicalTiling(const std::string& devices) {
  const std::optional<Devices> list = numbersOf(devices);
  const std::optional<Iota> iota = list                        ? asIota(*list)
                                   : devices.starts_with("<=") ? parseIota(devices.substr(2))
                                                               : std::nullopt;
  return iota ? iotaSpelling(*iota) : devices;
}

}  // namespace

std::string canonicalGroups(std::string_view groups) {
  const std::string bare = absl::StrReplaceAll(toAbsl(groups), {{" ", ""}, {"'", ""}, {"\"", ""}});
  const std::optional<std::string> respelt = bare.starts_with('{')   ? respellListed(bare)
                                             : bare.starts_with('[') ? respellIota(bare)
                                                                     : respellMesh(bare);
  return respelt ? *respelt : std::string(groups);
}

std::string withCanonicalTilings(std::string_view sharding) {
  constexpr std::string_view kOpening = "devices=[";
  std::string text;
  for (std::size_t at = 0; (at = sharding.find(kOpening)) != std::string_view::npos;) {
    const std::size_t close = sharding.find(']', at);
    if (close == std::string_view::npos) break;
    const std::size_t end = std::min(sharding.find_first_not_of("0123456789,<=[]T()", close), sharding.size());
    text += sharding.substr(0, close + 1);
    text += canonicalTiling(std::string(sharding.substr(close + 1, end - close - 1)));
    sharding.remove_prefix(end);
  }
  return text.append(sharding);
}

}  // namespace opdiff::hlo

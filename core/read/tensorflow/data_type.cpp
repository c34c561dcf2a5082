#include "core/read/tensorflow/data_type.h"

#include <array>
#include <utility>

#include "core/base/hash.h"
#include "core/read/tensorflow/graph_def.pb.h"

namespace opdiff::tf {
namespace {

// By number.
constexpr auto kNames = std::to_array<std::string_view>({
    "invalid",       "f32",        "f64",      "s32",     "u8",     "s16",  "s8",     "string",   "c64",
    "s64",           "pred",       "qint8",    "quint8",  "qint32", "bf16", "qint16", "quint16",  "u16",
    "c128",          "f16",        "resource", "variant", "u32",    "u64",  "f8e5m2", "f8e4m3fn", "f8e4m3fnuz",
    "f8e4m3b11fnuz", "f8e5m2fnuz", "s4",       "u4",      "s2",     "u2",
});
constexpr int kCount = kNames.size();
// Added to a type's number, it makes the type of a reference to a variable.
constexpr int kReferenceOffset = 100;

constexpr auto kQuantized = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"qint8", "s8"}, {"quint8", "u8"}, {"qint16", "s16"}, {"quint16", "u16"}, {"qint32", "s32"}});

}  // namespace

std::string dataTypeName(int type) {
  if (type >= 0 && type < kCount) return std::string(kNames[type]);
  if (type > kReferenceOffset && type < kReferenceOffset + kCount)
    return std::string(kNames[type - kReferenceOffset]) + "_ref";
  return "type#" + std::to_string(type);
}

int dataTypeNumber(const std::string& name) {
  if (DataType known{}; DataType_Parse(name, &known)) return known;
  constexpr int kLeast = 100'000'000;
  return kLeast + static_cast<int>(hashBytes(name) % kLeast);
}

std::string unknownTypeWarning(const std::string& name) {
  return "the unknown type " + name + " is shown as " + dataTypeName(dataTypeNumber(name));
}

std::string_view storageName(std::string_view name) {
  for (const auto& [quantized, storage] : kQuantized) {
    if (name == quantized) return storage;
  }
  return name;
}

}  // namespace opdiff::tf

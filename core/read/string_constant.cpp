#include "core/read/string_constant.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <memory>
#include <span>

#include "core/base/text.h"
#include "core/read/stored_tensor.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestString = 200;
constexpr std::size_t kBeginningWidth = 40;
constexpr std::size_t kStringPreviewWidth = 24;
constexpr std::size_t kMostStringsInFull = 16;

// The last string repeats to the end.
std::shared_ptr<const Tensor> hashesOf(std::span<const std::string_view> strings, std::size_t count) {
  const auto hashes = std::make_shared<std::vector<Hash>>();
  for (const std::string_view string : strings) hashes->push_back(hashBytes(string));
  const auto take = [hashes](std::size_t& next) { return (*hashes)[std::min(next++, hashes->size() - 1)]; };
  Tensor tensor = storedStrings(static_cast<std::int64_t>(count), std::size_t{0}, take);
  tensor.repeats = tensor.count - std::ssize(strings);
  return std::make_shared<const Tensor>(std::move(tensor));
}

}  // namespace

std::string stringText(std::string_view bytes) {
  const auto escaped = [](std::string_view part) {
    if (part.find_first_of("\\\"") == std::string_view::npos) return printable(part);
    return printable(absl::StrReplaceAll(toAbsl(part), {{"\\", "\\\\"}, {"\"", "\\\""}}));
  };
  if (bytes.size() <= kLongestString) return '"' + escaped(bytes) + '"';
  return absl::StrFormat("\"%s\" %s", shortened(escaped(bytes.substr(0, kLongestString)), kBeginningWidth),
                         opaqueText(bytes).value);
}

ConstantText stringsText(std::vector<std::string_view> strings, std::size_t count) {
  if (count == 0) return {"{}", "{}"};
  strings.resize(std::clamp<std::size_t>(strings.size(), 1, count));
  while (strings.size() > 1 && strings.back() == strings[strings.size() - 2]) strings.pop_back();

  std::shared_ptr<const Tensor> tensor = count > kMostStringsInFull ? hashesOf(strings, count) : nullptr;
  std::string text = stringText(strings.front());
  if (strings.size() == 1)
    return {count == 1 ? text : "all " + text, shortened(text, kStringPreviewWidth), std::move(tensor)};
  text = "{" + text;
  if (count <= kMostStringsInFull) {
    for (std::size_t i = 1; i < count; ++i) text += ", " + stringText(strings[std::min(i, strings.size() - 1)]);
    text += '}';
  } else {
    Hash hash = 0;
    for (const std::string_view string : strings) hash = mixHash(hash, hashBytes(string));
    absl::StrAppendFormat(&text, ", …} %s values, hash %016x", withCommas(static_cast<std::int64_t>(count)), hash);
  }
  return {text, shortened(text, kStringPreviewWidth), std::move(tensor)};
}

ConstantText opaqueText(std::string_view bytes) {
  const std::string size = counted(static_cast<std::int64_t>(bytes.size()), "byte");
  return {absl::StrFormat("%s, hash %016x", size, hashBytes(bytes)), size};
}

}  // namespace opdiff

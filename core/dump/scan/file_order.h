// Makes sense of files that are dropped straight from a dump folder. Only names and times are looked at.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>

namespace opdiff {

// Above 0 for a name with words such as "after" or "new", below for "before" or "old". Words that two names share
// cancel out when the two are compared.
std::ptrdiff_t latenessOf(const std::filesystem::path& name);

// Before, then after. Decided by dump stage; else by words such as "before" and "after", or "old" and "new", in the
// files' names and then in their folders'; else by modification time. A tie keeps the given order.
std::array<std::filesystem::path, 2> orderPair(const std::filesystem::path& a, const std::filesystem::path& b);

// The module that XLA dumped beside a buffer assignment, a report, a drawing, generated code or its options.
// Nothing if `path` is not such a file, or if the module is not there.
std::optional<std::filesystem::path> moduleOfSideFile(const std::filesystem::path& path);

}  // namespace opdiff

// Returning early on an absl::Status, which Debian's Abseil has no macros for.
//
//   OPDIFF_RETURN_IF_ERROR(file.write(bytes));
//   OPDIFF_ASSIGN_OR_RETURN(const Module module, parse(text));
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <string>
#include <utility>

#define OPDIFF_RETURN_IF_ERROR(expression)                                                 \
  do {                                                                                     \
    if (absl::Status opdiffStatus = (expression); !opdiffStatus.ok()) return opdiffStatus; \
  } while (false)

#define OPDIFF_JOIN_TOKENS(a, b) a##b
#define OPDIFF_JOIN(a, b) OPDIFF_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define OPDIFF_ASSIGN_OR_RETURN(target, expression)                                                   \
  auto OPDIFF_JOIN(opdiffResult, __LINE__) = (expression);                                            \
  if (!OPDIFF_JOIN(opdiffResult, __LINE__).ok()) return OPDIFF_JOIN(opdiffResult, __LINE__).status(); \
  target = *std::move(OPDIFF_JOIN(opdiffResult, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace opdiff {

inline std::string messageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace opdiff

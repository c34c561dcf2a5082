// Finds nodes by name or by origin in every step of a dump.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/diff/options.h"
#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

struct NodePlace {
  std::size_t step = 0;
  NodeId node = kNone;
};

// One name in one timeline.
struct NameHit {
  static constexpr std::size_t kMostPerTimeline = 50;

  std::size_t timeline = 0;
  std::string name;
  // As they are in the last step that has the name.
  std::string graph;
  std::string op;
  NodePlace first;
  NodePlace last;
  // It is one of the kernels that an origin ends in.
  bool isOutcome = false;
};

// The node of a name, written NAME or GRAPH:NAME. The entry graph's is preferred.
std::optional<NodeId> findNamedNode(const Module& module, std::string_view name);

// The last step in which findNamedNode finds it, if any does.
absl::StatusOr<std::optional<NodePlace>> findLastPlace(const Timeline& timeline, std::string_view name,
                                                       const std::stop_token& stop = {});

// Finds the names that contain `text`, in either case, using every core. Damaged steps are passed over.
// The hits of a timeline come once it is searched, the shortest names first, so an exact match leads. `onHit` is called
// one call at a time, from any thread, and never after the return.
absl::Status searchNames(std::span<const Timeline> timelines, std::string_view text,
                         const std::function<void(NameHit)>& onHit, const std::stop_token& stop = {});

// The same for a source line or an op name: the kernels that it ends in, and then its nodes under each name that they
// had on the way.
absl::Status searchOrigin(std::span<const Timeline> timelines, std::string_view origin, const DiffOptions& options,
                          const std::function<void(NameHit)>& onHit, const std::stop_token& stop = {});

}  // namespace opdiff

#include "core/dump/blame/name_search.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/diff/node_names.h"
#include "core/dump/blame/lineage.h"
#include "core/dump/step_reader.h"
#include "core/dump/step_walk.h"
#include "core/dump/stored_file.h"
#include "core/read/formats.h"
#include "core/read/read_file.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostNamesOnTheWay = 200;

// An underscore also finds what a kernel's name spells so.
class Needle {
 public:
  explicit Needle(std::string_view text)
      : pattern_(absl::StrReplaceAll(RE2::QuoteMeta({text.data(), text.size()}), {{"_", "[_.-]"}}), options()),
        isWrittenAsIs_(
            std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {}

  bool isIn(std::string_view text) const { return RE2::PartialMatch({text.data(), text.size()}, pattern_); }

  // Null if the step is damaged, or its text shows that no name holds the needle. That is far quicker than parsing.
  std::shared_ptr<const Module> readIfPromising(const Step& step, const std::stop_token& stop) const {
    absl::StatusOr<std::string> bytes = stepBytes(step, stop);
    if (!bytes.ok()) return nullptr;
    const auto makesUpNames = [&](const Format& format) { return format.makesUpNames && format.looksLike(*bytes); };
    if (isWrittenAsIs_ && isText(*bytes) && std::ranges::none_of(formats(), makesUpNames) && !isIn(*bytes))
      return nullptr;
    return readBytes(step.stored->name, *std::move(bytes), stop).value_or(nullptr);
  }

 private:
  static RE2::Options options() {
    RE2::Options options(RE2::Latin1);
    options.set_case_sensitive(false);
    return options;
  }

  RE2 pattern_;
  bool isWrittenAsIs_;
};

// The best hits so far: the shortest names.
class Hits {
 public:
  void add(const NameHit& hit) {
    const auto [known, isNew] = hits_.try_emplace({hit.name.size(), hit.name}, hit);
    if (!isNew && hit.last.step != known->second.last.step) {
      const NodePlace first = known->second.first;
      known->second = hit;
      known->second.first = first;
    }
    if (hits_.size() > NameHit::kMostPerTimeline) hits_.erase(std::prev(hits_.end()));
  }

  void handOver(const std::function<void(NameHit)>& onHit) const {
    for (const auto& [key, hit] : hits_) onHit(hit);
  }

 private:
  std::map<std::pair<std::size_t, std::string>, NameHit> hits_;
};

}  // namespace

std::optional<NodeId> findNamedNode(const Module& module, std::string_view name) {
  const std::vector<NodeId> named = nodesNamed(module, name);
  if (named.empty()) return std::nullopt;
  const auto inEntry = std::ranges::find(named, module.entry(), [&](NodeId id) { return module.node(id).graph; });
  return inEntry != named.end() ? *inEntry : named.front();
}

absl::StatusOr<std::optional<NodePlace>> findLastPlace(const Timeline& timeline, std::string_view name,
                                                       const std::stop_token& stop) {
  const Needle needle(withoutSigil(name.substr(name.rfind(':') + 1)));
  std::optional<NodePlace> place;
  const auto search = [&](std::size_t index, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
    const std::size_t step = timeline.steps.size() - 1 - index;
    const std::shared_ptr<const Module> module = needle.readIfPromising(timeline.steps[step], ending);
    return [&place, step, node = module ? findNamedNode(*module, name) : std::nullopt] {
      if (node) place = {step, *node};
      return !node;
    };
  };
  OPDIFF_RETURN_IF_ERROR(runInOrder(timeline.steps.size(), Backlog::kAny, search, stop));
  return place;
}

absl::Status searchNames(std::span<const Timeline> timelines, std::string_view text,
                         const std::function<void(NameHit)>& onHit, const std::stop_token& stop) {
  const Needle needle(withoutSigil(text));
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (std::size_t timeline = 0; timeline < timelines.size(); ++timeline) {
    for (std::size_t step = 0; step < timelines[timeline].steps.size(); ++step) places.emplace_back(timeline, step);
  }

  Hits total;
  const auto search = [&](std::size_t index, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
    const std::size_t timeline = places[index].first;
    const std::size_t step = places[index].second;
    const std::shared_ptr<const Module> module = needle.readIfPromising(timelines[timeline].steps[step], ending);
    Hits hits;
    for (NodeId id = 0; module && id < module->nodes().size(); ++id) {
      const Node& node = module->node(id);
      if (!needle.isIn(node.name.view())) continue;
      hits.add(
          {timeline, node.name.str(), module->graph(node.graph).name.str(), node.op.str(), {step, id}, {step, id}});
    }
    return [&total, &onHit, hits = std::move(hits), isLast = step + 1 == timelines[timeline].steps.size()] {
      hits.handOver([&total](const NameHit& hit) { total.add(hit); });
      if (isLast) std::exchange(total, {}).handOver(onHit);
      return true;
    };
  };
  return runInOrder(places.size(), Backlog::kAny, search, stop);
}

absl::Status searchOrigin(std::span<const Timeline> timelines, std::string_view origin, const DiffOptions& options,
                          const std::function<void(NameHit)>& onHit, const std::stop_token& stop) {
  for (std::size_t index = 0; index < timelines.size(); ++index) {
    const Timeline& timeline = timelines[index];
    OPDIFF_ASSIGN_OR_RETURN(const bool isMentioned, mentionsOrigin(timeline, origin, stop));
    if (!isMentioned) continue;
    OPDIFF_ASSIGN_OR_RETURN(const Lineage lineage,
                            lineageOf(timeline, origin, timeline.steps.size() - 1, options, {}, stop));
    std::set<std::pair<std::string, std::string>> told;
    for (const Kernel& kernel : lineage.kernels) {
      const NodePlace place{lineage.step, kernel.node};
      onHit({index, kernel.name, kernel.graph, kernel.op, place, place, /*isOutcome=*/true});
    }
    for (const NodeEvent& event : lineage.events) {
      const NodePlace place{event.step, event.node};
      if (event.node != kNone && told.size() < kMostNamesOnTheWay && told.emplace(event.name, event.op).second)
        onHit({index, event.name, event.graph, event.op, place, place});
    }
  }
  return absl::OkStatus();
}

}  // namespace opdiff

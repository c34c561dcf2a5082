// Estimates memory by doing roughly what XLA's buffer assignment does. Values that must share a buffer form a group.
// Arguments and outputs get a block each, and a donated argument shares its block with an output. The other groups, the
// largest first, move into an output's block while that is idle. The rest are temporaries, packed without gaps.
#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "core/base/grouped.h"
#include "core/base/saturating.h"
#include "core/cost/memory/occupancy.h"
#include "core/cost/memory/overwrites.h"
#include "core/cost/memory/value_flow.h"
#include "core/cost/memory_sources.h"
#include "core/graph/cost_rules.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

// When a buffer is in use, in half steps: an instruction reads in the first half, and writes in the second. So an
// operand that may be overwritten is dead before the result is born, and any other is not.
struct HalfSteps {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

// The block of an output, which other values may use while it is idle.
class HostBlock {
 public:
  explicit HostBlock(std::int64_t bytes) : bytes_(bytes) {}

  std::int64_t bytes() const { return bytes_; }

  bool isIdle(HalfSteps time) const {
    const auto after = busy_.upper_bound(time.last);
    return after == busy_.begin() || std::prev(after)->second < time.first;
  }

  void occupy(HalfSteps time) {
    auto after = busy_.upper_bound(time.last);
    while (after != busy_.begin() && std::prev(after)->second >= time.first) {
      time = {std::min(time.first, std::prev(after)->first), std::max(time.last, std::prev(after)->second)};
      busy_.erase(std::prev(after));
    }
    busy_.emplace_hint(after, time.first, time.last);
  }

 private:
  std::int64_t bytes_;
  // From first to last. They do not overlap.
  std::map<std::uint64_t, std::uint64_t> busy_;
};

// What is known of a group, at the value that stands for it.
struct ValueGroup {
  FlowValueId argument = kNone;
  FlowValueId result = kNone;
  // It takes none of the device's memory that is counted: it is a constant, or lies on the host or in an output.
  bool isFree = false;

  bool isTemp() const { return argument == kNone && result == kNone && !isFree; }
};

class MemoryEstimator {
 public:
  explicit MemoryEstimator(const Module& module)
      : module_(module), flow_(traceValues(module, parts_, nullptr)), overwrites_(module) {}

  std::optional<Memory> estimate() && {
    if (flow_.schedule.empty() || !measureValues()) return std::nullopt;
    leaders_.resize(flow_.values.size());
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (const auto& [one, other] : flow_.aliases) join(one, other);
    findOverwrites();
    classifyGroups();
    donate();
    fillOutputs();
    takeOverOperands();

    Memory memory{.quality = Quality::kEstimate, .schedule = std::move(flow_.schedule)};
    addBuffers(memory);
    drawCurve(memory);
    memory.total = memory.curve[memory.peak];
    return memory;
  }

 private:
  bool measureValues() {
    std::int64_t sum = 0;
    for (const FlowValue& value : flow_.values) {
      const std::optional<std::int64_t> bytes = bufferBytes(*value.type);
      if (!bytes) return false;
      sum = saturatingSum(sum, bytes_.emplace_back(*bytes));
    }
    return sum < kSaturated;
  }

  FlowValueId leaderOf(FlowValueId value) {
    while (leaders_[value] != value) value = leaders_[value] = leaders_[leaders_[value]];
    return value;
  }

  // The earliest value leads.
  void join(FlowValueId one, FlowValueId other) {
    const FlowValueId a = leaderOf(one);
    const FlowValueId b = leaderOf(other);
    leaders_[std::max(a, b)] = std::min(a, b);
  }

  ValueGroup& groupOf(FlowValueId value) { return groups_[leaderOf(value)]; }
  const Node& definerOf(FlowValueId value) const { return module_.node(flow_.values[value].place.first); }

  void findOverwrites() {
    heirs_.assign(flow_.values.size(), kNone);
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      const FlowValue& value = flow_.values[id];
      const auto [node, part] = value.place;
      if (value.type->isTuple || flow_.schedule[value.first] != node || flow_.operands[value.first].empty()) continue;
      // The parts of a flat tuple count from 1.
      const std::optional<std::size_t> updated = overwrites_.updatedOperand(node, static_cast<std::int32_t>(part) - 1);
      const std::span<const FlowValueId> operands = flow_.operands[value.first];
      if (updated && *updated < operands.size() && diesInto(operands[*updated], id)) {
        join(operands[*updated], id);
      } else if (part == 0) {
        findHeir(id, operands);
      }
    }
  }

  bool diesInto(FlowValueId operand, FlowValueId result) const {
    return operand != kNone && flow_.values[operand].last == flow_.values[result].first &&
           bytes_[operand] == bytes_[result] && definerOf(operand).opClass != OpClass::kConstant &&
           spaceOf(*flow_.values[operand].type) == spaceOf(*flow_.values[result].type);
  }

  void findHeir(FlowValueId result, std::span<const FlowValueId> operands) {
    const FlowValue& made = flow_.values[result];
    if (definerOf(result).opClass == OpClass::kCopy) return;
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
      if (diesInto(operands[slot], result) && flow_.values[operands[slot]].type == made.type &&
          overwrites_.mayOverwrite(made.place.first, slot)) {
        heirs_[operands[slot]] = result;
      }
    }
  }

  void classifyGroups() {
    groups_.resize(flow_.values.size());
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      const Node& node = definerOf(id);
      if (isArgument(module_, flow_.values[id].place.first)) groupOf(id).argument = id;
      groupOf(id).isFree |= node.opClass == OpClass::kConstant || spaceOf(*flow_.values[id].type) == kHostSpace;
    }
    for (const FlowValueId result : flow_.results) groupOf(result).result = result;
  }

  // A donation does not say which output it is for. Frameworks pair those of one shape in order.
  void donate() {
    absl::flat_hash_map<NodeId, std::int64_t> offered;
    for (const Donation& donation : donationsOf(module_)) offered[donation.parameter] += donation.bytes;
    std::vector<FlowValueId> donors;
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      const FlowValue& value = flow_.values[id];
      if (groupOf(id).argument != id || value.type->isTuple || groupOf(id).isFree) continue;
      std::int64_t& left = offered[value.place.first];
      if (left < value.type->bytes.value_or(0)) continue;
      left -= value.type->bytes.value_or(0);
      if (groupOf(id).result == kNone) donors.push_back(id);
    }
    std::ranges::stable_sort(donors, {}, [&](FlowValueId id) { return definerOf(id).position; });
    pairDonors(donors, [&](FlowValueId id) { return flow_.values[id].type->shape.hash(); });
    pairDonors(donors, [&](FlowValueId id) { return static_cast<Hash>(bytes_[id]); });
  }

  template <typename KeyOf>
  void pairDonors(const std::vector<FlowValueId>& donors, const KeyOf& keyOf) {
    absl::flat_hash_map<Hash, std::deque<FlowValueId>> waiting;
    for (const FlowValueId donor : donors) {
      if (groupOf(donor).result == kNone) waiting[keyOf(donor)].push_back(donor);
    }
    for (const FlowValueId result : flow_.results) {
      const auto found = waiting.find(keyOf(result));
      if (found == waiting.end() || found->second.empty() || flow_.values[result].type->isTuple) continue;
      if (groupOf(result).argument != kNone || groupOf(result).isFree) continue;
      const FlowValueId donor = found->second.front();
      found->second.pop_front();
      join(donor, result);
      groupOf(donor) = {.argument = donor, .result = result};
    }
  }

  HalfSteps timeOf(FlowValueId id) const {
    const FlowValue& value = flow_.values[id];
    return {2 * std::uint64_t{value.first} + 1, 2 * std::uint64_t{value.last} + (heirs_[id] == kNone ? 1 : 0)};
  }

  bool mayMove(FlowValueId leader) const {
    const Type& type = *flow_.values[leader].type;
    return leaders_[leader] == leader && !groups_[leader].isFree && !type.isTuple && spaceOf(type) == 0;
  }

  // Each group tries the smallest blocks that are large enough, and only so many that the time stays linear.
  void fillOutputs() {
    constexpr std::size_t kTriesInAll = 1 << 18;
    constexpr std::size_t kFewestTries = 8;
    std::vector<Grouped<FlowValueId>::Keyed> keyed;
    keyed.reserve(flow_.values.size());
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) keyed.emplace_back(leaderOf(id), id);
    const Grouped<FlowValueId> members(flow_.values.size(), keyed);

    std::vector<HostBlock> hosts;
    std::vector<FlowValueId> guests;
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      if (!mayMove(id)) continue;
      if (groups_[id].isTemp()) guests.push_back(id);
      if (groups_[id].result == kNone) continue;
      HostBlock& host = hosts.emplace_back(bytes_[id]);
      for (const FlowValueId member : members[id]) host.occupy(timeOf(member));
    }
    if (hosts.empty() || guests.empty()) return;
    std::ranges::stable_sort(hosts, {}, &HostBlock::bytes);
    std::ranges::stable_sort(guests, std::greater(), [&](FlowValueId id) { return bytes_[id]; });

    const std::size_t tries = std::max(kFewestTries, kTriesInAll / guests.size());
    for (const FlowValueId guest : guests) {
      const auto first = std::ranges::lower_bound(hosts, bytes_[guest], {}, &HostBlock::bytes);
      const auto end = first + std::min<std::ptrdiff_t>(tries, hosts.end() - first);
      const auto host = std::find_if(first, end, [&](const HostBlock& block) {
        return std::ranges::all_of(members[guest], [&](FlowValueId id) { return block.isIdle(timeOf(id)); });
      });
      if (host == end) continue;
      for (const FlowValueId member : members[guest]) host->occupy(timeOf(member));
      groups_[guest].isFree = true;
    }
  }

  // Among temporaries, XLA only lets a value take over an operand that it reads directly, and only if neither shares
  // its buffer with others. The operand then ends a step early, which is all that a curve without gaps sees of it.
  void takeOverOperands() {
    std::vector<bool> isShared(flow_.values.size());
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      if (leaderOf(id) != id) isShared[id] = isShared[leaderOf(id)] = true;
    }
    std::vector<bool> hasInherited(flow_.values.size());
    const auto isAlone = [&](FlowValueId id) { return id != kNone && !isShared[id] && groups_[id].isTemp(); };
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      const FlowValueId heir = heirs_[id];
      if (!isAlone(heir) || hasInherited[heir] || !isAlone(id)) continue;
      const auto consumerOf = [&](EdgeId use) { return module_.edge(use).consumer; };
      const std::span<const EdgeId> uses = module_.outputs(flow_.values[id].place.first);
      if (!std::ranges::binary_search(uses, flow_.values[heir].place.first, {}, consumerOf)) continue;
      hasInherited[heir] = true;
      --flow_.values[id].last;
    }
  }

  void addBuffers(Memory& memory) {
    std::vector<Occupant> occupants;
    for (FlowValueId id = 0; id < flow_.values.size(); ++id) {
      const FlowValue& value = flow_.values[id];
      const ValueGroup& group = groupOf(id);
      if (group.isFree || bytes_[id] == 0) continue;
      const bool isArgument = group.argument != kNone;
      if (group.isTemp()) {
        occupants.push_back({leaderOf(id), 0, bytes_[id], value.first, value.last, value.maker, value.type});
      } else if (id == (isArgument ? group.argument : group.result)) {
        memory.buffers.push_back({.kind = isArgument ? Buffer::Kind::kArgument : Buffer::Kind::kOutput,
                                  .node = isArgument ? value.place.first : value.maker,
                                  .shape = value.type->shape.str(),
                                  .bytes = bytes_[id],
                                  .last = static_cast<std::uint32_t>(memory.schedule.size() - 1),
                                  .isDonated = isArgument && group.result != kNone});
      }
    }
    addTemporaries(std::move(occupants), memory);
  }

  const Module& module_;
  TypeParts parts_;
  ValueFlow flow_;
  Overwrites overwrites_;
  // All by value.
  std::vector<std::int64_t> bytes_;
  std::vector<FlowValueId> leaders_;
  // The result that may overwrite it at its last use.
  std::vector<FlowValueId> heirs_;
  std::vector<ValueGroup> groups_;
};

}  // namespace

std::optional<Memory> estimateMemory(const Module& module) {
  if (!module.graph(module.entry()).scheduled) return std::nullopt;
  return MemoryEstimator(module).estimate();
}

}  // namespace opdiff

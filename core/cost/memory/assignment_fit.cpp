#include "core/cost/memory/assignment_fit.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "core/base/text_map.h"
#include "core/graph/interface.h"
#include "core/read/buffers/declared_aliases.h"

namespace opdiff {
namespace {

std::string quotedValue(const ValueName& name) {
  if (name.index.empty()) return absl::StrFormat("'%s'", name.instruction);
  return absl::StrFormat("'%s{%s}'", name.instruction, absl::StrJoin(name.index, ","));
}

// Of a tuple, only the table lies in the value.
bool hasShape(const Type& type, std::string_view written) {
  if (!type.isShaped()) return type.isTuple == written.starts_with('(');
  return type.shape == written.substr(0, written.find('{'));
}

class AssignmentFitter {
 public:
  AssignmentFitter(const Module& module, const BufferAssignment& assignment, const Source& file)
      : module_(module), assignment_(assignment), file_(file), isAliased_(assignment.values.size()) {
    // Fused instructions have no values, and are most of a module.
    for (const Graph& graph : module.graphs()) {
      if (graph.kind == GraphKind::kFusion) continue;
      for (const NodeId node : graph.nodes) nodes_.try_emplace(module.node(node).name.view(), node);
    }
    fitted_.values.resize(assignment.values.size());
  }

  absl::StatusOr<FittedAssignment> fit(const LiveRanges* ranges, const Source* rangesFile) && {
    for (std::uint32_t number = 0; number < assignment_.values.size(); ++number) {
      OPDIFF_RETURN_IF_ERROR(findValue(number));
    }
    OPDIFF_RETURN_IF_ERROR(file_.checkStop());
    OPDIFF_RETURN_IF_ERROR(followValues());
    OPDIFF_RETURN_IF_ERROR(checkAllocations());
    if (!module_.graph(module_.entry()).scheduled) {
      fitted_.schedule.clear();
    } else if (ranges != nullptr) {
      OPDIFF_ASSIGN_OR_RETURN(const std::vector<NodeId> sequence, sequenceOf(*ranges, *rangesFile));
      if (sequence == fitted_.schedule) OPDIFF_RETURN_IF_ERROR(checkRanges(*ranges, *rangesFile));
    }
    return std::move(fitted_);
  }

 private:
  std::string_view nameOf(NodeId node) const { return module_.node(node).name.view(); }

  absl::StatusOr<NodeId> nodeNamed(std::string_view name, const Source& file) const {
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) return misfitError(file, absl::StrFormat("the module has no instruction '%s'", name));
    return found->second;
  }

  absl::StatusOr<ResultPart> placeOf(const ValueName& name, const Source& file) {
    OPDIFF_ASSIGN_OR_RETURN(const NodeId node, nodeNamed(name.instruction, file));
    const std::optional<std::uint32_t> part = parts_.find(resultType(module_, node), name.index);
    if (!part) return misfitError(file, absl::StrFormat("the module has no value %s", quotedValue(name)));
    return ResultPart(node, *part);
  }

  bool holdsTiles() {
    const auto isTiledValue = [&](const AssignedValue& value) {
      const absl::StatusOr<ResultPart> place = placeOf(value.name, file_);
      return place.ok() && isTiled(parts_.part(resultType(module_, place->first), place->second));
    };
    if (!holdsTiles_) holdsTiles_ = std::ranges::any_of(assignment_.values, isTiledValue);
    return *holdsTiles_;
  }

  // Where a compiler has its own sizes, as a TPU's has for tiles and tables, they still follow from the type alone.
  absl::Status checkSize(const AssignedValue& value, const Type& type) {
    if (hasPlainSize(type) || (type.isTuple && !holdsTiles())) {
      const std::int64_t bytes = bufferBytes(type).value_or(0);
      if (value.size == bytes) return absl::OkStatus();
      return misfitError(file_, absl::StrFormat("%s has %d bytes here, and %d in the module", quotedValue(value.name),
                                                value.size, bytes));
    }
    const AssignedValue& like = *firstOfType_.try_emplace(&type, &value).first->second;
    if (like.size == value.size || type.isUnknown()) return absl::OkStatus();
    return misfitError(file_, absl::StrFormat("%s and %s have one type in the module, and two sizes here",
                                              quotedValue(like.name), quotedValue(value.name)));
  }

  absl::Status findValue(std::uint32_t number) {
    const AssignedValue& value = assignment_.values[number];
    const Allocation& allocation = assignment_.allocations[value.allocation];
    // No figure needs their instructions, which may lie inside fusions.
    if (allocation.isThreadLocal || (allocation.isConstant && !nodes_.contains(value.name.instruction))) {
      return absl::OkStatus();
    }
    OPDIFF_ASSIGN_OR_RETURN(const ResultPart place, placeOf(value.name, file_));
    const Type& type = parts_.part(resultType(module_, place.first), place.second);
    if (!value.shape.empty() && !hasShape(type, value.shape)) {
      return misfitError(file_, absl::StrFormat("%s is %s here, and %s in the module", quotedValue(value.name),
                                                value.shape.substr(0, value.shape.find('{')), type.shape.view()));
    }
    OPDIFF_RETURN_IF_ERROR(checkSize(value, type));
    if (!assigned_.try_emplace(place, number).second) {
      return misfitError(file_, absl::StrFormat("%s is listed twice", quotedValue(value.name)));
    }
    const Node& node = module_.node(place.first);
    if (isArgument(module_, place.first) && allocation.parameter != node.position) {
      return misfitError(file_, absl::StrFormat("%s is parameter %d in the module, but not here",
                                                quotedValue(value.name), node.position));
    }
    fitted_.values[number] = {.type = &type, .maker = place.first, .isArgument = isArgument(module_, place.first)};
    return absl::OkStatus();
  }

  absl::Status followValues() {
    ValueFlow flow = traceValues(module_, parts_, &assigned_);
    if (flow.unassigned) {
      return misfitError(file_, absl::StrFormat("a value of '%s' is missing", nameOf(flow.unassigned->first)));
    }
    for (FlowValueId rank = 0; const FlowValue& value : flow.values) {
      FittedValue& fitted = fitted_.values[assigned_.at(value.place)];
      fitted.rank = rank++;
      fitted.first = value.first;
      fitted.last = value.last;
      if (!fitted.isArgument) fitted.maker = value.maker;
    }
    for (const FlowValueId result : flow.results) {
      fitted_.values[assigned_.at(flow.values[result].place)].isResult = true;
    }
    fitted_.schedule = std::move(flow.schedule);
    for (const auto& [one, other] : flow.aliases) {
      OPDIFF_RETURN_IF_ERROR(joinValues(assigned_.at(flow.values[one].place), assigned_.at(flow.values[other].place)));
    }
    return absl::OkStatus();
  }

  absl::Status joinValues(std::uint32_t one, std::uint32_t other) {
    isAliased_[one] = isAliased_[other] = true;
    const AssignedValue& first = assignment_.values[one];
    const AssignedValue& second = assignment_.values[other];
    if (first.allocation != second.allocation || (first.offset == second.offset && first.size == second.size)) {
      return absl::OkStatus();
    }
    return misfitError(file_, absl::StrFormat("%s and %s are one buffer in the module, but not here",
                                              quotedValue(first.name), quotedValue(second.name)));
  }

  // The totals rest on the allocations' flags, so these must be what the module says.
  absl::Status checkAllocations() const {
    std::vector<bool> holdsArgument(assignment_.allocations.size());
    std::vector<bool> holdsResult(assignment_.allocations.size());
    for (std::size_t i = 0; i < fitted_.values.size(); ++i) {
      if (fitted_.values[i].isArgument) holdsArgument[assignment_.values[i].allocation] = true;
      if (fitted_.values[i].isResult) holdsResult[assignment_.values[i].allocation] = true;
    }
    std::vector<std::int64_t> aliased;
    for (std::size_t i = 0; i < assignment_.allocations.size(); ++i) {
      const Allocation& allocation = assignment_.allocations[i];
      if (allocation.parameter && !holdsArgument[i]) {
        return misfitError(file_, absl::StrFormat("allocation %d holds no parameter of the module", i));
      }
      if (holdsResult[i] != allocation.isOutput && allocation.size > 0) {
        return misfitError(file_, absl::StrFormat("allocation %d %s a result of the module", i,
                                                  holdsResult[i] ? "is no output, yet holds" : "does not hold"));
      }
      if (allocation.parameter && allocation.isOutput) aliased.push_back(*allocation.parameter);
    }
    return checkDonations(std::move(aliased));
  }

  absl::Status checkDonations(std::vector<std::int64_t> aliased) const {
    // A parameter that is returned as it is lives out without being donated.
    for (const FittedValue& value : fitted_.values) {
      if (value.isArgument && value.isResult) return absl::OkStatus();
    }
    std::vector<std::int64_t> declared;
    for (const DeclaredAlias& alias : declaredAliases(module_)) declared.push_back(alias.input);
    std::ranges::sort(declared);
    std::ranges::sort(aliased);
    if (aliased == declared) return absl::OkStatus();
    return misfitError(file_, "other arguments are donated here than in the module");
  }

  // Releases differ in where they put callees, but each graph runs in its own order.
  absl::StatusOr<std::vector<NodeId>> sequenceOf(const LiveRanges& live, const Source& file) const {
    std::vector<NodeId> sequence;
    std::vector<std::size_t> counts(module_.graphs().size());
    for (const std::string_view name : live.sequence) {
      OPDIFF_ASSIGN_OR_RETURN(const NodeId node, nodeNamed(name, file));
      const Graph& graph = module_.graph(module_.node(node).graph);
      const std::size_t place = counts[module_.node(node).graph]++;
      if (place >= graph.nodes.size() || (graph.scheduled && graph.nodes[place] != node)) {
        return misfitError(file, absl::StrFormat("'%s' has another place in the module's schedule", name));
      }
      sequence.push_back(node);
    }
    if (counts[module_.entry()] == module_.graph(module_.entry()).nodes.size()) return sequence;
    return misfitError(file, "the sequence lacks some of the module's instructions");
  }

  // XLA divides a shared buffer's time among its values in its own way, so only their starts are compared.
  absl::Status checkRanges(const LiveRanges& live, const Source& file) {
    std::vector<bool> hasRange(fitted_.values.size());
    for (const LiveRange& range : live.ranges) {
      OPDIFF_ASSIGN_OR_RETURN(const ResultPart place, placeOf(range.name, file));
      const auto found = assigned_.find(place);
      if (found == assigned_.end()) continue;
      hasRange[found->second] = true;
      const FittedValue& value = fitted_.values[found->second];
      const bool isTemp = assignment_.allocations[assignment_.values[found->second].allocation].isTemp();
      if (!isTemp || value.rank == kNone) continue;
      if (range.first != value.first || (range.last != value.last && !isAliased_[found->second])) {
        return misfitError(file,
                           absl::StrFormat("%s lives from %d to %d here, and from %d to %d in the module",
                                           quotedValue(range.name), range.first, range.last, value.first, value.last));
      }
    }
    for (std::size_t i = 0; i < fitted_.values.size(); ++i) {
      if (hasRange[i] || fitted_.values[i].rank == kNone) continue;
      return misfitError(file, absl::StrFormat("%s has no live range", quotedValue(assignment_.values[i].name)));
    }
    return absl::OkStatus();
  }

  const Module& module_;
  const BufferAssignment& assignment_;
  const Source& file_;
  TextMap<NodeId> nodes_;
  TypeParts parts_;
  AssignedParts assigned_;
  std::optional<bool> holdsTiles_;
  absl::flat_hash_map<const Type*, const AssignedValue*> firstOfType_;
  // By value: it must lie in one buffer with another.
  std::vector<bool> isAliased_;
  FittedAssignment fitted_;
};

}  // namespace

absl::Status misfitError(const Source& file, std::string_view reason) {
  return file.error(absl::StrFormat(
      "%s, so the file is damaged or from another compilation; dump the program again, into an empty folder", reason));
}

absl::StatusOr<FittedAssignment> fitAssignment(const Module& module, const BufferAssignment& assignment,
                                               const Source& file, const LiveRanges* ranges, const Source* rangesFile) {
  return AssignmentFitter(module, assignment, file).fit(ranges, rangesFile);
}

}  // namespace opdiff

#include "core/read/tensorflow/wiring.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/read/tensorflow/gaps.h"

namespace opdiff::tf {
namespace {

constexpr std::size_t kNameWidth = 120;

std::string quoted(std::string_view name) { return "'" + shortened(printable(name), kNameWidth) + "'"; }

std::optional<std::int32_t> parseIndex(std::string_view text) {
  std::int32_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  return error == std::errc() && end == text.data() + text.size() && index >= 0 ? std::optional(index) : std::nullopt;
}

}  // namespace

void Wiring::declare(NodeId node, std::span<const NamedPort> outputs) {
  const Producer producer{node, static_cast<std::uint32_t>(outputs_.size()),
                          static_cast<std::uint32_t>(outputs.size())};
  Allowance::spend(outputs.size_bytes());
  outputs_.insert(outputs_.end(), outputs.begin(), outputs.end());
  const Symbol name = builder_.node(node).name;
  const bool isNew = producers_.try_emplace(name.view(), producer).second;
  if (name.empty()) {
    warnAbout(node, "has no name");
  } else if (!isNew) {
    warnAbout(node, "has the name of an earlier node; inputs are taken to mean the earlier one");
  }
}

NodeId Wiring::find(std::string_view name) const {
  const auto found = producers_.find(name);
  return found == producers_.end() ? kNone : found->second.node;
}

void Wiring::addInput(NodeId consumer, std::string_view input) {
  inputText_ += input;
  inputs_.push_back({consumer, inputText_.size()});
}

void Wiring::connect() {
  std::size_t start = 0;
  for (const Input& input : inputs_) {
    connect(input.consumer, std::string_view(inputText_).substr(start, input.end - start));
    start = input.end;
  }
  frames_.finish(builder_);
}

void Wiring::warnAbout(NodeId node, std::string_view what) {
  const Node& subject = builder_.node(node);
  const Graph& graph = builder_.graph(graph_);
  const std::string owner =
      (graph.kind == GraphKind::kFunction ? " of function " : " of graph ") + quoted(graph.name.view());
  builder_.warn(absl::StrFormat("%snode %s%s %s",
                                subject.origin.line > 0 ? absl::StrFormat("line %d: ", subject.origin.line) : "",
                                quoted(subject.name.view()), graph.name == "main" ? "" : owner, what));
}

void Wiring::connect(NodeId consumer, std::string_view input) {
  if (input.starts_with('^')) {
    const NodeId producer = producerNamed(input.substr(1), consumer).node;
    builder_.addControlInput(consumer, producer);
    frames_.addEdge(builder_, producer, consumer);
    return;
  }
  std::size_t colon = input.find(':');
  // TensorFlow allows no colon in a name, but other producers write them.
  if (colon != std::string_view::npos && !producers_.contains(input.substr(0, colon))) {
    if (producers_.contains(input)) {
      colon = std::string_view::npos;
    } else if (producers_.contains(input.substr(0, input.rfind(':')))) {
      colon = input.rfind(':');
    }
  }
  const Producer producer = producerNamed(input.substr(0, colon), consumer);
  frames_.addEdge(builder_, producer.node, consumer);
  const std::string_view portName = colon == std::string_view::npos ? "0" : input.substr(colon + 1);
  if (const std::optional<std::int32_t> port = parseIndex(portName)) {
    builder_.addInput(consumer, producer.node, *port);
  } else {
    builder_.addInput(consumer, producer.node, portOf(producer, portName), builder_.intern(portName));
  }
}

Wiring::Producer Wiring::producerNamed(std::string_view name, NodeId consumer) {
  if (const auto found = producers_.find(name); found != producers_.end()) return found->second;
  warnAbout(consumer, "has the input " + quoted(name) + ", which names no node");
  const Symbol kept = builder_.intern(name);
  const Producer standIn{builder_.addNode({.name = kept,
                                           .op = builder_.intern("(missing)"),
                                           .graph = graph_,
                                           .opClass = OpClass::kDangling,
                                           .synthetic = true})};
  builder_.addAttribute(
      standIn.node,
      {.key = builder_.intern("definition"), .value = builder_.intern("?"), .gap = builder_.gap(missingNode())});
  producers_.emplace(kept.view(), standIn);
  return standIn;
}

std::int32_t Wiring::portOf(const Producer& producer, std::string_view portName) const {
  const std::size_t colon = portName.find(':');
  const std::optional<std::int32_t> index =
      colon == std::string_view::npos ? 0 : parseIndex(portName.substr(colon + 1));
  const auto outputs = std::span(outputs_).subspan(producer.firstOutput, producer.outputCount);
  const auto output = std::ranges::find(outputs, portName.substr(0, colon), &NamedPort::output);
  if (!index || output == outputs.end()) return Edge::kUnknownPort;
  // An index past its own output would pass for a port of the next one.
  const std::int32_t end =
      output + 1 == outputs.end() ? std::numeric_limits<std::int32_t>::max() : (output + 1)->firstPort;
  return *index < end - output->firstPort ? output->firstPort + *index : Edge::kUnknownPort;
}

}  // namespace opdiff::tf

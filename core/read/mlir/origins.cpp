#include "core/read/mlir/origins.h"

#include <string>

namespace opdiff::mlir {
namespace {

constexpr int kMostLocationLinks = 32;
// For one stack. It ends the walk if aliases form a cycle, or a tree that is exponential when spelt out.
constexpr int kMostStackLinks = 1000;

struct Whence {
  std::string_view name;
  const Location* file = nullptr;
};

void follow(const Location* at, Whence& whence) {
  bool isInCall = false;
  for (int i = 0; at != nullptr && i < kMostLocationLinks && whence.file == nullptr; ++i, at = at->inner) {
    isInCall = isInCall || at->isCallSite;
    // A name that ends in a colon only repeats the op.
    if (whence.name.empty() && !isInCall && !at->name.ends_with(':')) whence.name = at->name;
    if (!at->file.empty()) whence.file = at;
  }
}

Whence whenceOf(const Location* location) {
  Whence whence;
  follow(location, whence);
  for (int i = 0; location != nullptr && i < kMostLocationLinks; ++i, location = location->inner) {
    if (location->last == nullptr) continue;
    follow(location->last, whence);
    break;
  }
  return whence;
}

}  // namespace

std::string_view nameGivenBy(const Location* location) { return whenceOf(location).name; }

void OriginWriter::attach(NodeId node, const Location& location) {
  if (location.lowered == kNone) {
    location.lowered = static_cast<std::uint32_t>(places_.size());
    places_.push_back(placeOf(location));
  }
  const Place& place = places_[location.lowered];
  Origin& origin = builder_.node(node).origin;
  origin = {.opName = place.name, .scope = place.scope, .frame = place.frame, .line = origin.line};
  if (!place.name.empty()) builder_.addAttribute(node, {nameKey_, place.name, Facet::kMetadata});
  if (!place.source.empty()) builder_.addAttribute(node, {sourceKey_, place.source, Facet::kMetadata});
}

OriginWriter::Place OriginWriter::placeOf(const Location& location) {
  const Whence whence = whenceOf(&location);
  Place place{.name = builder_.intern(whence.name), .scope = builder_.scopeOf(whence.name)};
  if (whence.file != nullptr) {
    place.source = builder_.intern(std::string(whence.file->file) + ":" + std::to_string(whence.file->line));
    int budget = kMostStackLinks;
    place.frame = stackOf(&location, kNoFrame, /*isInCall=*/false, budget);
  }
  return place;
}

// `caller` if the location names no file. The first name is the op's, and a later one or one in a call a function's.
FrameId OriginWriter::stackOf(const Location* location, FrameId caller, bool isInCall, int& budget) {
  std::string_view function;
  for (; location != nullptr && budget > 0; location = location->inner) {
    --budget;
    if (!location->file.empty())
      return builder_.addFrame({location->file, function, location->line, location->column}, caller);
    if (location->isCallSite) {
      // Many stacks share their outer frames.
      if (caller == kNoFrame && location->stack != kNone) return location->stack;
      const FrameId stack = stackOf(location->inner, stackOf(location->caller, caller, true, budget), true, budget);
      if (caller == kNoFrame) location->stack = stack;
      return stack;
    }
    if (location->last != nullptr) {
      const FrameId first = stackOf(location->inner, caller, isInCall, budget);
      return first != caller ? first : stackOf(location->last, caller, isInCall, budget);
    }
    if (location->name.empty() || location->name.ends_with(':')) continue;
    if (isInCall) function = location->name;
    isInCall = true;
  }
  return caller;
}

}  // namespace opdiff::mlir

// How a program's arguments changed: their number, their types, and which of them are donated.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

// Its given name, or else "argument 3", or the name of a parameter that has no position.
std::string argumentName(const Module& module, NodeId parameter);

// By the names that the program gave them: "x and y", or "23 arguments in opt" for the leaves of one tree.
std::string argumentsText(const Module& module, std::span<const NodeId> parameters);

// "tokens: s32[8,128] → s32[16,128]", "4 arguments in layers added", "1 output added". Empty if all is the same.
std::string argumentChangeText(const Sided<const Module*>& modules);

struct DonationChange {
  // "donation lost: 23 arguments in opt (3.1 MiB)"
  std::string title;
  // What the outputs need on top, or negative if donation was gained.
  std::int64_t bytes = 0;
  // The largest first.
  Sided<std::vector<NodeId>> parameters;
};

// Of the arguments that both sides have: one for those that lost their donation and one for those that gained it.
std::vector<DonationChange> donationChanges(const Sided<const Module*>& modules);

}  // namespace opdiff

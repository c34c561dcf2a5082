// How a summary words a rewrite. All of it is printable.
#pragma once

#include <string>
#include <string_view>

#include "core/summary/leading_rewrites.h"
#include "core/summary/places.h"

namespace opdiff {

struct RewriteWords {
  // "Conv2D + BiasAdd → _FusedConv2D", or "res4 added" if it is a whole part of the model.
  std::string title;
  // The same, or less if that is long.
  std::string briefTitle;
  // That after "53 × ", unless it happened once.
  std::string countedTitle;
  // Of the instance that is drawn.
  ModelPlace place;
};

RewriteWords wordsOfRewrite(const SummarySubject& subject, const LeadingRewrite& leading);

// "add + tanh" for "stablehlo.add + stablehlo.tanh". Only for text that is made of ops.
std::string withoutDialect(std::string_view ops);

}  // namespace opdiff

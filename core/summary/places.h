// Where in the model something lies, in its author's words.
#pragma once

#include <span>
#include <string>

#include "core/summary/subject.h"

namespace opdiff {

struct ModelPlace {
  // Printable, and each may be empty: "block_116/ffn", "model.py:87".
  std::string scope;
  std::string line;
  SummaryLink source;

  // "in block_116/ffn at model.py:87". May be empty.
  std::string text() const;
};

// Of one instance of a rewrite.
ModelPlace placeOfPatch(const SummarySubject& subject, std::span<const NodePair> patch);

// Printable: "forward › 6 × layer › attn". A longer one leaves out what follows its first part.
std::string pathOfPart(const Outline& outline, PartId part, std::size_t mostParts);

// Leads nowhere if `location` is empty.
SummaryLink linkToLine(std::string_view location, Side side);

}  // namespace opdiff

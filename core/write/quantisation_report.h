// The story of a quantisation, as the text and the JSON of a diff tell it.
#pragma once

#include <vector>

#include "core/diff/quantisation.h"
#include "core/write/json_writer.h"
#include "core/write/partition_text.h"

namespace opdiff {

// "13.3 → 3.5 MiB", and "−74%".
std::string weightBytesText(const QuantisationStory& story);
std::string weightGrowthText(const QuantisationStory& story);

// Only the first has a label. Unless `isVerbose`, they name a few layers of each list.
std::vector<LabelledLine> quantisationLines(const QuantisationStory& story, bool isVerbose);

void writeQuantisation(const QuantisationStory& story, JsonWriter& json);

}  // namespace opdiff

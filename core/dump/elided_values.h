// Finds the constants that XLA's text prints as {...} in the proto that it dumped for the same stage.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

bool elidesValues(std::string_view text);

// Restores it if it is kept as a patch. Fails without reading it if its time says that another run wrote it.
absl::StatusOr<std::string> loadProto(const StageProto& proto, const std::stop_token& stop);

// `text` with the values that it withholds taken from `proto`, as loadProto gave it. Ids and lines stay those of the
// text. If the proto is damaged, or differs in anything that both give, the values stay withheld and their advice says
// why.
absl::StatusOr<std::shared_ptr<const Module>> withElidedValues(const std::shared_ptr<const Module>& text,
                                                               absl::StatusOr<std::string> proto,
                                                               const std::stop_token& stop);

}  // namespace opdiff

#pragma once

#include "app/state/preferences.h"

namespace opdiff {

// Gives the application opdiff's style, font and icon, and keeps its colours those of the preferences' theme.
void followAppearance(Preferences& preferences);

}  // namespace opdiff

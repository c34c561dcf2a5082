// What an empty window shows: what to drop, and the samples.
#pragma once

#include <QtWidgets/QWidget>

#include "app/ui/menus/actions.h"

namespace opdiff {

class WelcomePage : public QWidget {
 public:
  WelcomePage(const Actions& actions, QWidget* parent);
};

}  // namespace opdiff

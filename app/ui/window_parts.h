// The parts of the window that are stock widgets, kept in step with the workspace. Each is in a file of its own.
#pragma once

#include <QtWidgets/QMainWindow>

#include "app/state/workspace.h"
#include "app/ui/menus/actions.h"

namespace opdiff {

// The commonest actions as buttons, the place among the changes, and the search field, which hands the keys back to
// the central widget.
void addToolBarTo(QMainWindow* window, Workspace& workspace, const Actions& actions);

// The legend with its choice of colours, the progress of background work with its Cancel button, and the zoom.
void addStatusBarTo(QMainWindow* window, Workspace& workspace, const Actions& actions);

// Picks a module for each side. It shows only while a file holds several.
QWidget* makeModuleBar(Workspace& workspace, QWidget* parent);

// The text of each side's file, linked with the selection both ways.
QWidget* makeSourcePanel(Workspace& workspace, QWidget* parent);

// What an empty window shows: what to drop, and the samples.
QWidget* makeWelcomePage(const Actions& actions, QWidget* parent);

}  // namespace opdiff

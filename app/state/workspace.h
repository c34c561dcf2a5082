// All the state of one window. Widgets call its parts, and never each other.
//
// No part listens to another. A signal that concerns several parts has the Workspace as its only listener, which calls
// them in turn and then tells the widgets by a signal of its own. So the order of connections decides nothing.
#pragma once

#include "app/state/costs/costing.h"
#include "app/state/document/source_texts.h"
#include "app/state/dump/blame.h"
#include "app/state/finder.h"
#include "app/state/overview.h"
#include "app/state/preferences.h"
#include "render/export/export.h"

namespace opdiff {

class Workspace : public QObject {
  Q_OBJECT

 public:
  using Paths = std::vector<std::filesystem::path>;

  // `sharedPreferences` must outlive it.
  explicit Workspace(Preferences& sharedPreferences);

  // Opens the command line's files as its flags say.
  void openRequest(const PictureFlags& flags);
  // One graph or dump; two, before and after; or more files, which make a timeline.
  void open(const Paths& paths, const Sided<std::string>& modules = {});
  // The same, putting two in the order that their names and times suggest.
  void openUnordered(const Paths& paths);
  // Replaces one side, or makes a pair of what is open and this.
  void openOnSide(Side side, const std::filesystem::path& path);
  void openOnSide(Side side, std::shared_ptr<const GraphSource> source);
  // For one file or folder that was dropped. A profile joins the graphs that are open, unless those are of profiles
  // too. Anything else is opened, on `side` if there is one.
  void take(const std::filesystem::path& path, std::optional<Side> side);
  // Gives its times to the side that it ran, and to `side` if it ran both. With nothing open, it opens by itself.
  void addProfile(const std::filesystem::path& path, std::optional<Side> side = {});
  // The files or dumps that are open. A graph that has no file gives an empty path.
  Paths openPaths() const;
  void swapSides();
  void close();
  // The work that the user waits for, what matters most first.
  std::array<Job*, 11> jobs();
  // Stops it all.
  void cancel();

  // Goes to the summary, the map, the changes or all nodes, keeping the selection where that can show it.
  void showView(Coverage coverage);
  // Brings up the Costs panel, beside the graph.
  void showCosts();
  // If only a dump's last step gives the metric, it goes there.
  void tintBy(std::optional<Metric> metric);

  // Exported pictures are light, whatever the window is.
  DrawOptions exportDrawing() const;
  void exportTo(std::shared_ptr<const Scene> scene, const ExportOptions& options, const std::filesystem::path& path);
  // Opens "model.py:42" in the user's editor.
  void openLocation(std::string_view location);

  // Each keeps references to those above it.
  Preferences& preferences;
  Messages messages;
  Document document{messages};
  SourceTexts sourceTexts{document};
  Viewer viewer{document, messages};
  BoxControls boxes{viewer};
  OpenDump dump{document, messages};
  PassSummariser summariser{dump, messages};
  PassSelector passes{document, dump, summariser, messages};
  History history;
  Navigator navigator{viewer, boxes, dump, passes, history};
  Blame blame{passes, viewer, navigator};
  Finder finder{viewer, dump, navigator};
  Costing costing{document, dump, passes, navigator, messages};
  Overview overview{document, costing};
  Job exportJob;

 Q_SIGNALS:
  // Whoever holds ids of the old graphs must let go of them now.
  void documentAboutToChange();
  void documentChanged();
  void viewChanged();
  void sceneChanged();
  // The dump's lists, or the position in them.
  void passesChanged();
  void summariesChanged();
  // Those of the programs, and those of the graphs on show.
  void costsChanged();
  void shownCostsChanged();
  // After documentChanged, passesChanged and costsChanged. Showing a panel must wait for it, since that makes a list
  // ask for rows.
  void panelsFilled();
  // A link leads to something that a panel holds. A finding is told by its index in the study's.
  void changesWanted();
  void inspectorWanted();
  void costsWanted();
  void findingWanted(std::size_t index);
  void peakWanted(opdiff::Side side);

 private:
  void connectParts();
  void followDocument();
  void followScreen();
  void followJob(Job& job);
  void rememberRecent();
  // Other graphs are being opened, which the dump must not replace with its own.
  void suspendDump();
  // Telling an archive of one graph from that of a dump can take an unpacking.
  void countDumps(const Paths& paths, const std::function<void(std::ptrdiff_t)>& use);

  // How the command line wants the graphs shown that are being opened.
  std::optional<PictureFlags> requestedView_;
  QTimer fileTimer_;
  QTimer dumpTimer_;
  Job countJob_;
};

}  // namespace opdiff

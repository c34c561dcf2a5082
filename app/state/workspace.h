// All the state of one window. Widgets talk to its parts, and never to each other.
#pragma once

#include "app/state/document/live_reload.h"
#include "app/state/document/source_texts.h"
#include "app/state/dump/blame.h"
#include "app/state/finder.h"
#include "app/state/preferences.h"
#include "render/export/export.h"

namespace opdiff {

class Workspace {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // `sharedPreferences` must outlive it.
  explicit Workspace(Preferences& sharedPreferences);

  // Opens the command line's files as its flags say.
  void openRequest(const PictureFlags& flags);
  // One graph or dump; two, before and after; or more files, which make a timeline.
  void open(const Paths& paths);
  // The same, putting two in the order that their names and times suggest.
  void openUnordered(const Paths& paths);
  // Replaces one side, or makes a pair of what is open and this.
  void openOnSide(Side side, const std::filesystem::path& path);
  void openOnSide(Side side, std::shared_ptr<const GraphSource> source);
  void swapSides();
  void close();
  // The work that the user waits for, what matters most first.
  std::array<Job*, 6> jobs();
  // Stops it all.
  void cancel();

  // Exported pictures are light, whatever the window is.
  DrawOptions exportDrawing() const;
  void exportTo(std::shared_ptr<const Scene> scene, const ExportOptions& options, const std::filesystem::path& path);
  // Opens "model.py:42" in the user's editor.
  void openLocation(std::string_view location);

  Preferences& preferences;
  Messages messages;
  Document document{messages};
  // Before the others, so that the view state is of the new contents when they hear of them.
  Viewer viewer{document, messages};
  Passes passes{document, messages};
  Blame blame{passes, viewer};
  Finder finder{document, viewer, passes};
  Listings listings{document};
  Job exportJob;

 private:
  void openPaths(const Paths& paths, const Sided<std::string>& picks);
  // Telling an archive of one graph from that of a dump can take an unpacking.
  void countDumps(const Paths& paths, const std::function<void(std::ptrdiff_t)>& use);
  void followContents();

  LiveReload liveReload_{document};
  Job countJob_;
};

}  // namespace opdiff

// Writes an inspector page in the HTML that QTextBrowser shows. Arguments called `html` are markup, and the user's
// text gets there through htmlText.
#pragma once

#include <QtCore/QString>
#include <QtGui/QFontMetricsF>
#include <functional>
#include <set>
#include <vector>

#include "app/state/workspace.h"
#include "core/view/inspect/page.h"
#include "render/scene/theme.h"

namespace opdiff {

class PageWriter {
 public:
  using Action = std::function<void()>;
  // A short lead, and the rest.
  using Entry = std::pair<QString, QString>;

  static constexpr std::size_t kMostListed = 1000;

  // `unfolded` holds the names of the folded parts that the user has opened, and links in the page change it.
  // `width`, in pixels, and `font` are the page's.
  PageWriter(Workspace& workspace, std::set<QString>& unfolded, int width, const QFont& font);

  const QString& html() const { return html_; }
  // A link's address is "#" and its index here.
  const std::vector<Action>& actions() const { return actions_; }

  void write(const Page& page);

  // These write what only the window says.
  QString htmlOf(const RichText& text);
  QString faint(const QString& html) const;
  QString link(const QString& html, Action action);

  void title(const QString& html);
  void heading(const QString& html);
  void paragraph(const QString& html);
  // A paragraph on a coloured ground.
  void callout(const QString& html, ColorRole colorRole);
  // `entry(i)` is asked only for those that are shown, and so below kMostListed.
  void list(const QString& name, std::size_t count, const std::function<Entry(std::size_t)>& entry);

 private:
  // Writes a line that opens and closes a part of the page, and returns whether that part is to be written.
  bool unfolds(const QString& name, const QString& html);
  Action actionOf(const TextSpan& span) const;
  void addValues(const PageRow& row);
  void addTable(const PageTable& table);

  Workspace& workspace_;
  Theme theme_;
  std::set<QString>& unfolded_;
  QFontMetricsF keyMetrics_;
  double keyRoom_;  // pixels
  // How many characters fit in a value's column. Longer values stand one above the other.
  std::size_t columnRoom_;
  QString html_;
  std::vector<Action> actions_;
};

}  // namespace opdiff

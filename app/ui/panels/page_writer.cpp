#include "app/ui/panels/page_writer.h"

#include "app/ui/text.h"
#include "render/scene/box_appearance.h"

namespace opdiff {
namespace {

constexpr std::size_t kFirstListed = 12;
constexpr int kIndent = 9;
// A cell's padding and its share of the spacing, in pixels.
constexpr double kCellMargins = 8;
constexpr const char* kCode = "font-family:'DejaVu Sans Mono',monospace;font-size:11px";

QString markedText(const MarkedValue& parts, Color mark) {
  QString html;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const QString text = QString::fromStdString(printable(parts[i])).toHtmlEscaped();
    html += i % 2 == 1 ? "<b style='background:" + cssColor(mark) + "'>" + text + "</b>" : text;
  }
  return html;
}

std::size_t lengthOf(const MarkedValue& parts) {
  std::size_t length = 0;
  for (const std::string& part : parts) length += part.size();
  return length;
}

QString cell(const QString& html, int columns, Color fill = kNoColor) {
  return QString("<td colspan='%1' %2 style=\"%3\">")
             .arg(columns)
             .arg(fill == kNoColor ? "" : "bgcolor='" + cssColor(fill) + "'", kCode) +
         html + "</td>";
}

}  // namespace

PageWriter::PageWriter(Workspace& workspace, std::set<QString>& unfolded, int width, const QFont& font)
    : workspace_(workspace),
      theme_(workspace.preferences.theme()),
      unfolded_(unfolded),
      keyMetrics_(font),
      keyRoom_(0.3 * width - kCellMargins),
      columnRoom_(
          static_cast<std::size_t>(std::max(4.0, (0.35 * width - kCellMargins) / textWidth(Font::kCode, "0")))) {}

QString PageWriter::faint(const QString& html) const {
  return "<span style='color:" + cssColor(theme_.faintText) + "'>" + html + "</span>";
}

QString PageWriter::link(const QString& html, Action action) {
  actions_.push_back(std::move(action));
  return "<a style='text-decoration:none;color:" + cssColor(theme_.accent) + "' href='#" +
         QString::number(actions_.size() - 1) + "'>" + html + "</a>";
}

void PageWriter::title(const QString& html) {
  const int top = html_.isEmpty() ? 0 : 18;
  html_ += QString("<p style='font-size:15px;font-weight:600;margin:%1px 0 0 0'>").arg(top) + html + "</p>";
}

void PageWriter::heading(const QString& html) {
  html_ += "<p style='font-weight:600;margin:14px 0 2px 0'>" + html + "</p>";
}

void PageWriter::paragraph(const QString& html) { html_ += "<p style='margin:4px 0 0 0'>" + html + "</p>"; }

void PageWriter::callout(const QString& html, ColorRole colorRole) {
  html_ += "<table width='100%' cellpadding='6' style='margin-top:6px' bgcolor='" + cssColor(theme_[colorRole].fill) +
           "'><tr><td>" + html + "</td></tr></table>";
}

bool PageWriter::unfolds(const QString& name, const QString& html) {
  const bool isOpen = unfolded_.contains(name);
  paragraph(link(faint((isOpen ? "▾ " : "▸ ") + html), [&unfolded = unfolded_, name] {
    if (unfolded.erase(name) == 0) unfolded.insert(name);
  }));
  return isOpen;
}

void PageWriter::list(const QString& name, std::size_t count, const std::function<Entry(std::size_t)>& entry) {
  if (count == 0) return;
  heading(name);
  const auto addEntries = [&](std::size_t first, std::size_t end) {
    html_ += "<table cellspacing='0' cellpadding='2'>";
    for (std::size_t i = first; i < end; ++i) {
      const auto [lead, text] = entry(i);
      html_ += "<tr>" + (lead.isEmpty() ? "" : "<td style='white-space:pre'>" + faint(lead) + " </td>") + "<td>" +
               text + "</td></tr>";
    }
    html_ += "</table>";
  };
  // Folding one or two would save nothing.
  const std::size_t first = count <= kFirstListed + 2 ? count : kFirstListed;
  addEntries(0, first);
  if (first == count || !unfolds(name, htmlText(withCommas(count - first) + " more"))) return;
  addEntries(first, std::min(count, kMostListed));
  if (count > kMostListed)
    paragraph(faint(htmlText("and " + withCommas(count - kMostListed) + " that are not listed")));
}

void PageWriter::addValues(const PageRow& row) {
  if (row.values.size() == 1) {
    html_ += cell(markedText(row.values.front(), kNoColor), 2);
    return;
  }
  const bool isStacked = std::ranges::any_of(row.values, [&](const auto& any) { return lengthOf(any) > columnRoom_; });
  const bool isOneSided = isStacked && row.values[kBefore].empty() != row.values[kAfter].empty();
  for (const Side side : kSides) {
    const MarkedValue& value = row.values[side];
    if (isOneSided && value.empty()) continue;
    // What only one side has is removed or added, not changed.
    const NodeStatus alone = side == kBefore ? NodeStatus::kRemoved : NodeStatus::kAdded;
    const NodeStatus status = row.values[otherSide(side)].empty() ? alone : NodeStatus::kChanged;
    const Shade& shade = theme_[row.isChange ? colorRoleOf(status, side) : ColorRole::kQuiet];
    QString text = value.empty() ? faint("—") : markedText(value, mixed(shade.fill, shade.outline, 38));
    if (isOneSided) text.prepend(faint(side == kBefore ? "− " : "+ "));
    if (isStacked && !isOneSided && side == kAfter) html_ += "</tr><tr><td align='right'>" + faint("→") + "</td>";
    html_ += cell(text, isStacked ? 2 : 1, row.isChange && !value.empty() ? shade.fill : kNoColor);
  }
}

void PageWriter::addTable(const PageTable& table) {
  html_ += "<table width='100%' cellspacing='2' cellpadding='2' style='margin-top:6px'>";
  const bool namesSides = std::ranges::any_of(table.rows, [](const PageRow& row) { return row.values.size() == 2; });
  // This row also fixes the columns' widths.
  const auto head = [&](const char* text) {
    return "<td width='35%'" +
           (namesSides ? ">" + faint(QString("<b>%1</b>").arg(text)) : QString(" style='font-size:1px'>")) + "</td>";
  };
  html_ += "<tr><td width='30%' style='font-size:1px'></td>" + head("Before") + head("After") + "</tr>";
  for (const PageRow& row : table.rows) {
    const int indent = kIndent * row.depth;
    const QString key = QString("<p style='margin:0 0 0 %1px'>").arg(indent) + faint(htmlText(row.key)) + "</p>";
    const bool isTooWide = indent + keyMetrics_.horizontalAdvance(plainText(row.key)) > keyRoom_;
    if (isTooWide || row.values.empty()) html_ += "<tr><td colspan='3'>" + key + "</td></tr>";
    if (row.values.empty()) continue;
    html_ += "<tr><td width='30%'>" + (isTooWide ? QString() : key) + "</td>";
    addValues(row);
    html_ += "</tr>";
  }
  html_ += "</table>";
}

PageWriter::Action PageWriter::actionOf(const TextSpan& span) const {
  return [&workspace = workspace_, target = span.target] {
    if (const auto* node = std::get_if<NodeRef>(&target)) workspace.navigator.goTo(*node);
    if (const auto* patch = std::get_if<PatchRef>(&target)) workspace.navigator.goTo(*patch);
    if (const auto* source = std::get_if<SourceRef>(&target)) workspace.openLocation(source->location);
    if (const auto* graph = std::get_if<GraphRef>(&target))
      workspace.navigator.showGraphs(workspace.viewer.viewed().graphsOf(graph->side, graph->graph));
  };
}

QString PageWriter::htmlOf(const RichText& text) {
  QString html;
  for (const TextSpan& span : text) {
    QString part = htmlText(span.text);
    switch (span.style) {
      case TextSpan::Style::kPlain: break;
      case TextSpan::Style::kFaint: part = faint(part); break;
      case TextSpan::Style::kStrong: part = "<b>" + part + "</b>"; break;
      case TextSpan::Style::kItalic: part = faint("<i>" + part + "</i>"); break;
      case TextSpan::Style::kLineBreak: part = "<br>"; break;
    }
    html += std::holds_alternative<std::monostate>(span.target) ? part : link(part, actionOf(span));
  }
  return html;
}

void PageWriter::write(const Page& page) {
  if (!page.title.empty()) title(htmlOf(page.title));
  for (const RichText& subtitle : page.subtitles) paragraph(faint(htmlOf(subtitle)));
  for (const PageTable& table : page.tables) {
    const bool isCollapsible = !table.collapsedId.empty();
    if (!isCollapsible && !table.title.empty()) heading(htmlText(table.title));
    if (!isCollapsible || unfolds(QString::fromStdString(table.collapsedId), htmlText(table.title))) addTable(table);
  }
  for (const PageList& any : page.lists) {
    list(htmlText(any.title), any.items.size() + any.unlisted, [&](std::size_t i) {
      const PageItem& item = any.items[i];
      QString html;
      if (item.node) {
        const Node& node = workspace_.viewer.viewed().node(*item.node);
        html = htmlOf({{.text = node.name.str(), .target = *item.node}}) + " " + faint(htmlText(node.op.view()));
      }
      return Entry(htmlText(item.lead), html + htmlOf(item.text));
    });
  }
}

}  // namespace opdiff

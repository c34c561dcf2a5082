#include "app/ui/panels/page_writer.h"

#include "app/ui/text.h"
#include "core/view/inspect/value_marks.h"
#include "render/scene/box_face.h"

namespace opdiff {
namespace {

constexpr std::size_t kFirstListed = 12;
constexpr std::size_t kMostListed = 1000;
constexpr std::size_t kMostTreeRows = 300;
constexpr std::size_t kLongestValue = 600;
// Of a long stretch that both values share, this much is kept beside a difference.
constexpr std::size_t kContext = 40;
// A cell's padding and its share of the spacing, in pixels.
constexpr double kCellMargins = 8;
constexpr const char* kCode = "font-family:'DejaVu Sans Mono',monospace;font-size:11px";

QString markedText(std::span<const ValuePart> parts, Color mark) {
  QString html;
  std::size_t length = 0;
  for (const ValuePart& part : parts) {
    if (length > kLongestValue) return html + "…";
    QString text = QString::fromStdString(printable(part.text));
    if (!part.differs && std::cmp_greater(text.size(), 3 * kContext))
      text = text.left(kContext) + " … " + text.right(kContext);
    if (std::cmp_greater(text.size(), kLongestValue)) text = text.left(kLongestValue) + "…";
    length += text.size();
    const bool standsOut = part.differs && parts.size() > 1;
    html += standsOut ? "<b style='background:" + cssColor(mark) + "'>" + text.toHtmlEscaped() + "</b>"
                      : text.toHtmlEscaped();
  }
  return html;
}

QString cell(const QString& html, int columns, Color fill = kNoColor) {
  return QString("<td colspan='%1' %2 style=\"%3\">")
             .arg(columns)
             .arg(fill == kNoColor ? "" : "bgcolor='" + cssColor(fill) + "'", kCode) +
         html + "</td>";
}

}  // namespace

PageWriter::PageWriter(const Theme& theme, std::set<QString>& unfolded, int width, const QFont& font)
    : theme_(theme),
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
  html_ += "<p style='font-size:15px;font-weight:600;margin:0'>" + html + "</p>";
}

void PageWriter::heading(const QString& html) {
  html_ += "<p style='font-weight:600;margin:14px 0 2px 0'>" + html + "</p>";
}

void PageWriter::paragraph(const QString& html) { html_ += "<p style='margin:4px 0 0 0'>" + html + "</p>"; }

void PageWriter::callout(const QString& html, Look look) {
  html_ += "<table width='100%' cellpadding='6' style='margin-top:6px' bgcolor='" + cssColor(theme_[look].fill) +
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

bool PageWriter::isTooWide(std::string_view key, int indent) const {
  return indent + keyMetrics_.horizontalAdvance(plainText(key)) > keyRoom_;
}

void PageWriter::addRow(const QString& keyHtml, const Sided<std::string>& values, bool isMarked, SideMask sides) {
  html_ += "<tr><td width='30%'>" + keyHtml + "</td>";
  if (sides != kBothSides || values[kBefore] == values[kAfter]) {
    html_ += cell(htmlText(values[latestSide(sides)], kLongestValue), 2) + "</tr>";
    return;
  }
  const Sided<std::vector<ValuePart>> parts = markDifferences({values[kBefore], values[kAfter]});
  const bool isStacked = std::max(values[kBefore].size(), values[kAfter].size()) > columnRoom_;
  if (isStacked && values[kBefore].empty() != values[kAfter].empty()) {
    const Side side = values[kBefore].empty() ? kAfter : kBefore;
    html_ += cell(faint(side == kBefore ? "− " : "+ ") + htmlText(values[side], kLongestValue), 2,
                  isMarked ? theme_[changedLook(side)].fill : kNoColor) +
             "</tr>";
    return;
  }
  for (const Side side : kSides) {
    const Shade& shade = theme_[isMarked ? changedLook(side) : Look::kQuiet];
    const QString text =
        values[side].empty() ? faint("—") : markedText(parts[side], mixed(shade.fill, shade.outline, 38));
    if (isStacked && side == kAfter) html_ += "</tr><tr><td align='right'>" + faint("→") + "</td>";
    html_ += cell(text, isStacked ? 2 : 1, isMarked && !values[side].empty() ? shade.fill : kNoColor);
  }
  html_ += "</tr>";
}

bool PageWriter::addTree(const DetailRow& row, const QString& keyHtml, SideMask sides) {
  const bool mayBeJson =
      std::ranges::any_of(row.values, [](const std::string& value) { return value.starts_with("{\""); });
  std::vector<JsonRow> tree = mayBeJson ? jsonTree({row.values[kBefore], row.values[kAfter]}) : std::vector<JsonRow>();
  if (tree.empty()) return false;
  html_ += "<tr><td colspan='3'>" + keyHtml + "</td></tr>";
  // Of a huge tree, what differs and the branches that lead there.
  if (tree.size() > kMostTreeRows) {
    std::erase_if(tree, [](const JsonRow& any) {
      return !any.values[kBefore].empty() && any.values[kBefore] == any.values[kAfter];
    });
  }
  for (const JsonRow& member : std::span(tree).first(std::min(tree.size(), kMostTreeRows))) {
    const int indent = 9 * (member.depth + 1);
    const QString key = QString("<p style='margin:0 0 0 %1px'>").arg(indent) + faint(htmlText(member.key)) + "</p>";
    const bool isBranch = member.values[kBefore].empty() && member.values[kAfter].empty();
    const bool isLong = isTooWide(member.key, indent);
    if (isBranch || isLong) html_ += "<tr><td colspan='3'>" + key + "</td></tr>";
    if (!isBranch) addRow(isLong ? QString() : key, member.values, row.state == DetailState::kDiffers, sides);
  }
  if (tree.size() > kMostTreeRows) html_ += "<tr><td colspan='3'>" + faint("and more; see the source") + "</td></tr>";
  return true;
}

void PageWriter::table(std::span<const DetailRow> rows, SideMask sides, bool hasHeader) {
  html_ += "<table width='100%' cellspacing='2' cellpadding='2' style='margin-top:6px'>";
  const bool namesSides = hasHeader && sides == kBothSides;
  // This row also fixes the columns' widths.
  const auto head = [&](const char* text) {
    return "<td width='35%'" +
           (namesSides ? ">" + faint(QString("<b>%1</b>").arg(text)) : QString(" style='font-size:1px'>")) + "</td>";
  };
  html_ += "<tr><td width='30%' style='font-size:1px'></td>" + head("Before") + head("After") + "</tr>";
  for (const DetailRow& row : rows) {
    const QString key = faint(htmlText(row.key) + (row.state == DetailState::kUnknown ? " <i>(unknown)</i>" : ""));
    if (addTree(row, key, sides)) continue;
    const bool isLong = isTooWide(row.key, 0);
    if (isLong) html_ += "<tr><td colspan='3'>" + key + "</td></tr>";
    addRow(isLong ? QString() : key, row.values, row.state == DetailState::kDiffers, sides);
  }
  html_ += "</table>";
}

}  // namespace opdiff

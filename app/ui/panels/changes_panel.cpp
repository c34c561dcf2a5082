#include "app/ui/panels/changes_panel.h"

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "core/diff/change_text.h"
#include "core/write/start_text.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

// By RewriteKind, and then the changes of graphs.
constexpr std::array kKindNames{"Fused", "Inlined", "Moved",   "Replaced", "Removed",
                                "Added", "Retyped", "Altered", "Rewired",  "Graph properties"};
constexpr int kGraphKind = kKindNames.size() - 1;
constexpr int kEveryKind = -1;
static_assert(static_cast<int>(RewriteKind::kRewired) + 1 == kGraphKind);

QString placeholderFor(const ViewedModules& viewed) {
  if (!viewed.isPair()) return QObject::tr("There is one graph, and nothing to compare it with.");
  if (!viewed.diff) return QObject::tr("These two cannot be compared.");
  const QString reservation = plainText(reservationText(viewed.diff->withheld()));
  if (viewed.diff->verdict() == Verdict::kInconclusive) {
    QStringList paragraphs;
    for (const Withheld& any : viewed.diff->withheld()) paragraphs << QString::fromStdString(withheldText(any)) + ".";
    return paragraphs.join("\n\n");
  }
  if (viewed.diff->differsOnlyInForm()) return plainText(claimSentence(*viewed.diff));
  const bool isIdentical = viewed.diff->verdict() == Verdict::kIdentical;
  return (isIdentical ? QObject::tr("The graphs are identical%1.")
                      : QObject::tr("The graphs differ only in what is ignored%1."))
      .arg(reservation);
}

// Without the scopes that it shares with another name, which would push what differs out of sight.
QString tellingPart(std::string_view name, std::string_view other) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(name, other).in1 - name.begin());
  const std::size_t slash = name.substr(0, shared).rfind('/');
  return slash == std::string_view::npos || name == other ? plainText(name) : "…" + plainText(name.substr(slash));
}

Row rowOfStart(const Diff& diff, const Start& start) {
  const std::string line = start.provenance.briefText();
  return {.style = Row::Style::kWrapped,
          .title = plainText((line.empty() ? "Starts at: " : "Starts at " + line + ": ") + startTitle(diff, start)),
          .detail = plainText(followersText(start)),
          .dot = true};
}

Row rowOfGroup(const ChangeGroup& group) {
  const QString rewrites = plainText(counted(std::ssize(group.rewrites), "rewrite"));
  return {.style = Row::Style::kWrapped,
          .lead = plainText(withCommas(group.count)),
          .title = plainText(group.title),
          .detail = rewrites,
          .toolTip = (plainText(group.title) + ", " + rewrites + "\n" + plainText(group.detail)).trimmed()};
}

}  // namespace

ChangesPanel::ChangesPanel(Workspace& workspace, QWidget* parent)
    : QWidget(parent),
      workspace_(workspace),
      viewer_(workspace.viewer),
      navigator_(workspace.navigator),
      costing_(workspace.costing),
      kinds_(quietChooser(tr("Kind of change"), this)),
      order_(quietChooser(tr("Order of changes"), this)),
      warning_(new QLabel(this)),
      claim_(new QLabel(this)) {
  list_ = new RowList(tr("Changes"), workspace.preferences,
                      {[this](const RowPlace& place) { return rowOf(itemAt(place)); },
                       [this](const RowPlace& place) { choose(itemAt(place)); },
                       [this](const RowPlace& place) { return childCountOf(itemAt(place)); },
                       [this](const RowPlace& place) { return itemAt(place).kind == Item::Kind::kGroup; }},
                      this);
  setFocusProxy(list_);
  listOrders();
  auto* header = new QHBoxLayout;
  header->setContentsMargins(8, 2, 4, 2);
  header->addWidget(kinds_);
  header->addStretch(1);
  header->addWidget(order_);
  tightLayout(this, {{warning_}, {claim_}, {list_}})->insertLayout(0, header);

  warning_->setAccessibleName(tr("Verdict"));
  warning_->setTextFormat(Qt::PlainText);
  warning_->setWordWrap(true);
  warning_->hide();
  claim_->setAccessibleName(tr("Claim"));
  claim_->setTextFormat(Qt::RichText);
  claim_->setWordWrap(true);
  claim_->setMargin(8);
  claim_->hide();
  connect(claim_, &QLabel::linkActivated, this, [this, &document = workspace.document] {
    const Diff& diff = *viewer_.viewed().diff;
    DiffOptions options = document.options();
    for (const Aspect aspect : aspectsToIgnore(diff.computes(), diff.forms())) options.ignored.insert(aspect);
    document.setOptions(options);
  });
  const auto colourWarning = [this, &preferences = workspace.preferences] {
    const Shade shade = preferences.theme()[kInconclusiveColorRole];
    warning_->setStyleSheet(QString("background: %1; border-left: 4px solid %2; padding: 8px; font-weight: 600")
                                .arg(cssColor(shade.fill), cssColor(shade.outline)));
  };
  colourWarning();
  connect(&workspace.preferences, &Preferences::changed, this, colourWarning);

  connect(kinds_, &QComboBox::activated, this, &ChangesPanel::listRows);
  connect(order_, &QComboBox::activated, this, [this](int index) {
    metric_ = index == 0 ? std::nullopt : std::optional(costing_.shown()->metrics[index - 1]);
    listRows();
  });
  connect(&workspace, &Workspace::shownCostsChanged, this, [this] {
    listOrders();
    if (weights() != nullptr) listRows();
  });
  connect(&workspace, &Workspace::viewChanged, this, &ChangesPanel::followSelection);
  connect(&workspace, &Workspace::documentAboutToChange, this, [this] {
    items_.clear();
    places_.clear();
    lines_.reset();
    list_->setCount(0);
  });
  connect(&workspace, &Workspace::documentChanged, this, [this] {
    listKinds();
    listRows();
  });
}

void ChangesPanel::listKinds() {
  const Diff* diff = viewer_.viewed().diff.get();
  std::array<std::int64_t, kKindNames.size()> counts{};
  if (diff != nullptr) {
    for (const Rewrite& rewrite : diff->rewrites())
      counts[static_cast<int>(rewrite.kind)] += std::ssize(rewrite.patches);
    counts[kGraphKind] = std::ssize(diff->graphChanges());
  }
  const QVariant chosen = kinds_->currentData();
  kinds_->clear();
  kinds_->addItem(tr("All kinds"), kEveryKind);
  for (int kind = 0; kind <= kGraphKind; ++kind) {
    if (counts[kind] > 0)
      kinds_->addItem(tr(kKindNames[kind]) + plainText(" (" + withCommas(counts[kind]) + ")"), kind);
  }
  kinds_->setCurrentIndex(std::max(0, kinds_->findData(chosen)));
  for (QComboBox* chooser : {kinds_, order_}) chooser->setVisible(kinds_->count() > 1);
}

void ChangesPanel::listOrders() {
  order_->clear();
  order_->addItem(tr("As reported"));
  if (!costing_.shown()) return;
  for (const Metric metric : costing_.shown()->metrics) {
    order_->addItem(tr("By %1").arg(plainText(titleOf(metric))));
    if (metric == metric_) order_->setCurrentIndex(order_->count() - 1);
  }
}

const std::vector<SidedCost>* ChangesPanel::weights() const {
  const ShownCosts* shown = costing_.shown().get();
  return shown != nullptr && metric_ && shown->rewrites.contains(*metric_) ? &shown->rewrites.at(*metric_) : nullptr;
}

void ChangesPanel::listRows() {
  items_.clear();
  places_.clear();

  const Diff* diff = viewer_.viewed().diff.get();
  const bool isInconclusive = diff != nullptr && diff->verdict() == Verdict::kInconclusive;
  warning_->setText(isInconclusive ? plainText(verdictText(*diff).line()) + "." : QString());
  warning_->setVisible(isInconclusive);
  const bool hasClaim = diff != nullptr && diff->verdict() == Verdict::kDifferent && diff->differsOnlyInForm();
  claim_->setText(hasClaim
                      ? "<b>" + htmlText(claimSentence(*diff)) + "</b> <a href='ignore'>" + tr("Ignore these") + "</a>"
                      : QString());
  claim_->setVisible(hasClaim);
  if (diff != nullptr) {
    lines_.emplace(*diff);
    listItems(*diff);
  }
  list_->setPlaceholder(placeholderFor(viewer_.viewed()));
  list_->setCount(static_cast<int>(items_.size()));
  followSelection();
}

void ChangesPanel::listItems(const Diff& diff) {
  const LoadedGraphs& loaded = viewer_.loaded();
  const int kind = kinds_->currentData().toInt();
  const std::vector<SidedCost>* costs = weights();
  // One kind, or a ranking by cost, cuts across the groups.
  const bool isStory = kind == kEveryKind && costs == nullptr;
  places_.resize(diff.rewrites().size());
  for (std::uint32_t index = 0; isStory && index < loaded.starts.size(); ++index)
    items_.push_back({Item::Kind::kStart, index});
  if (isStory && standsInGroups(diff)) {
    for (std::uint32_t index = 0; index < loaded.groups.size(); ++index) {
      for (int child = 0; const Rewrite* rewrite : loaded.groups[index].rewrites) {
        // Of the groups that list it, the first is its own.
        if (RowPlace& place = places_[indexOf(rewrite)]; place.empty())
          place = {static_cast<int>(items_.size()), child};
        ++child;
      }
      items_.push_back({Item::Kind::kGroup, index});
    }
  } else {
    std::vector<std::uint32_t> rewrites;
    for (const Rewrite& rewrite : diff.rewrites()) {
      if (kind == kEveryKind || kind == static_cast<int>(rewrite.kind)) rewrites.push_back(indexOf(&rewrite));
    }
    if (costs != nullptr)
      std::ranges::stable_sort(rewrites, std::greater(), [&](std::uint32_t index) { return (*costs)[index].weight(); });
    for (const std::uint32_t index : rewrites) {
      places_[index] = {static_cast<int>(items_.size())};
      items_.push_back({Item::Kind::kRewrite, index});
    }
  }
  if (kind != kEveryKind && kind != kGraphKind) return;
  for (std::uint32_t index = 0; index < diff.graphChanges().size(); ++index)
    items_.push_back({Item::Kind::kGraphChange, index});
}

void ChangesPanel::followSelection() {
  if (items_.empty()) return;
  const std::optional<NodeRef>& node = viewer_.state().selection.node;
  const PatchRef patch = node ? viewer_.loaded().patches[node->side][node->node] : PatchRef();
  const std::optional<RowPlace> current = list_->current();
  const Item item = current ? itemAt(*current) : Item{Item::Kind::kGraphChange};
  if (patch.rewrite == kNone || places_[patch.rewrite].empty()) {
    if (node || item.kind != Item::Kind::kGraphChange) list_->setCurrent(std::nullopt);
    return;
  }
  if (item.kind == Item::Kind::kStart && indexOf(viewer_.loaded().starts[item.index].rewrite) == patch.rewrite) return;
  // A rewrite's own row stands for its first instance, so that the keys can go on from it.
  RowPlace place = places_[patch.rewrite];
  const bool isInRewrite = item.kind == Item::Kind::kRewrite || item.kind == Item::Kind::kInstance;
  if (isInRewrite && item.index == patch.rewrite) place.assign(current->begin(), current->begin() + std::ssize(place));
  if (current == place && patch.patch == 0) return;
  place.push_back(static_cast<int>(patch.patch));
  list_->setCurrent(place);
}

QString ChangesPanel::lineOf(std::span<const NodePair> patch) const {
  return lines_ ? plainText(lines_->of(patch).briefText()) : QString();
}

std::uint32_t ChangesPanel::indexOf(const Rewrite* rewrite) const {
  return static_cast<std::uint32_t>(rewrite - viewer_.viewed().diff->rewrites().data());
}

ChangesPanel::Item ChangesPanel::itemAt(const RowPlace& place) const {
  Item item = items_[place.front()];
  for (const int child : std::span(place).subspan(1)) {
    item = item.kind == Item::Kind::kGroup
               ? Item{Item::Kind::kRewrite, indexOf(viewer_.loaded().groups[item.index].rewrites[child])}
               : Item{Item::Kind::kInstance, item.index, static_cast<std::uint32_t>(child)};
  }
  return item;
}

int ChangesPanel::childCountOf(const Item& item) const {
  if (item.kind == Item::Kind::kGroup) return static_cast<int>(viewer_.loaded().groups[item.index].rewrites.size());
  if (item.kind != Item::Kind::kRewrite) return 0;
  return static_cast<int>(viewer_.viewed().diff->rewrites()[item.index].patches.size());
}

Row ChangesPanel::rowOf(const Item& item) const {
  switch (item.kind) {
    case Item::Kind::kStart: return rowOfStart(*viewer_.viewed().diff, viewer_.loaded().starts[item.index]);
    case Item::Kind::kGroup: return rowOfGroup(viewer_.loaded().groups[item.index]);
    case Item::Kind::kRewrite: return rowOfRewrite(item.index);
    case Item::Kind::kInstance: return rowOfInstance({item.index, item.patch});
    case Item::Kind::kGraphChange: break;
  }
  const GraphChange& change = viewer_.viewed().diff->graphChanges()[item.index];
  return {.style = Row::Style::kWrapped,
          .title = plainText(change.change.label() + ": " + transitionText(change.change, 60)),
          .detail = plainText("of " + nameOfGraphs(viewer_.viewed(), change.graphs)),
          .dot = false};
}

Row ChangesPanel::rowOfRewrite(std::uint32_t index) const {
  const Rewrite& rewrite = viewer_.viewed().diff->rewrites()[index];
  Row row{Row::Style::kWrapped, plainText(withCommas(std::ssize(rewrite.patches)) + " ×"), plainText(rewrite.title)};
  if (const std::vector<SidedCost>* costs = weights()) {
    row.detail = plainText(changeText(*metric_, (*costs)[index]));
  } else if (const QString line = lineOf(rewrite.patches.front()); !line.isEmpty()) {
    row.detail = line;
  }
  return row;
}

Row ChangesPanel::rowOfInstance(PatchRef patch) const {
  const ViewedModules& viewed = viewer_.viewed();
  const Rewrite& rewrite = viewed.diff->rewrites()[patch.rewrite];
  const NodeRef result = latestOf(rewrite.patches[patch.patch].front());
  const Node& node = viewed.node(result);
  const QString graph = plainText(viewed.module(result.side).graph(node.graph).shownName().view());
  const Node& sibling = viewed.node(latestOf(rewrite.patches[(patch.patch + 1) % rewrite.patches.size()].front()));
  Row row{.title = tellingPart(node.name.view(), sibling.name.view())};
  if (node.graph != viewed.module(result.side).entry()) row.trailing = graph;
  if (const QString line = lineOf(rewrite.patches[patch.patch]); !line.isEmpty()) row.trailing = line;
  row.toolTip = tr("%1 in %2").arg(plainText(node.name.view()), graph);
  return row;
}

void ChangesPanel::choose(const Item& item) {
  const LoadedGraphs& loaded = viewer_.loaded();
  switch (item.kind) {
    case Item::Kind::kGroup: return;
    case Item::Kind::kRewrite:
    case Item::Kind::kInstance: return navigator_.goTo(PatchRef{item.index, item.patch});
    case Item::Kind::kStart: {
      const NodeRef node = latestOf(loaded.starts[item.index].nodes.front());
      return navigator_.goTo(loaded.patches[node.side][node.node]);
    }
    case Item::Kind::kGraphChange:
      navigator_.showGraphs(loaded.viewed.diff->graphChanges()[item.index].graphs);
      Q_EMIT workspace_.inspectorWanted();
  }
}

}  // namespace opdiff

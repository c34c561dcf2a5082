#include "app/ui/export_dialog.h"

#include <QtWidgets/QButtonGroup>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QDialogButtonBox>
#include <QtWidgets/QFileDialog>
#include <QtWidgets/QFormLayout>
#include <QtWidgets/QLabel>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QPushButton>
#include <QtWidgets/QRadioButton>

#include "app/state/view/view_edits.h"
#include "app/ui/text.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

constexpr QSize kPreviewSize{560, 315};
// A preview is drawn larger and then shrunk, since a small drawing leaves its text out.
constexpr double kOversampling = 4;

struct Preview {
  Point extent;
  QImage image;
};

Preview previewOf(const Scene& scene, ExportOptions options, QSize room) {
  const Point extent = exportedSize(scene, options);
  const double fitting = options.scale * std::min(room.width() / extent.x, room.height() / extent.y);
  options.scale = std::min(kOversampling * fitting, std::max(1.0, fitting));
  const QImage image = exportImage(scene, options);
  const QSize size = image.size().scaled(room, Qt::KeepAspectRatio).expandedTo({1, 1});
  return {extent, image.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)};
}

}  // namespace

ExportDialog::ExportDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent),
      workspace_(workspace),
      shown_(workspace.viewer.scene()),
      state_(workspace.viewer.state()),
      inView_(workspace.viewer.camera().visibleArea()),
      shift_(workspace.viewer.camera().shift()),
      summary_(workspace.overview.isSummaryCurrent() ? workspace.overview.summary() : nullptr),
      parts_(new QButtonGroup(this)),
      title_(new QLineEdit(this)),
      format_(new QComboBox(this)),
      scale_(new QComboBox(this)),
      size_(new QLabel(this)),
      preview_(new QLabel(this)),
      export_(new QPushButton(tr("Export…"), this)) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(tr("Export"));
  auto* form = new QFormLayout;
  form->setHorizontalSpacing(18);
  addParts(*form);
  title_->setAccessibleName(tr("Title"));
  title_->setPlaceholderText(tr("Optional"));
  form->addRow(tr("Title"), title_);
  addFormats(*form);

  preview_->setAccessibleName(tr("Preview"));
  preview_->setAlignment(Qt::AlignCenter);
  preview_->setFixedSize(kPreviewSize.grownBy({9, 9, 9, 9}));
  const Theme theme = workspace.preferences.theme();
  preview_->setStyleSheet(QString("background: %1; border-radius: 6px").arg(cssColor(theme.rule)));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, this);
  buttons->button(QDialogButtonBox::Cancel)->setIcon({});
  export_->setObjectName("primary");
  buttons->addButton(export_, QDialogButtonBox::AcceptRole);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(18, 16, 18, 14);
  grid->setHorizontalSpacing(18);
  grid->addLayout(form, 0, 0);
  grid->addWidget(preview_, 0, 1, Qt::AlignTop);
  grid->addWidget(buttons, 1, 0, 1, 2);

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::askWhere);
  connect(parts_, &QButtonGroup::idClicked, this, &ExportDialog::prepareScene);
  connect(title_, &QLineEdit::textChanged, this, &ExportDialog::preparePreview);
  connect(scale_, &QComboBox::currentIndexChanged, this, &ExportDialog::preparePreview);
  connect(format_, &QComboBox::currentIndexChanged, this, &ExportDialog::showSize);
  prepareScene();
}

void ExportDialog::addParts(QFormLayout& form) {
  const bool showsSummary = state_.view.coverage == Coverage::kSummary;
  for (const auto& [text, isOffered] :
       {std::pair{tr("The summary"), summary_ != nullptr},
        {tr("The map"), true},
        {tr("This picture, with its folds and focus"), !showsSummary},
        {tr("The whole graph, every node"), true},
        {tr("What is in view"), !showsSummary},
        {tr("The selected node and its neighbours"), state_.selection.node.has_value()}}) {
    auto* choice = new QRadioButton(text, this);
    choice->setAccessibleName(text);
    choice->setEnabled(isOffered);
    form.addRow(parts_->buttons().isEmpty() ? tr("Draw") : QString(" "), choice);
    parts_->addButton(choice, static_cast<int>(parts_->buttons().size()));
  }
  parts_->button(static_cast<int>(showsSummary ? Part::kSummary : Part::kPicture))->setChecked(true);
}

void ExportDialog::addFormats(QFormLayout& form) {
  for (const auto& [text, suffix] : {std::pair{tr("PNG image"), "png"},
                                     {tr("SVG drawing"), "svg"},
                                     {tr("PDF document"), "pdf"},
                                     {tr("HTML report"), "html"},
                                     {tr("Graphviz source"), "dot"}}) {
    format_->addItem(text, suffix);
  }
  for (const double scale : {0.25, 0.5, 1.0, 2.0, 3.0, 4.0}) scale_->addItem(QString("%1 ×").arg(scale), scale);
  scale_->setCurrentIndex(scale_->findData(1.0));
  format_->setAccessibleName(tr("Format"));
  scale_->setAccessibleName(tr("Scale"));
  size_->setAccessibleName(tr("Size"));
  size_->setWordWrap(true);
  size_->setMinimumWidth(300);
  form.addRow(tr("Format"), format_);
  form.addRow(tr("Scale"), scale_);
  form.addRow(tr("Size"), size_);
}

ExportDialog::Part ExportDialog::part() const { return static_cast<Part>(parts_->checkedId()); }

ExportOptions ExportDialog::options() const {
  return {.drawing = workspace_.exportDrawing(),
          .scale = scale_->currentData().toDouble(),
          .crop = part() == Part::kView ? std::optional(inView_) : std::nullopt,
          .cropShift = part() == Part::kView ? shift_ : Point(),
          .view = stateToDraw().view,
          .selectedNode = state_.selection.node,
          .title = printable(title_->text().trimmed().toStdString()),
          .summary = summary_};
}

ViewState ExportDialog::stateToDraw() const {
  ViewState state = state_;
  if (part() == Part::kPicture || part() == Part::kView) return state;
  const ViewedModules& viewed = shown_->view.viewed;
  const bool isOfWholeModel = part() == Part::kSummary || part() == Part::kMap;
  state.view = state.view.movedTo(isOfWholeModel ? viewed.entries() : state.view.graphs);
  state.view.coverage = !isOfWholeModel ? Coverage::kAll : part() == Part::kMap ? Coverage::kMap : Coverage::kSummary;
  if (part() == Part::kSelection)
    focusOn(state, viewed, *state_.selection.node, FocusDirection::kBothWays, kUsualRadius);
  return state;
}

void ExportDialog::prepareScene() {
  sceneJob_.cancel();
  previewJob_.cancel();
  preview_->clear();
  extent_.reset();
  scene_ = part() == Part::kPicture || part() == Part::kView ? shown_ : nullptr;
  showSize();
  if (scene_) return preparePreview();
  const auto work = [viewed = shown_->view.viewed, state = stateToDraw()](const std::stop_token& stop) {
    return buildScene(buildView(viewed, state.view), state.arrangement, stop);
  };
  sceneJob_.start(tr("Laying out"), work, [this](absl::StatusOr<Scene> scene) {
    if (scene.ok()) scene_ = std::make_shared<const Scene>(*std::move(scene));
    preparePreview();
  });
}

void ExportDialog::preparePreview() {
  if (!scene_) return;
  const auto work = [scene = scene_, options = options(), room = kPreviewSize * devicePixelRatioF()](
                        const std::stop_token&) { return previewOf(*scene, options, room); };
  previewJob_.start(tr("Drawing"), work, [this](Preview preview) {
    preview.image.setDevicePixelRatio(devicePixelRatioF());
    preview_->setPixmap(QPixmap::fromImage(std::move(preview.image)));
    extent_ = preview.extent;
    showSize();
  });
}

void ExportDialog::showSize() {
  const auto format = static_cast<Format>(format_->currentIndex());
  const bool isDrawing = format != Format::kDot && format != Format::kHtml;
  scale_->setEnabled(isDrawing);
  export_->setEnabled(false);
  if (!scene_ || (isDrawing && !extent_)) return size_->setText(tr("Laying out…"));
  if (format == Format::kDot && part() == Part::kView)
    return size_->setText(tr("Graphviz source cannot be cut to what is in view."));
  if (format == Format::kHtml) {
    export_->setEnabled(part() != Part::kView);
    if (part() == Part::kView) return size_->setText(tr("A report cannot be cut to what is in view."));
    return size_->setText(options().view.focus ? tr("This picture, and the details of only the nodes that it draws.")
                                               : tr("This picture, the other graphs and every node's details."));
  }
  if (format == Format::kDot) {
    export_->setEnabled(true);
    return size_->setText(plainText(counted(std::ssize(scene_->view.boxes), "box", "boxes")));
  }
  const Point size = *extent_;
  const bool fits = format != Format::kPng || checkPngSize(size, options().scale).ok();
  const std::string extent = withCommas(std::llround(size.x)) + " × " + withCommas(std::llround(size.y)) +
                             (format == Format::kPdf ? " points" : " pixels");
  size_->setText(plainText(extent) +
                 (fits ? QString() : tr(", which is too large for a PNG. Choose SVG, a smaller scale or a part.")));
  export_->setEnabled(fits);
}

void ExportDialog::askWhere() {
  const QString suffix = format_->currentData().toString();
  auto* dialog = new QFileDialog(this, tr("Export to"), {}, format_->currentText() + " (*." + suffix + ")");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(suffix);
  const char* whole = shown_->view.viewed.isPair() ? "diff." : "graph.";
  dialog->selectFile((part() == Part::kSummary ? "summary." : part() == Part::kMap ? "map." : whole) + suffix);
  connect(dialog, &QFileDialog::fileSelected, this, [this, suffix](const QString& name) {
    const bool hasSuffix = name.endsWith("." + suffix, Qt::CaseInsensitive);
    workspace_.exportTo(scene_, options(), (hasSuffix ? name : name + "." + suffix).toStdString());
    accept();
  });
  dialog->open();
}

}  // namespace opdiff

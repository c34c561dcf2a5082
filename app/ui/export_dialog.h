// Asks what to export and how, showing the picture and its size first, and then where to.
#pragma once

#include <QtWidgets/QDialog>

#include "app/state/workspace.h"

class QButtonGroup;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace opdiff {

class ExportDialog : public QDialog {
 public:
  // The viewer's scene must be current. It deletes itself when it closes.
  ExportDialog(Workspace& workspace, QWidget* parent);

 private:
  enum class Part : std::uint8_t { kSummary, kMap, kPicture, kEveryNode, kView, kSelection };
  // As they are listed.
  enum class Format : std::uint8_t { kPng, kSvg, kPdf, kHtml, kDot };

  void addParts(QFormLayout& form);
  void addFormats(QFormLayout& form);
  void prepareScene();
  void preparePreview();
  void showSize();
  void askWhere();
  Part part() const;
  ExportOptions options() const;
  ViewState stateToDraw() const;

  Workspace& workspace_;
  // As they were when it opened: the files may be reloaded meanwhile.
  std::shared_ptr<const Scene> shown_;
  ViewState state_;
  Rect inView_;
  Point shift_;
  std::shared_ptr<const ModelSummary> summary_;
  // Null while it is being laid out.
  std::shared_ptr<const Scene> scene_;
  // In pixels. Absent until the scene's first preview is there.
  std::optional<Point> extent_;
  QButtonGroup* parts_;
  QLineEdit* title_;
  QComboBox* format_;
  QComboBox* scale_;
  QLabel* size_;
  QLabel* preview_;
  QPushButton* export_;
  Job sceneJob_;
  Job previewJob_;
};

}  // namespace opdiff

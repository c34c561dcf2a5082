#include "app/ui/module_bar.h"

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "core/view/navigate/module_choice.h"

namespace opdiff {

ModuleBar::ModuleBar(Workspace& workspace, QWidget* parent) : QFrame(parent), document_(workspace.document) {
  setObjectName("bar");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(12, 3, 8, 3);
  for (const Side side : kSides) {
    const QString name = side == kBefore ? tr("Module before") : tr("Module after");
    QComboBox* chooser = choosers_[side] = makeChooser(name, this);
    chooser->setPlaceholderText(tr("Choose one to compare with"));
    layout->addWidget(new QLabel(name, this));
    layout->addWidget(chooser, 1);
    connect(chooser, &QComboBox::activated, this, [this, side, chooser] {
      const std::string chosen = chooser->currentData().toByteArray().toStdString();
      const Sided<Input>& inputs = document_.loaded().inputs;
      // A module is not to be compared with all those of its own file.
      if (!inputs[kAfter].source && side == kAfter && inputs[kBefore].pick.empty()) {
        const Module& file = *inputs[kBefore].file;
        document_.pickModule(kBefore, file.graph(file.entry()).name.str());
      }
      document_.pickModule(side, chosen);
    });
  }
  hide();
  connect(&workspace, &Workspace::documentChanged, this, &ModuleBar::refresh);
}

void ModuleBar::refresh() {
  const Sided<Input>& inputs = document_.loaded().inputs;
  bool offersChoice = false;
  for (const Side side : kSides) {
    QComboBox* chooser = choosers_[side];
    const Input& input = inputs[side].file ? inputs[side] : inputs[kBefore];
    chooser->clear();
    if (!input.file) continue;
    std::vector<std::string> names = moduleNames(*input.file);
    offersChoice |= names.size() > 1 || !input.pick.empty();
    // A SavedModel opens on a function, and the command line can pick any.
    for (const std::string& name : {input.file->graph(input.file->entry()).name.str(), input.pick}) {
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (inputs[side].file) chooser->addItem(tr("The whole file"), QByteArray());
    for (const std::string& name : names) chooser->addItem(plainText(name), QByteArray::fromStdString(name));
    chooser->setCurrentIndex(inputs[side].file ? chooser->findData(QByteArray::fromStdString(input.pick)) : -1);
  }
  setVisible(offersChoice);
}

}  // namespace opdiff

// The text of the open files. It can be large, so it is read only when something asks for it.
#pragma once

#include "app/state/document/document.h"
#include "core/view/inspect/source_text.h"

namespace opdiff {

class SourceTexts : public QObject {
  Q_OBJECT

 public:
  explicit SourceTexts(const Document& document) : document_(document) {}

  // Null until it has been asked for and read, and for a side without a graph.
  const SourceText* of(Side side) const { return texts_[side].get(); }
  // Reads those of the loaded graphs, then calls `use` unless others have been loaded meanwhile.
  void request(const std::function<void()>& use = {});
  // Before the document changes, and after it has. The text of a module that stays open is not read again.
  void setAside();
  void followDocument();

 Q_SIGNALS:
  void changed();

 private:
  using Texts = Sided<std::shared_ptr<const SourceText>>;

  const Document& document_;
  Sided<std::shared_ptr<const Module>> modules_;
  Texts texts_;
  Texts aside_;
  Job job_;
};

}  // namespace opdiff

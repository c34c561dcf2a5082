// The text of the open files. It can be large, so it is read only when something asks for it.
#pragma once

#include "app/state/document/document.h"
#include "core/view/inspect/source_text.h"

namespace opdiff {

class Listings : public QObject {
  Q_OBJECT

 public:
  // `document` must outlive it.
  explicit Listings(Document& document);

  // Null until it has been asked for and read, and for a side without a graph.
  const SourceText* listing(Side side) const { return listings_[side].get(); }
  // Reads those of the document's contents, then calls `use` unless the contents have changed again.
  void request(const std::function<void()>& use = {});

 Q_SIGNALS:
  void changed();

 private:
  Document& document_;
  Sided<std::shared_ptr<const SourceText>> listings_;
  Sided<std::shared_ptr<const Module>> modules_;
  // While the contents change: the listings of `modules_`, which the new contents may share.
  Sided<std::shared_ptr<const SourceText>> kept_;
  Job job_;
};

}  // namespace opdiff

// Has the document follow its files when they are rewritten.
//
// It polls: dumps often lie on network file systems, which send no notice of a change.
#pragma once

#include <QtCore/QTimer>

#include "app/state/document/document.h"

namespace opdiff {

class LiveReload : public QObject {
 public:
  // `document` must outlive it.
  explicit LiveReload(Document& document);

  void setEnabled(bool isEnabled);

 private:
  using Stamps = Sided<std::optional<FileStamp>>;

  void poll();

  Document& document_;
  QTimer timer_;
  Stamps lastSeen_;
  // A version that could not be read is not tried again.
  std::optional<Stamps> lastTried_;
};

}  // namespace opdiff

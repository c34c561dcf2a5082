#include "render/export/output.h"

#include <QtCore/QFile>
#include <QtCore/QSaveFile>

namespace opdiff {
namespace {

constexpr std::size_t kMostPendingBytes = 1 << 18;

}  // namespace

Output::Output(const std::filesystem::path& path, std::stop_token stop)
    : path_(path), stop_(std::move(stop)), file_(std::make_unique<QSaveFile>(QFile::decodeName(path.c_str()))) {
  // Unbuffered, since Qt 6.4 commits a file even if its last flush failed.
  if (!file_->open(QIODevice::WriteOnly | QIODevice::Unbuffered)) failure_ = file_->errorString().toStdString();
}

Output::~Output() = default;

void Output::write(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= kMostPendingBytes) flush();
}

void Output::flush() {
  // A disk that fills up takes a part without an error, and gives one only when the rest is tried.
  for (std::string_view rest = pending_; !rest.empty() && isGood();) {
    const qint64 written = file_->write(rest.data(), static_cast<qint64>(rest.size()));
    if (written <= 0) failure_ = file_->errorString().toStdString();
    if (written > 0) rest.remove_prefix(written);
  }
  pending_.clear();
}

bool Output::isGood() const { return failure_.empty() && !isCancelled(); }

absl::Status Output::commit() {
  flush();
  if (isCancelled()) return absl::CancelledError("the export was cancelled");
  if (isGood() && file_->commit()) return absl::OkStatus();
  return absl::UnavailableError(
      path_.string() + ": cannot write it: " + (failure_.empty() ? file_->errorString().toStdString() : failure_));
}

}  // namespace opdiff

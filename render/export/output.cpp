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
  file_->open(QIODevice::WriteOnly | QIODevice::Unbuffered);
}

Output::~Output() = default;

void Output::write(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= kMostPendingBytes) flush();
}

void Output::flush() {
  if (isGood()) file_->write(pending_.data(), std::ssize(pending_));
  pending_.clear();
}

QIODevice& Output::device() { return *file_; }

bool Output::isGood() const {
  return file_->isOpen() && file_->error() == QFileDevice::NoError && !stop_.stop_requested();
}

absl::Status Output::commit() {
  flush();
  if (stop_.stop_requested()) return absl::CancelledError("the export was cancelled");
  if (isGood() && file_->commit()) return absl::OkStatus();
  return absl::UnavailableError(path_.string() + ": cannot write it: " + file_->errorString().toStdString());
}

}  // namespace opdiff

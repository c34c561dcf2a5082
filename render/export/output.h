// Where an export's bytes go. The file appears whole or not at all, and a failure leaves an old one as it was.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/base/platform.h"

class QSaveFile;

namespace opdiff {

class Output {
 public:
  Output(const std::filesystem::path& path, std::stop_token stop);
  ~Output();

  // Does nothing after a failure.
  void write(std::string_view bytes);

  // False once writing has failed or was cancelled: a long export may as well stop.
  bool isGood() const;
  const std::stop_token& stop() const { return stop_; }
  // Puts the file in place, or says why not.
  absl::Status commit();

 private:
  void flush();
  bool isCancelled() const { return stop_.stop_requested() || HeldInterrupt::hasCome(); }

  std::filesystem::path path_;
  std::stop_token stop_;
  // On file systems such as NFS the unfinished file has a name, and Ctrl-C would leave it behind.
  HeldInterrupt interrupt_;
  std::unique_ptr<QSaveFile> file_;
  std::string pending_;
  // Why writing failed.
  std::string failure_;
};

}  // namespace opdiff

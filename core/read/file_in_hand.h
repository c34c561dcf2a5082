// The bytes of the file that a thread is reading, so that its large constants need no second copy.
//
//   FileInHand file(std::move(bytes));  // for this thread, while it lives
//   FileInHand::keep(elements);         // anywhere below; a plain copy where there is no such file
//   file.release();                     // before another thread sees what was kept
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff {

// Less than this is simply copied.
inline constexpr std::size_t kLeastBulkBytes = 1 << 16;

struct KeptBytes {
  std::shared_ptr<const std::string> owner;
  std::string_view bytes;
};

class FileInHand {
 public:
  explicit FileInHand(std::string bytes);
  ~FileInHand();
  FileInHand(const FileInHand&) = delete;
  FileInHand& operator=(const FileInHand&) = delete;

  std::string_view bytes() const { return *bytes_; }
  // What was kept holds on to the whole file. If that is less than half of it, it gets copies of its own.
  void release();

  // Whether `part` is large, and a view into this thread's file.
  static bool holdsBulk(std::string_view part);
  // Bytes that outlast `part`.
  static std::shared_ptr<const KeptBytes> keep(std::string_view part);

  // A few bytes for a parser to copy in place of `bulk`, for which holdsBulk is true. Equal contents get equal ones.
  static std::string standInFor(std::string_view bulk);
  // What `bytes` stand in for, or else themselves.
  static std::string_view resolve(std::string_view bytes);

 private:
  static FileInHand*& current();

  std::shared_ptr<const std::string> bytes_;
  std::vector<std::weak_ptr<KeptBytes>> kept_;
  absl::flat_hash_map<std::string, std::string_view> bulks_;
  FileInHand* outer_;
};

}  // namespace opdiff

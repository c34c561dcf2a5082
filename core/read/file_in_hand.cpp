#include "core/read/file_in_hand.h"

#include <absl/strings/str_format.h>

#include <functional>
#include <utility>

#include "core/base/hash.h"

namespace opdiff {
namespace {

// A whole number of elements of any type.
constexpr std::size_t kStandInBytes = 32;

KeptBytes copyToKeep(std::string_view part) {
  const auto copy = std::make_shared<const std::string>(part);
  return {copy, *copy};
}

}  // namespace

FileInHand::FileInHand(std::string bytes)
    : bytes_(std::make_shared<const std::string>(std::move(bytes))), outer_(std::exchange(current(), this)) {}

FileInHand::~FileInHand() { current() = outer_; }

FileInHand*& FileInHand::current() {
  static thread_local FileInHand* file = nullptr;
  return file;
}

void FileInHand::release() {
  std::vector<std::shared_ptr<KeptBytes>> inUse;
  std::size_t total = 0;
  for (const std::weak_ptr<KeptBytes>& kept : std::exchange(kept_, {})) {
    if (!kept.expired()) total += inUse.emplace_back(kept.lock())->bytes.size();
  }
  if (2 * total >= bytes_->size()) return;
  for (const std::shared_ptr<KeptBytes>& kept : inUse) *kept = copyToKeep(kept->bytes);
}

bool FileInHand::holdsBulk(std::string_view part) {
  if (part.size() < kLeastBulkBytes || current() == nullptr) return false;
  const std::string_view file = current()->bytes();
  const std::less_equal<> isInOrder;
  return isInOrder(file.data(), part.data()) && isInOrder(part.data() + part.size(), file.data() + file.size());
}

std::shared_ptr<const KeptBytes> FileInHand::keep(std::string_view part) {
  if (!holdsBulk(part)) return std::make_shared<const KeptBytes>(copyToKeep(part));
  auto kept = std::make_shared<KeptBytes>(KeptBytes{current()->bytes_, part});
  current()->kept_.push_back(kept);
  return kept;
}

std::string FileInHand::standInFor(std::string_view bulk) {
  std::string standIn = absl::StrFormat("%016x%016x", bulk.size(), hashBytes(bulk));
  current()->bulks_.emplace(standIn, bulk);
  return standIn;
}

std::string_view FileInHand::resolve(std::string_view bytes) {
  if (bytes.size() != kStandInBytes || current() == nullptr || current()->bulks_.empty()) return bytes;
  const auto found = current()->bulks_.find(std::string(bytes));
  return found == current()->bulks_.end() ? bytes : found->second;
}

}  // namespace opdiff

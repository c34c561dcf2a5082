// The whole's row-major order passes through each slice in the slice's own row-major order. So the slices are merged
// like sorted lists, by the place in the whole of each one's next element.
#include "core/read/tensorflow/sliced_tensor.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <queue>
#include <string>
#include <utility>

#include "core/base/status.h"

namespace opdiff::tf {
namespace {

struct SlicedWhole {
  std::vector<std::int64_t> sizes;
  std::vector<TensorSlice> slices;
  absl::Status misfit;
};

class SliceMerger {
 public:
  explicit SliceMerger(std::shared_ptr<const SlicedWhole> whole)
      : whole_(std::move(whole)), readers_(whole_->slices.size()) {
    for (std::size_t slice = 0; slice < readers_.size(); ++slice) enqueue(slice);
  }

  absl::Status operator()(std::size_t count, std::string& bytes) {
    bytes.clear();
    for (const std::int64_t end = place_ + static_cast<std::int64_t>(count); place_ < end;) {
      if (waiting_.empty() || waiting_.top().first != place_) return whole_->misfit;
      const std::size_t slice = waiting_.top().second;
      waiting_.pop();
      OPDIFF_RETURN_IF_ERROR(takeRun(slice, end - place_, bytes));
      enqueue(slice);
    }
    return waiting_.empty() || waiting_.top().first >= place_ ? absl::OkStatus() : whole_->misfit;
  }

 private:
  struct Reader {
    TensorCursor next;
    std::string block;
    std::size_t usedBytes = 0;
    std::int64_t taken = 0;
  };
  // The place of a slice's next element, and the slice.
  using Head = std::pair<std::int64_t, std::size_t>;

  void enqueue(std::size_t index) {
    const TensorSlice& slice = whole_->slices[index];
    std::int64_t rest = readers_[index].taken;
    if (rest == slice.elements.count) {
      std::exchange(readers_[index], {});
      return;
    }
    std::int64_t place = 0;
    std::int64_t stride = 1;
    for (std::size_t dimension = slice.sizes.size(); dimension-- > 0;) {
      place += (slice.starts[dimension] + rest % slice.sizes[dimension]) * stride;
      rest /= slice.sizes[dimension];
      stride *= whole_->sizes[dimension];
    }
    waiting_.emplace(place, index);
  }

  // How many of its elements lie side by side in the whole.
  std::int64_t runLength(const TensorSlice& slice) const {
    std::int64_t length = 1;
    for (std::size_t dimension = slice.sizes.size(); dimension-- > 0;) {
      length *= slice.sizes[dimension];
      if (slice.sizes[dimension] < whole_->sizes[dimension]) break;
    }
    return length;
  }

  absl::Status takeRun(std::size_t index, std::int64_t most, std::string& bytes) {
    constexpr std::int64_t kElementsHeld = 1 << 20;
    constexpr std::int64_t kSmallestBlock = 256;
    const TensorSlice& slice = whole_->slices[index];
    Reader& reader = readers_[index];
    if (reader.usedBytes == reader.block.size()) {
      if (!reader.next) reader.next = slice.elements.open();
      const std::int64_t share = std::max(kSmallestBlock, kElementsHeld / std::ssize(readers_));
      OPDIFF_RETURN_IF_ERROR(reader.next(std::min(share, slice.elements.count - reader.taken), reader.block));
      reader.usedBytes = 0;
    }
    const std::size_t size = slice.elements.elementSize();
    const std::int64_t run = runLength(slice);
    const auto held = static_cast<std::int64_t>((reader.block.size() - reader.usedBytes) / size);
    const std::int64_t count = std::min({most, held, run - reader.taken % run});
    bytes.append(reader.block, reader.usedBytes, count * size);
    reader.usedBytes += count * size;
    reader.taken += count;
    place_ += count;
    return absl::OkStatus();
  }

  std::shared_ptr<const SlicedWhole> whole_;
  std::vector<Reader> readers_;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> waiting_;
  std::int64_t place_ = 0;
};

}  // namespace

Tensor assembleSlices(std::vector<std::int64_t> sizes, std::vector<TensorSlice> slices, absl::Status misfit) {
  Tensor tensor{.element = slices.front().elements.element, .count = elementCount(sizes).value_or(0)};
  auto whole = std::make_shared<const SlicedWhole>(SlicedWhole{std::move(sizes), std::move(slices), std::move(misfit)});
  tensor.open = [whole = std::move(whole)]() -> TensorCursor { return SliceMerger(whole); };
  return tensor;
}

}  // namespace opdiff::tf

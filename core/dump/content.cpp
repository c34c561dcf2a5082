#include "core/dump/content.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <new>

#include "core/read/file_bytes.h"

namespace opdiff {
namespace {

class FileContent final : public Content {
 public:
  explicit FileContent(const std::filesystem::path& path) : Content(path.string()) {}

  std::optional<std::filesystem::path> path() const override { return name(); }
  absl::StatusOr<std::string> load(const std::stop_token& stop) const override { return loadFile(name(), stop); }
};

class DamagedContent final : public Content {
 public:
  DamagedContent(std::string name, absl::Status error) : Content(std::move(name)), error_(std::move(error)) {}

  absl::StatusOr<std::string> load(const std::stop_token& /*stop*/) const override { return error_; }

 private:
  absl::Status error_;
};

// With valid settings and room for the result, zstd fails only for lack of memory.
std::size_t sizeOrThrow(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw std::bad_alloc();
  return result;
}

std::string zstdPack(std::string_view bytes, std::string_view base) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  if (!base.empty()) {
    const ZSTD_bounds bounds = ZSTD_cParam_getBounds(ZSTD_c_windowLog);
    const auto reach = static_cast<int>(std::bit_width(base.size() + bytes.size()));
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, std::clamp(reach, bounds.lowerBound, bounds.upperBound));
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(context.get(), base.data(), base.size());
  }
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  return packed.substr(
      0, sizeOrThrow(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size())));
}

std::string zstdUnpack(std::string_view packed, std::string_view base) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size());
  std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  sizeOrThrow(ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  return bytes;
}

}  // namespace

std::shared_ptr<const Content> fileContent(const std::filesystem::path& path) {
  return std::make_shared<FileContent>(path);
}

std::shared_ptr<const Content> damagedContent(std::string name, absl::Status error) {
  return std::make_shared<DamagedContent>(std::move(name), std::move(error));
}

class ContentPacker::Packed {
 public:
  Packed(std::string packed, std::shared_ptr<const Packed> base) : packed_(std::move(packed)), base_(std::move(base)) {}

  std::size_t packedSize() const { return packed_.size(); }
  std::string unpack() const { return zstdUnpack(packed_, base_ ? zstdUnpack(base_->packed_, {}) : ""); }

 private:
  std::string packed_;
  std::shared_ptr<const Packed> base_;
};

class ContentPacker::PackedContent final : public Content {
 public:
  PackedContent(std::string name, std::shared_future<std::shared_ptr<const Packed>> packed)
      : Content(std::move(name)), packed_(std::move(packed)) {}

  absl::StatusOr<std::string> load(const std::stop_token& /*stop*/) const override { return packed_.get()->unpack(); }

 private:
  std::shared_future<std::shared_ptr<const Packed>> packed_;
};

std::shared_ptr<const Content> ContentPacker::pack(std::string name, std::string bytes) {
  finish();
  // The future keeps its task, so the task must let go of the bytes.
  working_ = std::async(std::launch::async | std::launch::deferred, [this, bytes = std::move(bytes)]() mutable {
    const std::string taken = std::move(bytes);
    return compress(taken);
  });
  return std::make_shared<PackedContent>(std::move(name), working_);
}

void ContentPacker::finish() const {
  if (working_.valid()) working_.wait();
}

std::shared_ptr<const ContentPacker::Packed> ContentPacker::nearestBase(std::size_t size) const {
  if (bases_.empty()) return nullptr;
  const auto above = bases_.lower_bound(size);
  if (above == bases_.begin()) return above->second;
  const auto below = std::prev(above);
  return above == bases_.end() || size - below->first < above->first - size ? below->second : above->second;
}

std::shared_ptr<const ContentPacker::Packed> ContentPacker::compress(std::string_view bytes) {
  if (std::shared_ptr<const Packed> base = nearestBase(bytes.size())) {
    if (std::exchange(lastBase_, base) != base) lastBaseBytes_ = base->unpack();
    std::string delta = zstdPack(bytes, lastBaseBytes_);
    const double wholeSize = static_cast<double>(base->packedSize()) * static_cast<double>(bytes.size()) /
                             static_cast<double>(lastBaseBytes_.size() + 1);
    if (static_cast<double>(delta.size()) < wholeSize / 3) {
      return std::make_shared<Packed>(std::move(delta), std::move(base));
    }
  }
  return bases_[bytes.size()] = std::make_shared<Packed>(zstdPack(bytes, {}), nullptr);
}

}  // namespace opdiff

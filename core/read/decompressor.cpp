#include "core/read/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <utility>

namespace opdiff {
namespace {

constexpr std::size_t kInflateBytes = 1 << 16;
constexpr int kGzipOnly = MAX_WBITS + 16;

// pzstd starts with a frame that is to be skipped.
bool isZstd(std::string_view bytes) { return bytes.starts_with("\x28\xb5\x2f\xfd") || bytes.starts_with("P*M\x18"); }

}  // namespace

bool isGzipOrZstd(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08") || isZstd(bytes); }

Decompressor::Decompressor(Input input) : input_(std::move(input)), pending_(input_()) {
  if (!isGzipOrZstd(pending_)) return;
  block_.resize(kInflateBytes);
  if (isZstd(pending_)) {
    zstd_ = ZSTD_createDCtx();
    if (zstd_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(zstd_, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return;
  }
  stream_ = std::make_unique<z_stream>();
  if (inflateInit2(stream_.get(), kGzipOnly) != Z_OK) throw std::bad_alloc();
}

Decompressor::~Decompressor() {
  if (stream_) inflateEnd(stream_.get());
  ZSTD_freeDCtx(zstd_);
}

std::optional<std::string_view> Decompressor::next() {
  if (!stream_ && zstd_ == nullptr) return pending_.empty() ? input_() : std::exchange(pending_, {});
  while (!isAtEnd_ && damage_ == nullptr) {
    if (const std::string_view block = stream_ ? inflateSome() : decodeSomeZstd(); !block.empty()) return block;
  }
  hasFailed_ = damage_ != nullptr;
  return hasFailed_ ? std::nullopt : std::optional(std::string_view());
}

std::string_view Decompressor::inflateSome() {
  if (pending_.empty()) pending_ = input_();
  if (isBetweenMembers_) {
    isAtEnd_ = pending_.empty();
    // Tapes and some pipes pad a file with zeros.
    pending_.remove_prefix(std::min(pending_.find_first_not_of('\0'), pending_.size()));
    if (pending_.empty()) return {};
    inflateReset(stream_.get());
  }
  const std::size_t offered = std::min(pending_.size(), kInflateBytes);
  stream_->next_in = reinterpret_cast<const Bytef*>(pending_.data());
  stream_->avail_in = static_cast<uInt>(offered);
  stream_->next_out = reinterpret_cast<Bytef*>(block_.data());
  stream_->avail_out = static_cast<uInt>(block_.size());
  const int outcome = inflate(stream_.get(), Z_NO_FLUSH);
  pending_.remove_prefix(offered - stream_->avail_in);
  isBetweenMembers_ = outcome == Z_STREAM_END;
  if (outcome == Z_BUF_ERROR) {
    damage_ = "it ends too early";
  } else if (outcome != Z_OK && !isBetweenMembers_) {
    damage_ = stream_->msg != nullptr ? stream_->msg : zError(outcome);
  }
  return std::string_view(block_).substr(0, block_.size() - stream_->avail_out);
}

std::string_view Decompressor::decodeSomeZstd() {
  if (pending_.empty()) pending_ = input_();
  isAtEnd_ = isBetweenMembers_ && pending_.empty();
  if (isAtEnd_) return {};
  ZSTD_inBuffer in{pending_.data(), pending_.size(), 0};
  ZSTD_outBuffer out{block_.data(), block_.size(), 0};
  const std::size_t outcome = ZSTD_decompressStream(zstd_, &out, &in);
  isBetweenMembers_ = outcome == 0;
  if (ZSTD_isError(outcome) != 0) {
    damage_ = ZSTD_getErrorName(outcome);
  } else if (pending_.empty() && out.pos == 0 && !isBetweenMembers_) {
    damage_ = "it ends too early";
  }
  pending_.remove_prefix(in.pos);
  return std::string_view(block_).substr(0, out.pos);
}

}  // namespace opdiff

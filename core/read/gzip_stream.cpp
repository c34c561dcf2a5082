#include "core/read/gzip_stream.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

namespace opdiff {
namespace {

constexpr std::size_t kInflateBytes = 1 << 16;
constexpr int kGzipOnly = MAX_WBITS + 16;

}  // namespace

bool isGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b\x08"); }

GzipStream::GzipStream(Input input) : input_(std::move(input)), pending_(input_()) {
  if (!isGzip(pending_)) return;
  block_.resize(kInflateBytes);
  stream_ = std::make_unique<z_stream>();
  if (inflateInit2(stream_.get(), kGzipOnly) != Z_OK) throw std::bad_alloc();
}

GzipStream::~GzipStream() {
  if (stream_) inflateEnd(stream_.get());
}

std::optional<std::string_view> GzipStream::next() {
  if (!stream_) return pending_.empty() ? input_() : std::exchange(pending_, {});
  while (!isAtEnd_ && damage_ == nullptr) {
    if (const std::string_view block = inflateSome(); !block.empty()) return block;
  }
  hasFailed_ = damage_ != nullptr;
  return hasFailed_ ? std::nullopt : std::optional(std::string_view());
}

std::string_view GzipStream::inflateSome() {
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

}  // namespace opdiff

// Decompresses gzip and zstd block by block. libarchive, which does the other kinds, neither verifies gzip's checksums
// nor takes the large windows of `zstd --long`.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct z_stream_s;   // NOLINT(readability-identifier-naming): zlib's name
struct ZSTD_DCtx_s;  // NOLINT(readability-identifier-naming): zstd's name

namespace opdiff {

bool isGzipOrZstd(std::string_view bytes);

class Decompressor {
 public:
  // Gives the next bytes, which must last until it is called again. Empty at the end.
  using Input = std::function<std::string_view()>;

  // Input that does not start as either is passed on as it is.
  explicit Decompressor(Input input);
  ~Decompressor();
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  // The next block, which lasts until the next call. Empty at the end. Nothing once the damage is reached.
  std::optional<std::string_view> next();
  // What the damage is. Null until next has given nothing.
  const char* failure() const { return hasFailed_ ? damage_ : nullptr; }

 private:
  std::string_view inflateSome();
  std::string_view decodeSomeZstd();

  Input input_;
  std::string_view pending_;
  std::unique_ptr<z_stream_s> stream_;
  ZSTD_DCtx_s* zstd_ = nullptr;
  std::string block_;
  bool isBetweenMembers_ = false;
  bool isAtEnd_ = false;
  bool hasFailed_ = false;
  const char* damage_ = nullptr;
};

}  // namespace opdiff

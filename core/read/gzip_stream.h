// Inflates gzip block by block, and verifies each member's checksum and length, which libarchive does not.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace opdiff {

bool isGzip(std::string_view bytes);

class GzipStream {
 public:
  // Gives the next bytes, which must last until it is called again. Empty at the end.
  using Input = std::function<std::string_view()>;

  // Input that does not start as gzip is passed on as it is.
  explicit GzipStream(Input input);
  ~GzipStream();
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;

  // The next block, which lasts until the next call. Empty at the end. Nothing once the damage is reached.
  std::optional<std::string_view> next();
  // What the damage is. Null until next has given nothing.
  const char* failure() const { return hasFailed_ ? damage_ : nullptr; }

 private:
  std::string_view inflateSome();

  Input input_;
  std::string_view pending_;
  std::unique_ptr<z_stream_s> stream_;
  std::string block_;
  bool isBetweenMembers_ = false;
  bool isAtEnd_ = false;
  bool hasFailed_ = false;
  const char* damage_ = nullptr;
};

}  // namespace opdiff

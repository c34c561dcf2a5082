// Where a step's bytes are kept: in a file, or compressed in memory.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace opdiff {

class Content {
 public:
  explicit Content(std::string name) : name_(std::move(name)) {}
  virtual ~Content() = default;

  // Stands for it in messages.
  const std::string& name() const { return name_; }
  virtual std::optional<std::filesystem::path> path() const { return std::nullopt; }
  // What readFile takes to read it with the weights that lie beside it.
  virtual std::optional<std::filesystem::path> modelPath() const { return path(); }
  virtual absl::StatusOr<std::string> load(const std::stop_token& stop) const = 0;

 private:
  std::string name_;
};

std::shared_ptr<const Content> fileContent(const std::filesystem::path& path);

// Always fails to load.
std::shared_ptr<const Content> damagedContent(std::string name, absl::Status error);

// `member` must be the one that readFile takes from the archive.
std::shared_ptr<const Content> archivedModel(std::shared_ptr<const Content> member, std::filesystem::path archive);

// Compresses graphs that cannot be read again on demand. Steps repeat most of each other, so each is stored as its
// difference from one that is stored whole: any of them unpacks in two moves.
class ContentPacker {
 public:
  ContentPacker() = default;
  ~ContentPacker() { finish(); }
  ContentPacker(const ContentPacker&) = delete;
  ContentPacker& operator=(const ContentPacker&) = delete;

  // Works on another thread, while the caller fetches the next graph.
  std::shared_ptr<const Content> pack(std::string name, std::string bytes);

 private:
  class Packed;
  class PackedContent;

  void finish() const;
  std::shared_ptr<const Packed> compress(std::string_view bytes);

  std::shared_ptr<const Packed> nearestBase(std::size_t size) const;

  // Those stored whole, by their unpacked size, which is a cheap sign of likeness.
  std::map<std::size_t, std::shared_ptr<const Packed>> bases_;
  std::shared_ptr<const Packed> lastBase_;
  std::string lastBaseBytes_;
  std::shared_future<std::shared_ptr<const Packed>> working_;
};

}  // namespace opdiff

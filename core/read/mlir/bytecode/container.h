// The tables of an MLIR bytecode file, as views into it. Nothing that belongs to a dialect is decoded here.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/read/mlir/bytecode/byte_reader.h"
#include "core/read/mlir/gaps.h"

namespace opdiff::mlir {

inline constexpr std::string_view kBytecodeMagic = "ML\xefR";

// What each version of the container added.
enum ContainerVersion : std::uint8_t {
  kDialectVersions = 1,
  kNestedSections = 2,
  kUseListOrders = 3,
  kOptionalArgumentLocations = 4,
  kProperties = 5,
  kNativeSegments = 6,
  kNewestVersion = 6,
};

struct Container {
  struct OpEntry {
    std::string_view dialect;
    std::string_view name;
    // If not, its properties are one dictionary.
    bool wasRegistered = true;
  };

  // An attribute or a type.
  struct Entry {
    std::string_view dialect;
    std::string_view bytes;
    // If not, the bytes are its text and a NUL.
    bool isEncoded = false;
  };

  std::uint64_t version = 0;
  // Alignments count from its start.
  std::string_view file;
  std::vector<std::string_view> strings;
  std::vector<std::string_view> dialects;
  std::vector<OpEntry> ops;
  std::vector<Entry> attributes;
  std::vector<Entry> types;
  std::vector<std::string_view> properties;
  // The data of each dialect resource. Empty if it was left out.
  std::vector<std::string_view> resources;
  std::string_view operations;
  // Parts that only their own dialect can read.
  std::vector<Lack> skipped;
};

// `file` starts at the magic number. Any failure is left in it.
Container readContainer(ByteReader& file);

struct FileSection {
  std::uint8_t id = 0;
  std::string_view bytes;
};

FileSection readSection(const Container& container, ByteReader& reader);
// The section that wraps an isolated op's regions.
std::string_view readNestedOperations(const Container& container, ByteReader& reader);

}  // namespace opdiff::mlir

#include "core/read/mlir/bytecode/container.h"

#include <array>
#include <bit>

#include "core/base/huge_pages.h"

namespace opdiff::mlir {
namespace {

enum SectionId : std::uint8_t {
  kStringSection,
  kDialectSection,
  kEntrySection,
  kEntrySizeSection,
  kOperationSection,
  kResourceSection,
  kResourceSizeSection,
  kDialectVersionSection,
  kPropertySection,
  kSectionCount,
};

constexpr std::uint8_t kAlignedSection = 0x80;
constexpr std::uint8_t kBlobResource = 0;

void readStrings(Container& container, ByteReader& reader) {
  std::vector<std::uint64_t> lengths(reader.count());
  for (std::size_t i = lengths.size(); i-- > 0;) lengths[i] = reader.varint();
  container.strings.reserve(lengths.size());
  for (const std::uint64_t length : lengths) {
    const std::string_view terminated = reader.bytes(length);
    container.strings.push_back(terminated.substr(0, terminated.size() - 1));
    if (!terminated.ends_with('\0')) reader.fail("a string has no end; the file is damaged");
  }
  if (!reader.atEnd()) reader.fail("bytes follow the last string; the file is damaged");
}

void readDialects(Container& container, ByteReader& reader) {
  const auto flaggedSince = [&](ContainerVersion version) {
    return container.version >= version ? reader.flagged() : ByteReader::Flagged{reader.varint()};
  };
  for (std::size_t i = reader.count(); i > 0; --i) {
    const auto [name, hasVersion] = flaggedSince(kDialectVersions);
    container.dialects.push_back(reader.at(container.strings, name));
    if (!hasVersion) continue;
    readSection(container, reader);
    // StableHLO only notes there which release wrote the file.
    if (container.dialects.back() != "stablehlo") container.skipped.push_back(Lack::kDialectVersion);
  }
  if (container.version >= kOptionalArgumentLocations) reader.varint();  // the number of ops
  while (!reader.atEnd()) {
    const std::string_view dialect = reader.at(container.dialects, reader.varint());
    for (std::size_t i = reader.count(); i > 0; --i) {
      const auto [name, wasRegistered] = flaggedSince(kProperties);
      container.ops.push_back({dialect, reader.at(container.strings, name), wasRegistered});
    }
  }
}

void readEntries(Container& container, ByteReader& sizes, ByteReader& data) {
  const std::size_t attributeCount = sizes.count();
  const std::size_t total = attributeCount + sizes.count();
  reserveInHugePages(container.attributes, attributeCount);
  for (std::size_t done = 0; done < total && !sizes.failure();) {
    const std::string_view dialect = sizes.at(container.dialects, sizes.varint());
    for (std::size_t i = sizes.count(); i > 0; --i, ++done) {
      const auto [size, isEncoded] = sizes.flagged();
      (done < attributeCount ? container.attributes : container.types)
          .push_back({dialect, data.bytes(size), isEncoded});
    }
  }
  sizes.adopt(data);
  if (!data.atEnd() || !sizes.atEnd() || container.attributes.size() + container.types.size() != total) {
    sizes.fail("the attributes and types are miscounted; the file is damaged");
  }
}

// An alignment, a size, padding and the data.
std::string_view blobIn(std::string_view resource) {
  ByteReader reader(resource);
  reader.varint();
  const std::size_t size = reader.count();
  return resource.substr(resource.size() - size);
}

void readResources(Container& container, ByteReader& sizes, ByteReader& data) {
  if (sizes.atEnd()) return;
  // Groups that belong to tools come first, and no attribute refers to them.
  for (std::size_t external = sizes.count(), group = 0; !sizes.atEnd(); ++group) {
    const std::uint64_t owner = sizes.varint();
    if (group >= external && sizes.at(container.dialects, owner) != "builtin") {
      container.skipped.push_back(Lack::kDialectResource);
    }
    for (std::size_t i = sizes.count(); i > 0; --i) {
      sizes.varint();  // its key
      const std::string_view resource = data.bytes(sizes.varint());
      const bool isBlob = sizes.byte() == kBlobResource;
      if (group >= external) container.resources.push_back(isBlob ? blobIn(resource) : std::string_view());
    }
  }
  sizes.adopt(data);
}

void readProperties(Container& container, ByteReader& reader) {
  for (std::size_t i = reader.atEnd() ? 0 : reader.count(); i > 0; --i) container.properties.push_back(reader.blob());
}

}  // namespace

FileSection readSection(const Container& container, ByteReader& reader) {
  const std::uint8_t id = reader.byte();
  const std::uint64_t length = reader.varint();
  if ((id & kAlignedSection) != 0) {
    const std::uint64_t alignment = reader.varint();
    if (!std::has_single_bit(alignment)) reader.fail("an alignment is not a power of two; the file is damaged");
    reader.bytes(static_cast<std::uint64_t>(container.file.data() - reader.rest().data()) & (alignment - 1));
  }
  return {static_cast<std::uint8_t>(id & ~kAlignedSection), reader.bytes(length)};
}

std::string_view readNestedOperations(const Container& container, ByteReader& reader) {
  const FileSection section = readSection(container, reader);
  if (section.id != kOperationSection)
    reader.fail("an op's regions are in another kind of section; the file is damaged");
  return section.bytes;
}

Container readContainer(ByteReader& file) {
  Container container{.file = file.rest()};
  file.bytes(kBytecodeMagic.size());
  container.version = file.varint();
  if (container.version > kNewestVersion) {
    file.fail("bytecode version " + std::to_string(container.version) +
              " is newer than opdiff, which reads 0 to 6; save the module as text");
  }
  while (file.byte() != 0) {
  }  // the producer's name

  std::array<std::optional<std::string_view>, kSectionCount> sections;
  while (!file.atEnd()) {
    const FileSection section = readSection(container, file);
    if (section.id >= kSectionCount || sections[section.id]) {
      file.fail("a section is unknown or repeated; the file is damaged");
    } else {
      sections[section.id] = section.bytes;
    }
  }
  for (const SectionId id : {kStringSection, kDialectSection, kEntrySection, kEntrySizeSection, kOperationSection,
                             container.version >= kProperties ? kPropertySection : kStringSection}) {
    if (!sections[id]) file.fail("the file ends without one of its sections; it is truncated");
  }

  const auto readerOf = [&](SectionId id) { return ByteReader(sections[id].value_or(file.rest())); };
  const auto read = [&](SectionId id, auto parse, auto&&... data) {
    ByteReader reader = readerOf(id);
    if (!file.failure()) parse(container, reader, data...);
    file.adopt(reader);
  };
  read(kStringSection, readStrings);
  read(kDialectSection, readDialects);
  read(kEntrySizeSection, readEntries, readerOf(kEntrySection));
  read(kResourceSizeSection, readResources, readerOf(kResourceSection));
  read(kPropertySection, readProperties);
  container.operations = readerOf(kOperationSection).rest();
  return container;
}

}  // namespace opdiff::mlir

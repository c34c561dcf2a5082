#include "core/read/archive_reader.h"

#include <random>
#include <string>

#include "core/base/status.h"
#include "tests/core/dump/dump_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

constexpr std::size_t kTarBlock = 512;

// "name:contents" for each member, or else the error.
std::string membersOf(ArchiveReader reader, bool readsContents = true) {
  std::string all;
  while (true) {
    const auto member = reader.next();
    if (!member.ok()) return "error " + messageOf(member.status());
    if (!*member) return all;
    all += (*member)->name + ":";
    const absl::Status status = readsContents ? reader.readUpTo(1 << 20, all) : absl::OkStatus();
    if (!status.ok()) return "error " + messageOf(status);
  }
}

std::string membersOf(const std::string& bytes) { return membersOf(ArchiveReader::ofBytes("f", bytes)); }

std::string packed(std::string_view name, const NamedTexts& members) {
  const ScratchFolder folder;
  return contentsOf(writeArchive(folder, name, members));
}

// It does not compress, so a flipped bit is one that only a checksum shows.
std::string noise(std::size_t size) {
  std::mt19937 random(1);
  std::string bytes;
  while (bytes.size() < size) bytes += static_cast<char>(random());
  return bytes;
}

TEST_CASE("gzip's checksum and length are verified") {
  const std::string whole = contentsOf(sourcePath("tests/data/tf/constants.pb.gz"));
  const auto flipped = [bytes = whole](std::size_t fromEnd) {
    std::string copy = bytes;
    copy[copy.size() - fromEnd] ^= 1;
    return readingCause(copy);
  };
  CHECK(flipped(8) == "f: the compressed file is cut short or damaged (incorrect data check); copy or pack it again");
  CHECK(flipped(4) == "f: the compressed file is cut short or damaged (incorrect length check); copy or pack it again");
  CHECK(readingCause(whole.substr(0, whole.size() - 1)) ==
        "f: the compressed file is cut short or damaged (it ends too early); copy or pack it again");
  CHECK(readingCause(whole + std::string(100, '\0')) == "read");
  CHECK(readingCause(whole + "more").starts_with("f: the compressed file is cut short or damaged ("));
  const std::string contents = dataBytes("tf/constants.pb");
  CHECK(membersOf(whole + whole) == "data:" + contents + contents);
}

TEST_CASE("no flipped bit in a compressed file changes what is read") {
  const std::string file = GENERATE("constants.pb.gz", "constants.pb.xz", "constants.pb.zst");
  const std::string whole = contentsOf(sourcePath("tests/data/tf/" + file));
  const std::string expected = membersOf(whole);
  constexpr std::size_t kLongestMagic = 10;
  for (std::size_t at = kLongestMagic; at < whole.size(); at += 7) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    const std::string found = membersOf(damaged);
    CAPTURE(file, at);
    REQUIRE((found == expected || found.starts_with("error ")));
  }
}

TEST_CASE("a flipped bit in an archive's last member is an error") {
  const std::string name = GENERATE("d.tar.gz", "d.tar.xz", "d.tar.bz2", "d.zip");
  CAPTURE(name);
  const std::string last = noise(200'000);
  std::string bytes = packed(name, {{"a", "first"}, {"b", last}});
  CHECK((membersOf(bytes) == "a:firstb:" + last));
  bytes[bytes.find_last_not_of('\0') - 2000] ^= 1;
  const ScratchFolder folder;
  CHECK(membersOf(bytes).starts_with("error f: the file is cut short, damaged or unreadable ("));
  CHECK(membersOf(ArchiveReader::ofFile(folder.write(name, bytes))).starts_with("error "));
}

TEST_CASE("an archive that is cut anywhere before its end is an error, even if its members are skipped") {
  const std::string name = GENERATE("d.tar", "d.tar.gz", "d.tar.xz", "d.tar.bz2", "d.zip");
  const std::string whole = packed(name, {{"a", noise(600)}, {"b", noise(700)}});
  const bool isPlainTar = name == "d.tar";
  // A zip's directory repeats what its members say.
  const std::size_t end = isPlainTar        ? 7 * kTarBlock
                          : name == "d.zip" ? whole.find("PK\x01\x02")
                                            : whole.find_last_not_of('\0');
  const ScratchFolder folder;
  for (std::size_t size = kTarBlock; size < end; size += isPlainTar ? kTarBlock / 4 : 1) {
    CAPTURE(name, size);
    const std::string cut = whole.substr(0, size);
    REQUIRE(membersOf(cut).starts_with("error "));
    if (isPlainTar) REQUIRE(membersOf(ArchiveReader::ofFile(folder.write(name, cut)), false).starts_with("error "));
  }
}

TEST_CASE("a tar that was appended to another is read too") {
  CHECK(membersOf(packed("d.tar", {{"a", "1"}}) + packed("d.tar", {{"b", "2"}})) == "a:1b:2");
  CHECK(membersOf(packed("d.tar", {{"a", "1"}}).substr(0, 2 * kTarBlock)) ==
        "error f: the file is cut short, damaged or unreadable (it has no end mark); copy or pack it again");
}

}  // namespace
}  // namespace opdiff::test

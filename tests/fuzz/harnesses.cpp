#include "tests/fuzz/harnesses.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>

#include "core/base/status.h"
#include "core/dump/scan/framed_log.h"
#include "core/read/archive.h"
#include "core/read/file_bytes.h"
#include "core/read/formats.h"
#include "core/read/hlo/hlo.h"
#include "core/read/mlir/mlir.h"
#include "core/read/onnx/onnx.h"
#include "core/read/read_file.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/record_checksum.h"
#include "core/read/tflite/tflite.h"
#include "tests/fuzz/properties.h"

namespace opdiff::fuzz {
namespace {

template <FormatReader read>
absl::StatusOr<SharedModule> readWith(std::string_view bytes) {
  // A reader is never given an empty file.
  const Source source{std::string(kFileName), bytes};
  if (bytes.empty()) return source.error("the file is empty");
  OPDIFF_ASSIGN_OR_RETURN(Module module, readInProportion(source, read));
  return std::make_shared<const Module>(std::move(module));
}

// No mutation would get past the checksums. An input of odd size keeps those of its last record.
std::string withChecksums(std::string_view input) {
  constexpr std::size_t kHeaderBytes = sizeof(std::uint64_t) + sizeof(std::uint32_t);
  constexpr std::size_t kFramingBytes = kHeaderBytes + sizeof(std::uint32_t);
  std::string bytes(input);
  const auto seal = [&](std::size_t start, std::size_t size) {
    const std::uint32_t checksum = tf::recordChecksum(input.substr(start, size));
    std::memcpy(&bytes[start + size], &checksum, sizeof(checksum));
  };
  std::uint64_t length = 0;
  for (std::size_t at = 0; bytes.size() - at >= kFramingBytes; at += kFramingBytes + length) {
    std::memcpy(&length, &bytes[at], sizeof(length));
    const std::size_t room = bytes.size() - at - kFramingBytes;
    if (length >= room && bytes.size() % 2 == 1) break;
    seal(at, sizeof(length));
    if (length > room) break;
    seal(at + kHeaderBytes, length);
  }
  return bytes;
}

bool fuzzEventRecords(std::string_view input) {
  return checkReading(input, [](std::string_view bytes) { return readWith<tf::readEventFile>(withChecksums(bytes)); });
}

// libzstd reserves the whole window that a frame names, which for `zstd --long=31` is 2 GiB, and touches what it needs.
bool namesLongZstdWindow(std::string_view input) {
  constexpr std::string_view kMagic = "\x28\xb5\x2f\xfd";
  constexpr unsigned kSingleSegment = 0x20;
  constexpr unsigned kFourByteSize = 0x80;
  constexpr unsigned kWindowOf128MiB = 17 << 3;
  for (std::size_t at = input.find(kMagic); at != std::string_view::npos && at + 6 <= input.size();
       at = input.find(kMagic, at + 1)) {
    const auto flags = static_cast<unsigned char>(input[at + 4]);
    const auto window = static_cast<unsigned char>(input[at + 5]);
    if ((flags & kSingleSegment) != 0 ? flags >= kFourByteSize : window > kWindowOf128MiB) return true;
  }
  return false;
}

bool fuzzSniffing(std::string_view input) {
  if (namesLongZstdWindow(input)) return false;
  if (isArchive(input) || isCompressed(input) || countSections(input) > 0) fuzzDumpFile(input);
  return checkReading(input, [](std::string_view bytes) { return readBytes(kFileName, std::string(bytes)); });
}

}  // namespace

Harness harnessNamed(std::string_view name) {
  const std::map<std::string_view, Harness> harnesses{
      {"hlo_text", [](std::string_view input) { return checkReading(input, readWith<readHloText>); }},
      {"mlir_text", [](std::string_view input) { return checkReading(input, readWith<readMlirText>); }},
      {"mlir_bytecode", [](std::string_view input) { return checkReading(input, readWith<readMlirBytecode>); }},
      {"tflite", [](std::string_view input) { return checkReading(input, readWith<tflite::readModel>); }},
      {"onnx", [](std::string_view input) { return checkReading(input, readWith<onnx::readBinary>); }},
      {"event_records", fuzzEventRecords},
      {"buffer_text", fuzzBufferText},
      {"buffer_proto", fuzzBufferProto},
      {"profile", fuzzProfile},
      {"step_records", fuzzStepRecords},
      {"sniffing", fuzzSniffing},
      {"dump_names", fuzzDumpNames}};
  const auto found = harnesses.find(name);
  if (found == harnesses.end()) throw std::invalid_argument("there is no harness named '" + std::string(name) + "'");
  return found->second;
}

}  // namespace opdiff::fuzz

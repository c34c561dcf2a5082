// The totals of the compiled programs are those of JAX's memory_analysis.
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <array>
#include <optional>
#include <string>

#include "core/base/status.h"
#include "core/cost/memory_sources.h"
#include "tests/core/cost/memory_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string memoryFile(const std::string& name) { return dataBytes("memory/" + name); }

absl::StatusOr<Memory> fromText(const Module& module, const std::string& assignment,
                                const std::optional<std::string>& ranges = std::nullopt) {
  const Source rangesFile{"ranges", ranges ? std::string_view(*ranges) : std::string_view()};
  return memoryFromSideFile(module, {"assignment", assignment}, ranges ? &rangesFile : nullptr);
}

Memory fromProto(const Module& module, const std::string& proto) {
  return memoryFromProto(module, {"proto", proto}).value().value();
}

// Without the advice and the excerpt.
std::string refusalOf(const absl::Status& status) {
  const std::string message = status.ok() ? "accepted" : messageOf(status);
  return message.substr(0, std::min(message.find(';'), message.find(", so the file")));
}

std::string withReplaced(const std::string& text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  REQUIRE(at != std::string::npos);
  return std::string(text).replace(at, from.size(), to);
}

void checkSameMemory(const Module& oneModule, const Memory& one, const Module& otherModule, const Memory& other) {
  CHECK(totalsOf(one) == totalsOf(other));
  CHECK(one.curve == other.curve);
  CHECK(buffersAt(oneModule, one, one.peak) == buffersAt(otherModule, other, other.peak));
}

TEST_CASE("a side file gives the totals, the curve and the buffers", "[memory]") {
  const auto module = readData("memory/scan.txt");
  const Memory memory = fromText(*module, memoryFile("scan-buffer-assignment.txt")).value();
  CHECK(memory.quality == Quality::kExact);
  CHECK(totalsOf(memory) == Bytes{260, 784, 256, 1153});
  CHECK(memory.total == 1941);
  CHECK(memory.constants == 8);
  CHECK(memory.curve == Bytes{788,  788,  788,  1812, 1816, 1840, 1840, 1840, 1840, 1841, 1841, 1840,
                              1840, 1840, 1816, 1816, 1816, 1840, 1840, 1836, 1812, 1812, 788});
  CHECK(liveBytesOf(memory) == memory.curve);
  CHECK(module->node(memory.schedule[memory.peak]).name == "less");
  CHECK(memory.gaps == 100);
  // The zeros are there for the update, and `row` lies in an output.
  CHECK(buffersAt(*module, memory, 15, 256) ==
        Texts{"temp update f32[4,64] 1024 3-21", "output half f32[2,64] 512 0-22", "donated x f32[1,64] 256 0-22"});
}

TEST_CASE("a side file, a dumped proto and a profile's proto agree on a program with loops", "[memory]") {
  const auto module = readData("memory/loops.txt.xz");
  const std::string text = memoryFile("loops-buffer-assignment.txt.xz");
  const Memory memory = fromText(*module, text).value();
  CHECK(totalsOf(memory) == Bytes{2'097'152, 512, 0, 5'767'272});
  CHECK(memory.gaps == 491'616);
  CHECK(liveBytesOf(memory) == memory.curve);
  CHECK(buffersAt(*module, memory, memory.peak, 524'288) ==
        Texts{"temp dot.4 f32[4,1024,64] 1048576 42-46", "temp transpose_copy_fusion.1 f32[64,4,1024] 1048576 43-44",
              "argument x.1 f32[1024,128] 524288 0-122",
              "temp bitcast_dynamic-update-slice_fusion.1 f32[16,64,4,32] 524288 12-107",
              "temp bitcast_dynamic-update-slice_fusion f32[16,64,4,32] 524288 15-56",
              "temp slice_bitcast_fusion.5 f32[16,64,4,32] 524288 20-53",
              "temp slice_bitcast_fusion.3 f32[1024,4,32] 524288 21-53",
              "temp slice_bitcast_fusion.4 f32[1024,4,32] 524288 22-53",
              "temp transpose_copy_fusion.4 f32[4,32,1024] 524288 37-50"});

  checkSameMemory(*module, memory, *module, fromText(*module, absl::StrReplaceAll(text, {{"\n", "\r\n"}})).value());
  for (const char* name : {"loops.hlo.pb.xz", "loops.profiled.pb.xz"}) {
    INFO(name);
    const std::string proto = memoryFile(name);
    const auto own = readContents(proto);
    checkSameMemory(*module, memory, *own, fromProto(*own, proto));
    checkSameMemory(*module, memory, *module, fromProto(*module, proto));
  }
}

TEST_CASE("newer releases write the live ranges apart, and the schedule stands in for them", "[memory]") {
  const auto module = readData("memory/gaps.txt.xz");
  const std::string text = memoryFile("gaps-buffer-assignment.txt.xz");
  const std::string ranges = memoryFile("gaps-live-range.txt.xz");
  const Memory memory = fromText(*module, text, ranges).value();
  CHECK(totalsOf(memory) == Bytes{2'097'152, 512, 0, 50'872'320});
  CHECK(memory.gaps == 16'252'928);
  checkSameMemory(*module, memory, *module, fromText(*module, text).value());
  checkSameMemory(*module, memory, *module, fromProto(*module, memoryFile("gaps.hlo.pb.xz")));

  const std::string shorter = withReplaced(ranges, "wrapped_add.1{}:34-49", "wrapped_add.1{}:34-40");
  CHECK(refusalOf(fromText(*module, text, shorter).status()) ==
        "ranges: 'wrapped_add.1' lives from 34 to 40 here, and from 34 to 49 in the module");
}

// A ring of collective permutes in a scan, then an all-to-all, a reduce-scatter and an all-reduce, for four A100s.
TEST_CASE("a GPU's side files, with asynchronous ops, agree with its proto", "[memory]") {
  const auto module = readData("memory/ring.txt.xz");
  const std::string text = memoryFile("ring-buffer-assignment.txt.xz");
  const std::string ranges = memoryFile("ring-live-range.txt.xz");
  const Memory memory = fromText(*module, text, ranges).value();
  CHECK(totalsOf(memory) == Bytes{393'216, 32'768, 0, 4'720'160});
  checkSameMemory(*module, memory, *module, fromProto(*module, memoryFile("ring.hlo.pb.xz")));
  CHECK(refusalOf(
            fromText(*module, text, withReplaced(ranges, "permute-start{}:13-21", "permute-start{}:13-20")).status()) ==
        "ranges: 'collective-permute-start' lives from 13 to 20 here, and from 13 to 21 in the module");
}

TEST_CASE("no wrong digit in a side file changes a figure", "[memory]") {
  const auto module = readData("memory/ring.txt.xz");
  const std::array<std::string, 2> whole{memoryFile("ring-buffer-assignment.txt.xz"),
                                         memoryFile("ring-live-range.txt.xz")};
  const Memory expected = fromText(*module, whole[0], whole[1]).value();
  const std::size_t file = GENERATE(0, 1);
  int refused = 0;
  for (std::size_t at = 0; at < std::min(whole[file].size(), whole[file].find("Live ranges at")); ++at) {
    if (!absl::ascii_isdigit(whole[file][at])) continue;
    INFO("file " << file << ", byte " << at);
    std::array<std::string, 2> damaged = whole;
    damaged[file][at] = static_cast<char>(damaged[file][at] ^ 1);
    const absl::StatusOr<Memory> memory = fromText(*module, damaged[0], damaged[1]);
    memory.ok() ? checkSameMemory(*module, expected, *module, *memory) : void(++refused);
  }
  CHECK(refused > 0);
}

TEST_CASE("no lost line of a side file changes a figure", "[memory]") {
  const auto module = readData("memory/ring.txt.xz");
  const std::string whole = memoryFile("ring-buffer-assignment.txt.xz");
  const Memory expected = fromText(*module, whole).value();
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at = whole.find('\n', at) + 1) {
    INFO("byte " << at);
    const absl::StatusOr<Memory> memory =
        fromText(*module, std::string(whole).erase(at, whole.find('\n', at) + 1 - at));
    memory.ok() ? checkSameMemory(*module, expected, *module, *memory) : void(++refused);
  }
  CHECK(refused > 0);
}

TEST_CASE("work on the host's thread needs no values", "[memory]") {
  const std::string hlo =
      "HloModule m, is_scheduled=true\nwork {\n p = f32[4] parameter(0)\n ROOT n = f32[4] negate(p)\n}\n"
      "ENTRY main {\n x = f32[4] parameter(0)\n s = ((f32[4]), f32[4]) async-start(x), calls=work\n"
      " d = f32[4] async-done(s)\n ROOT y = f32[4] abs(d)\n}\n";
  const std::string text =
      "BufferAssignment:\nallocation 0: size 16, parameter 0:\n value: <0 x @0> (size=16,offset=0): f32[4]\n"
      "allocation 1: size 16, maybe-live-out:\n value: <1 y @0> (size=16,offset=0): f32[4]\n"
      "allocation 2: size 24, preallocated-temp:\n value: <2 s{} @0> (size=16,offset=0): ((f32[4]), f32[4])\n"
      " value: <3 s{0} @0> (size=8,offset=16): (f32[4])\n";
  CHECK(refusalOf(fromText(*readContents(hlo), text).status()) == "assignment: a value of 'n' is missing");
  const auto onHost = readContents(withReplaced(hlo, "calls=work", R"(async_execution_thread="host", calls=work)"));
  CHECK(fromText(*onHost, text).value().total == 56);
}

TEST_CASE("TensorFlow's older XLA is read too", "[memory]") {
  const auto module = readData("memory/tensorflow.txt.xz");
  const Memory memory = fromText(*module, memoryFile("tensorflow-buffer-assignment.txt.xz")).value();
  CHECK(totalsOf(memory) == Bytes{1'148'608, 512, 0, 1'572'880});
  CHECK(memory.gaps == 16);
  checkSameMemory(*module, memory, *module, fromProto(*module, memoryFile("tensorflow.hlo.pb.xz")));
}

TEST_CASE("the host's memory is counted apart", "[memory]") {
  const std::string proto = memoryFile("offload.hlo.pbtxt");
  const auto module = readContents(proto);
  const Memory memory = fromProto(*module, proto);
  CHECK(totalsOf(memory) == Bytes{0, 0, 0, 3148});
  Bytes spaces;
  for (const MemorySpace& space : memory.spaces) spaces.insert(spaces.end(), {space.number, space.bytes});
  CHECK(spaces == Bytes{0, 2048, 1, 1100, 5, 2048});
  CHECK(memory.curve == Bytes{0, 1024, 2048, 2048, 1024});
  CHECK(fromProto(*module, "hlo {\n" + proto + "}").total == 3148);
}

TEST_CASE("tiled values of one type have one size", "[memory]") {
  const auto module = readContents(
      "HloModule m, is_scheduled=true\nENTRY main {\n x = f32[4]{0:T(128)} parameter(0)\n"
      " n = f32[4]{0:T(128)} negate(x)\n ROOT y = f32[4]{0:T(128)} abs(n)\n}\n");
  const std::string text =
      "BufferAssignment:\nallocation 0: size 512, parameter 0:\n value: <0 x @0> (size=512,offset=0): f32[4]\n"
      "allocation 1: size 512, maybe-live-out:\n value: <1 y @0> (size=512,offset=0): f32[4]\n"
      "allocation 2: size 512, preallocated-temp:\n value: <2 n @0> (size=512,offset=0): f32[4]\n";
  CHECK(fromText(*module, text).value().curve == Bytes{1024, 1536, 1536});
  CHECK(refusalOf(fromText(*module, withReplaced(text, "n @0> (size=512", "n @0> (size=412")).status()) ==
        "assignment: 'x' and 'n' have one type in the module, and two sizes here");
}

TEST_CASE("a proto without an assignment gives nothing", "[memory]") {
  const std::string proto = memoryFile("offload.hlo.pbtxt");
  const auto module = readContents(proto);
  const std::string wrapped = proto.substr(0, proto.find("buffer_assignment"));
  const std::size_t start = wrapped.find('{') + 1;
  const std::string bare = wrapped.substr(start, wrapped.rfind('}') - start);
  CHECK_FALSE(memoryFromProto(*module, {"proto", wrapped}).value().has_value());
  CHECK_FALSE(memoryFromProto(*module, {"proto", bare}).value().has_value());
}

TEST_CASE("a module without a schedule has totals alone", "[memory]") {
  const auto module = readContents(withReplaced(memoryFile("scan.txt"), "is_scheduled=true, ", ""));
  const Memory memory = fromText(*module, memoryFile("scan-buffer-assignment.txt")).value();
  CHECK(memory.total == 1941);
  CHECK(memory.schedule.empty());
  CHECK(memory.buffers.empty());
}

TEST_CASE("a side file that does not fit says why", "[memory]") {
  const std::string hlo = memoryFile("scan.txt");
  const std::string text = memoryFile("scan-buffer-assignment.txt");
  const auto forModule = [&](const std::string& from, const std::string& to) {
    return refusalOf(fromText(*readContents(absl::StrReplaceAll(hlo, {{from, to}})), text).status());
  };
  CHECK(forModule("half", "lower") == "assignment: the module has no instruction 'half'");
  CHECK(forModule("f32[2,64]", "s32[2,64]") == "assignment: 'half' is f32[2,64] here, and s32[2,64] in the module");
  CHECK(forModule("  ROOT both", "  more = s32[] negate(n)\n  ROOT both") ==
        "assignment: a value of 'more' is missing");
  CHECK(forModule(", input_output_alias={ {0}: (0, {}, may-alias) }", "") ==
        "assignment: other arguments are donated here than in the module");

  const auto module = readContents(hlo);
  const auto forFile = [&](const std::string& from, const std::string& to) {
    return refusalOf(fromText(*module, withReplaced(text, from, to)).status());
  };
  CHECK(forFile("size 1153", "size 1159") == "assignment: allocation 6 has 1159 bytes, but its values take 1153");
  CHECK(forFile("size 1153", "size 1053") ==
        "assignment:17:1: the file is damaged: the value does not fit in its allocation");
  CHECK(forFile("size=512", "size=500") == "assignment: 'half' has 500 bytes here, and 512 in the module");
  CHECK(refusalOf(fromText(*module, absl::StrReplaceAll(text, {{"offset=1088", "offset=0"},
                                                               {"offset=1152", "offset=1088"},
                                                               {"size 1153", "size 1089"}}))
                      .status()) == "assignment: 'update' and 'next' are given the same bytes at the same time");
  CHECK(forFile("offset=1088", "offset=1000") ==
        "assignment: 'next' and 'loop{0}' are one buffer in the module, but not here");
  CHECK(forFile("size=24", "size=16") == "assignment: 'again' has 16 bytes here, and 24 in the module");
  CHECK(refusalOf(fromText(*module, absl::StrReplaceAll(text, {{"offset=1088", "offset=1098"}})).status()) ==
        "assignment: allocation 6 has a value where XLA would put none");
  CHECK(forFile("parameter 1", "parameter 2") == "assignment: 'n' is parameter 1 in the module, but not here");
  CHECK(forFile("512, maybe-live-out", "512, preallocated-temp") ==
        "assignment: allocation 0 is no output, yet holds a result of the module");
  CHECK(forFile("allocation 4", "allocation 5") == "assignment:12:1: the file is damaged: expected allocation 4");
  CHECK(forFile("512, maybe", "512, page 3, maybe") == "accepted");
}

TEST_CASE("the files of another compilation are refused", "[memory]") {
  const auto module = readData("memory/gaps.txt.xz");
  CHECK(messageOf(fromText(*module, memoryFile("gaps.older-buffer-assignment.txt.xz")).status()) ==
        "assignment: the module has no instruction 'wrapped_multiply', so the file is damaged or from another "
        "compilation; "
        "dump the program again, into an empty folder");
  const std::string proto = memoryFile("loops.hlo.pb.xz");
  CHECK(refusalOf(memoryFromProto(*module, {"proto", proto}).status()) ==
        "proto: 'wrapped_add.3' has 4 bytes here, and 524288 in the module");

  const std::string swapped =
      absl::StrReplaceAll(memoryFile("gaps-live-range.txt.xz"), {{"0:layers_0___down", "0:layers_0___out"}});
  CHECK(refusalOf(fromText(*module, memoryFile("gaps-buffer-assignment.txt.xz"), swapped).status()) ==
        "ranges: 'layers_0___out__.1' has another place in the module's schedule");
}

// Where each line starts, up to `end`.
std::vector<std::size_t> lineStartsOf(const std::string& text, std::size_t end) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < std::min(end, text.size()); at = text.find('\n', at) + 1) starts.push_back(at);
  return starts;
}

TEST_CASE("a side file that is cut anywhere is refused", "[memory]") {
  const auto scan = readData("memory/scan.txt");
  const std::string whole = memoryFile("scan-buffer-assignment.txt");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    INFO(size);
    CHECK(messageOf(fromText(*scan, whole.substr(0, size)).status()).starts_with("assignment"));
  }

  const auto tensorflow = readData("memory/tensorflow.txt.xz");
  const std::string old = memoryFile("tensorflow-buffer-assignment.txt.xz");
  const std::size_t total = old.find("Total bytes used");
  for (const std::size_t size : lineStartsOf(old, old.find("Live ranges at"))) {
    INFO(size);
    // Newer releases end the file there.
    CHECK(fromText(*tensorflow, old.substr(0, size)).ok() == (size == total || size + 1 == total));
  }

  const auto gaps = readData("memory/gaps.txt.xz");
  const std::string text = memoryFile("gaps-buffer-assignment.txt.xz");
  const std::string ranges = memoryFile("gaps-live-range.txt.xz");
  for (const std::size_t size : lineStartsOf(ranges, ranges.find("Live ranges at"))) {
    INFO(size);
    CHECK(messageOf(fromText(*gaps, text, ranges.substr(0, size)).status()).starts_with("ranges"));
  }
}

TEST_CASE("no flipped bit in a side file changes a total", "[memory]") {
  const auto module = readData("memory/scan.txt");
  const std::string whole = memoryFile("scan-buffer-assignment.txt");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string text = whole;
    text[at] ^= 1;
    const absl::StatusOr<Memory> memory = fromText(*module, text);
    INFO(at);
    CHECK((memory.ok() ? totalsOf(*memory) == Bytes{260, 784, 256, 1153}
                       : messageOf(memory.status()).starts_with("assignment")));
  }
}

TEST_CASE("a proto that is cut inside its assignment is refused", "[memory]") {
  const std::string proto = memoryFile("tensorflow.hlo.pb.xz");
  const std::string cut = proto.substr(0, proto.size() - 100);
  const std::string message = messageOf(memoryFromProto(*readContents(proto), {"proto", cut}).status());
  CHECK(message.starts_with("proto: byte "));
  CHECK(message.find("the file is cut short") != std::string::npos);
}

}  // namespace
}  // namespace opdiff::test

#include "core/read/read_file.h"

#include <absl/strings/str_split.h>

#include <optional>
#include <string>

#include "core/base/status.h"
#include "core/read/source.h"
#include "core/read/source_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::string bytesOf(const std::string& file) { return contentsOf(sourcePath("tests/data/tf/" + file)); }

std::string kindOf(const std::string& contents) {
  const std::string cause = readingCause(contents);
  return cause.substr(0, cause.find(','));
}

TEST_CASE("a compressed file reads as the plain one, and a cut one is refused") {
  const std::string file =
      GENERATE("constants.pb.gz", "constants.pb.xz", "constants.pb.zst", "constants.pb.bz2", "constants.pb.long.zst");
  CAPTURE(file);
  CHECK(outlineOf(*readData("tf/" + file)) == outlineOf(*readData("tf/constants.pb")));
  CHECK(readingCause(bytesOf(file).substr(0, 200)).starts_with("f: the compressed file is cut short or damaged ("));
}

TEST_CASE("a file that cannot be loaded says why") {
  const ScratchFolder folder;
  const auto errorOf = [](const std::filesystem::path& path) {
    return messageOf(readFile(path).status()).substr(path.string().size());
  };
  CHECK(errorOf(folder.path() / "absent.pb") == ": cannot open the file: No such file or directory");
  CHECK(errorOf(folder.path()) == ": this is a folder; name one of the graph files in it");
  CHECK(errorOf(folder.write("blank.pb", " \n")) == ": the file is empty");

  const std::filesystem::path huge = folder.write("huge.pb", "");
  std::filesystem::resize_file(huge, kMostFileBytes + 1);
  CHECK(errorOf(huge) == ": the file holds more than the limit of 4 GiB");
}

TEST_CASE("reading stops on request") {
  const std::stop_source stop;
  stop.request_stop();
  const std::string file = GENERATE("graphdef.pb", "graphdef.pbtxt", "constants.pb.gz");
  CHECK(absl::IsCancelled(readFile(sourcePath("tests/data/tf/" + file), stop.get_token()).status()));
  CHECK(absl::IsCancelled(readBytes("f", bytesOf(file), stop.get_token()).status()));
}

TEST_CASE("an archive opens on its only file or on its SavedModel") {
  CHECK(outlineOf(*readData("tf/constants.zip")) == outlineOf(*readData("tf/constants.pb")));
  CHECK(outlineOf(*readData("tf/utf8_names.zip")) == outlineOf(*readData("tf/constants.pb")));
  CHECK(outlineOf(*readData("tf/containers/saved_model.tar.gz")) ==
        outlineOf(*readData("tf/containers/saved_model.pb.xz")));
  CHECK(
      readingCause(bytesOf("two_graphs.tar.gz")) ==
      "f: this archive holds 2 files; unpack it and name one, or run 'opdiff passes' on it if it is a compiler's dump");
  CHECK(readingCause(bytesOf("constants.zip").substr(0, 200)).starts_with("f: the archive is cut short or damaged ("));
}

TEST_CASE("a folder opens on its SavedModel or its only event file") {
  const ScratchFolder folder;
  folder.write("events.out.tfevents.1.host", bytesOf("containers/events.xz"));
  CHECK(readFile(folder.path()).value()->format() == "events");
  folder.write("events.out.tfevents.2.host", bytesOf("containers/events.xz"));
  CHECK(messageOf(readFile(folder.path()).status()).ends_with("this is a folder; name one of the graph files in it"));
  folder.write("saved_model.pb", bytesOf("containers/saved_model.pb.xz"));
  CHECK(readFile(folder.path()).value()->format() == "savedmodel-binary");
}

TEST_CASE("the source text is what lines count in, and a binary file has none") {
  const std::string pasted = "Look:\r\n```\r\nHloModule m\r\nENTRY main {\r\n  x = f32[] parameter(0)\r\n}\r\n```\r\n";
  CHECK(sourceTextOfBytes("f", "\xef\xbb\xbf" + pasted).value() == pasted);
  CHECK(readContents("\xef\xbb\xbf" + pasted)->node(0).origin.line == 5);
  CHECK(sourceTextOfBytes("f", R"('a\nb')").value() == "a\nb");
  CHECK(readSourceText(sourcePath("tests/data/tf/constants.zip")).value() == bytesOf("constants.pbtxt"));
  CHECK(readSourceText(sourcePath("tests/data/tf/constants.pb.gz")).value() == std::nullopt);
  CHECK(absl::IsNotFound(readSourceText(sourcePath("tests/data/absent")).status()));
}

TEST_CASE("in every text format, a node's line is where it starts") {
  // The file, and the text before the name on that line or the next.
  const auto [file, lead] = GENERATE(table<std::string, std::string>({
      {"hlo/while_swap.after.txt", "%"},
      {"hlo/collectives.before.pbtxt", "name: \""},
      {"tf/while_function.pbtxt", "name: \""},
      {"tf/containers/function.pbtxt", "name: \""},
      {"tf/containers/model.meta.pbtxt.xz", "name: \""},
      {"tf/containers/run_metadata.pbtxt.xz", "name: \""},
      {"tf/containers/graphdef.json.xz", "\"name\": \""},
  }));
  const auto module = readData(file);
  const Texts lines = absl::StrSplit(readSourceText(sourcePath("tests/data/" + file)).value().value_or(""), '\n');
  for (const Node& node : module->nodes()) {
    if (node.synthetic) continue;
    const std::string start = lines.at(node.origin.line - 1) + (lead == "%" ? "" : lines.at(node.origin.line));
    CAPTURE(file, start);
    REQUIRE(start.find(lead + node.name.str()) != std::string::npos);
  }
}

TEST_CASE("each module of a file is a top-level graph under a name that tells it apart") {
  CHECK(topLevelNames(*readContents("HloModule f\nENTRY main.1 { x = f32[] parameter(0) }\n"
                                    "HloModule g\nENTRY main.2 { x = f32[] parameter(0) }\n")) ==
        Texts{"main.1", "main.2 (g)"});
  CHECK(topLevelNames(*readContents("module @f { func.func @main() { return } }\n"
                                    "module @g { func.func @main() { return } }\n")) == Texts{"main", "main (g)"});
  CHECK(topLevelNames(*readData("tf/containers/saved_model_v1.pb.xz")) == Texts{"main", "main (tags train)"});
  CHECK(topLevelNames(*readData("tf/containers/run_metadata.pb")) == Texts{"main", "main (partition 1 on CPU:1)"});
}

TEST_CASE("other foreign files are named, or else the formats that were tried") {
  CHECK(kindOf("\x89PNG\r\n\x1a\n\x01") == "f: this looks like a PNG picture");
  CHECK(kindOf("BufferAssignment:\nallocation 0: size 4\n") == "f: this looks like XLA's buffer assignment");
  CHECK(kindOf("version https://git-lfs.github.com/spec/v1\n") == "f: this looks like a Git LFS pointer");
  CHECK(kindOf("node {\n  calculator: \"Blur\"\n}\n").starts_with("f: the format is not recognised; tried "));
}

}  // namespace
}  // namespace opdiff::test

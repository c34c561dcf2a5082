#include "core/read/read_file.h"

#include <string>

#include "core/base/status.h"
#include "core/read/source.h"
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
  const std::string file = GENERATE("constants.pb.gz", "constants.pb.xz", "constants.pb.zst");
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

TEST_CASE("TensorFlow's containers are named and not taken for a GraphDef") {
  CHECK(kindOf(bytesOf("containers/saved_model.pb.xz")) == "f: this looks like a TensorFlow SavedModel");
  CHECK(kindOf(bytesOf("containers/model.meta.xz")) == "f: this looks like a TensorFlow MetaGraphDef");
  CHECK(kindOf(bytesOf("containers/run_metadata.pb")) == "f: this looks like a TensorFlow RunMetadata");
  CHECK(kindOf(bytesOf("containers/events.xz")) == "f: this looks like a TensorBoard event file");
  CHECK(kindOf(bytesOf("containers/federated.pb")) == "f: this looks like a TensorFlow Federated computation");
  CHECK(kindOf(bytesOf("containers/function.pbtxt")) ==
        "f: this looks like a TensorFlow function or library without its GraphDef");
  CHECK(kindOf("graph_def {\n" + bytesOf("constants.pbtxt") + "}\n") == "f: this looks like a TensorFlow MetaGraphDef");
}

TEST_CASE("other foreign files are named, or else the formats that were tried") {
  CHECK(kindOf("\x89PNG\r\n\x1a\n\x01") == "f: this looks like a PNG picture");
  CHECK(kindOf("PK\x03\x04") == "f: this looks like a zip archive");
  CHECK(kindOf("BufferAssignment:\nallocation 0: size 4\n") == "f: this looks like XLA's buffer assignment");
  CHECK(kindOf("version https://git-lfs.github.com/spec/v1\n") == "f: this looks like a Git LFS pointer");
  CHECK(kindOf("node {\n  calculator: \"Blur\"\n}\n").starts_with("f: the format is not recognised; tried "));
}

}  // namespace
}  // namespace opdiff::test

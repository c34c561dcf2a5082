// What lies beside a graph: checkpoints, assets and shards. tests/data/tf/models/generate.py writes the models.
#include <snappy.h>

#include <cmath>
#include <filesystem>
#include <string>

#include "core/diff/externals.h"
#include "core/diff/pair_details.h"
#include "core/diff/tensor_changes.h"
#include "core/read/read_file.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/record_checksum.h"
#include "core/read/tensorflow/sorted_table.h"
#include "core/view/navigate/module_choice.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

constexpr const char* kShard = "variables/variables.data-00000-of-00001";

fs::path modelPath(const std::string& name) { return sourcePath("tests/data/tf/models/" + name); }

template <typename Number>
std::string bytesOf(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

DiffPtr diffOfPaths(const fs::path& before, const fs::path& after, const DiffOptions& options = {}) {
  return valueOf(diffModules({valueOf(readFile(before)), valueOf(readFile(after))}, options));
}

class EditedModel {
 public:
  // `graphFile` is empty where the folder stands for it.
  explicit EditedModel(const std::string& name, std::string graphFile = "")
      : original_(modelPath(name)), graphFile_(std::move(graphFile)) {
    fs::copy(original_, path(), fs::copy_options::recursive);
  }

  fs::path path(const std::string& file = "") const { return scratch_.path() / "model" / file; }
  void write(const std::string& file, const std::string& bytes) const { scratch_.write("model/" + file, bytes); }
  void replace(const std::string& file, std::string_view from, std::string_view to) const {
    write(file, replaced(contentsOf(path(file)), from, to));
  }
  DiffPtr diff(const DiffOptions& options = {}) const {
    return diffOfPaths(original_ / graphFile_, path(graphFile_), options);
  }

 private:
  ScratchFolder scratch_;
  fs::path original_;
  std::string graphFile_;
};

Lines tensorLines(const Diff& diff) {
  Lines lines;
  for (const TensorChange* change : rankedTensorChanges(diff)) lines.push_back(tensorChangeText(*change));
  return lines;
}

Lines withheldLines(const Diff& diff) {
  Lines lines;
  for (const Withheld& each : diff.withheld()) lines.push_back(withheldText(each));
  return lines;
}

TEST_CASE("a model with all its files is the same as its copy") {
  for (const auto& [name, file] : {std::pair("lookup", ""), std::pair("two_layers", ""), std::pair("web", ""),
                                   std::pair("checkpoint", "model.meta")}) {
    const DiffPtr diff = EditedModel(name, file).diff();
    CHECK(diff->verdict() == Verdict::kIdentical);
    CHECK(withheldLines(*diff).empty());
    CHECK(externalsText(*diff).empty());
  }
}

TEST_CASE("a changed weight is told by its elements") {
  const EditedModel model("lookup");
  model.replace(kShard, bytesOf({5.0F, 5.25F, 5.5F, 5.75F}), bytesOf({5.5F, NAN, INFINITY, 3.75F}));
  model.replace(kShard, "yesno", "yesNO");
  const DiffPtr diff = model.diff();
  CHECK(tensorLines(*diff) == Lines{"kernel f32[3,8]: 4 of 24 elements changed, by up to 2; 1 new NaN; 1 new infinity",
                                    "labels string[2]: 1 of 2 elements changed"});
  CHECK(rewriteLines(*diff) == Lines{"2 × weight changed"});
  const std::vector<DetailRow> rows = pairDetails(*diff, rankedTensorChanges(*diff).back()->nodes);
  const auto row = std::ranges::find(rows, "weight", &DetailRow::key);
  REQUIRE(row != rows.end());
  CHECK(row->values[kAfter] == "1 of 2 elements changed");
  CHECK(model.diff(ignoring(Aspect::kConstants))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("a function that is picked keeps its weights") {
  const EditedModel model("lookup");
  const auto diffOfMethods = [&] {
    const auto method = [](const fs::path& path) {
      return valueOf(pickModule("m", valueOf(readFile(path)), "serving_default"));
    };
    return valueOf(diffModules({method(modelPath("lookup")), method(model.path())}, {}));
  };
  CHECK(withheldLines(*diffOfMethods()) ==
        Lines{"1 table in both inputs: it is filled outside the function that was picked; compare the whole models"});
  model.replace(kShard, bytesOf({5.75F}), bytesOf({NAN}));
  CHECK(tensorLines(*diffOfMethods()) == Lines{"kernel f32[3,8]: 1 of 24 elements changed; 1 new NaN"});
}

TEST_CASE("an asset is compared by its lines") {
  const EditedModel model("lookup");
  model.write("assets/vocabulary.txt", "ant\ncat\nbee\ndog\n");
  CHECK(tensorLines(*model.diff()) == Lines{"assets/vocabulary.txt: 3 of 4 lines changed (3 → 4 lines)"});
  model.write("assets/vocabulary.txt", "ant\nbee\ncat");
  CHECK(model.diff()->verdict() == Verdict::kDifferent);
}

TEST_CASE("what a SavedModel lacks is withheld, with advice that fits") {
  const EditedModel model("lookup");
  std::string expected;
  SECTION("no variables") {
    fs::remove_all(model.path("variables"));
    expected = "3 weights in the second input: variables/variables.index is missing; copy the model's whole folder";
  }
  SECTION("an empty shard") {
    model.write(kShard, "");
    expected = "3 weights in the second input: "s + kShard + " is cut short or damaged";
  }
  SECTION("a damaged index") {
    model.replace("variables/variables.index", "bias", "bian");
    expected = "3 weights in the second input: variables/variables.index is cut short or damaged";
  }
  SECTION("no asset") {
    fs::remove(model.path("assets/vocabulary.txt"));
    expected = "1 asset in the second input: assets/vocabulary.txt is missing; copy the model's whole folder";
  }
  SECTION("a link that leaves the folder") {
    fs::remove(model.path("assets/vocabulary.txt"));
    fs::create_symlink(modelPath("lookup/assets/vocabulary.txt"), model.path("assets/vocabulary.txt"));
    expected =
        "1 asset in the second input: assets/vocabulary.txt leads out of the model's folder, and only files inside it "
        "are read; copy the model with cp -rL";
  }
  CHECK(withheldLines(*model.diff()) == Lines{expected});
  CHECK(model.diff()->verdict() == Verdict::kInconclusive);
  CHECK(model.diff({.requiresConstants = false})->verdict() != Verdict::kInconclusive);
}

TEST_CASE("a SavedModel under another name does not borrow the weights beside it") {
  const EditedModel model("two_layers");
  fs::rename(model.path("saved_model.pb"), model.path("other.pb"));
  CHECK(withheldLines(*diffOfPaths(modelPath("two_layers"), model.path("other.pb"))) ==
        Lines{"4 weights in the second input: a SavedModel keeps its variables and assets beside saved_model.pb; give "
              "its folder"});
}

TEST_CASE("a SavedModel's weights and assets are read from its archive") {
  const fs::path archive = modelPath("lookup.tar.gz");
  CHECK(diffOfPaths(archive, modelPath("lookup"))->verdict() == Verdict::kIdentical);
  const EditedModel model("lookup");
  model.replace(kShard, bytesOf({5.75F}), bytesOf({6.0F}));
  CHECK(tensorLines(*diffOfPaths(archive, model.path())) ==
        Lines{"kernel f32[3,8]: 1 of 24 elements changed, by up to 0.25"});
}

TEST_CASE("the checkpoint beside a MetaGraph is compared, slices and all") {
  const EditedModel model("checkpoint", "model.meta");
  const std::string data = contentsOf(model.path("model.data-00000-of-00001"));
  REQUIRE(data.size() == 12 * sizeof(float));
  model.write("model.data-00000-of-00001",
              bytesOf({0.0F, 0.25F, 0.5F, 1.75F, 0.0F, 0.25F, 0.5F, 0.75F, 0.0F, 0.25F, 0.5F, 1.0F}));
  CHECK(tensorLines(*model.diff()) == Lines{"table f32[4,2]: 1 of 8 elements changed, by up to 1",
                                            "weight f32[4]: 1 of 4 elements changed, by up to 0.25"});
  fs::remove(model.path("model.index"));
  CHECK(model.diff()->verdict() == Verdict::kInconclusive);
}

TEST_CASE("TensorFlow.js weights run across shards, and are compared as they are loaded") {
  const EditedModel model("web");
  CHECK(diffOfPaths(model.path("frozen.pb"), model.path())->verdict() != Verdict::kDifferent);
  CHECK(withheldLines(*diffOfPaths(model.path("frozen.pb"), model.path())).empty());
  SECTION("a value that both shards hold a part of") {
    model.write("shard2.bin", "\x80\x40" + contentsOf(model.path("shard2.bin")).substr(2));
    CHECK(tensorLines(*model.diff()) == Lines{"kernel f32[3,8]: 1 of 24 elements changed, by up to 1"});
  }
  SECTION("another scale") {
    model.replace("model.json", "0.25", "0.5");
    CHECK(tensorLines(*model.diff()) == Lines{"bias f32[8]: 7 of 8 elements changed, by up to 1.75"});
  }
  SECTION("a shard outside the folder") {
    fs::rename(model.path("shard2.bin"), model.path("../shard2.bin"));
    model.replace("model.json", "shard2.bin", "../shard2.bin");
    CHECK(model.diff()->verdict() == Verdict::kInconclusive);
  }
}

TEST_CASE("an added layer reads as that, with its weights, and saving and restoring in one line") {
  const DiffPtr diff = diffOfPaths(modelPath("two_layers"), modelPath("three_layers"));
  CHECK(rewriteLines(*diff) == Lines{"1 × Conv2D + BiasAdd added", "1 × saving and restoring changed"});
  CHECK(graphChanges(*diff).empty());

  const Module& module = diff->module(kAfter);
  const Graph& entry = module.graph(module.entry());
  CHECK(entry.shownName() == "serving_default");
  Lines weights;
  for (const NodeId id : entry.parameters) {
    const Node& parameter = module.node(id);
    if (parameter.captured == kNone || diff->status(kAfter, id) != NodeStatus::kAdded) continue;
    weights.push_back(parameter.detail.str() + " is " + module.node(parameter.captured).name.str());
  }
  CHECK(weights == Lines{"kernel 1×1×2×2 is sequential/middle/kernel_1", "bias 2 is sequential/middle/bias_1"});
}

TEST_CASE("a method's defaults and the keys of its results count") {
  const EditedModel model("lookup");
  SECTION("a default") {
    std::string bytes = contentsOf(model.path("saved_model.pb"));
    for (std::size_t at = 0; (at = bytes.find(bytesOf({2.0}), at)) != std::string::npos;)
      bytes.replace(at, 8, bytesOf({3.0}));
    model.write("saved_model.pb", bytes);
    CHECK(graphChanges(*model.diff()) == Lines{"attr defaults: defaults=(2f) > defaults=(3f)"});
  }
  SECTION("a key") {
    std::string bytes = contentsOf(model.path("saved_model.pb"));
    for (std::size_t at = 0; (at = bytes.find("vector", at)) != std::string::npos;) bytes.replace(at, 6, "logits");
    model.write("saved_model.pb", bytes);
    // Of the method, and of the signature that wraps it.
    CHECK(graphChanges(*model.diff()) == Lines(2, R"(attr returns: {"vector": tensor} > {"logits": tensor})"));
    CHECK(model.diff(ignoring(Aspect::kInterface))->verdict() == Verdict::kEquivalent);
  }
}

TEST_CASE("a signature's default counts") {
  const std::string model = R"(saved_model_schema_version: 1 meta_graphs { graph_def { )" + tfNode("x", "Placeholder") +
                            R"(} signature_def { key: "s" value { inputs { key: "in" value { name: "x:0" } }
    defaults { key: "in" value { dtype: DT_FLOAT float_val: 2 } } } } })";
  CHECK(changesOf(*diffOf(model, replaced(model, "float_val: 2", "float_val: 3")), "x") ==
        Lines{"attr serves: input with the default f32[] 2 > input with the default f32[] 3"});
}

TEST_CASE("a tensor that is read in blocks has the text of one in memory") {
  const ElementType& type = *findElementType("u8");
  constexpr std::size_t kBlock = 1 << 16;
  const std::string bytes = GENERATE_COPY(
      std::string(3 * kBlock, 'a'), std::string(2 * kBlock, 'a') + "b", "b" + std::string(3 * kBlock, 'a'),
      std::string(kBlock, 'a') + std::string(kBlock + 5, 'b'), "abc" + std::string(2 * kBlock, 'c') + "dd");
  const auto count = static_cast<std::int64_t>(bytes.size());
  const StoredBytes stored = StoredBytes::inMemory("f", std::make_shared<const std::string>(bytes));
  CHECK(valueOf(describeStored(valueOf(storedNumbers(stored, type, count)), {})).value ==
        constantText(type, count, bytes).value);
}

TEST_CASE("a checkpoint's index may be compressed") {
  const auto block = [](const std::string& entries) {
    const std::string plain = entries + bytesOf<std::uint32_t>({0, 1});
    std::string packed;
    snappy::Compress(plain.data(), plain.size(), &packed);
    packed += '\1';
    return packed + bytesOf({tf::recordChecksum(packed)});
  };
  const auto sizeOf = [](const std::string& packed) { return static_cast<char>(packed.size() - 5); };
  const std::string data = block("\0\4\1biasA"s + "\2\1\1tB");
  const std::string index = block("\0\1\2c\0"s + sizeOf(data));
  std::string footer{0, 0, static_cast<char>(data.size()), sizeOf(index)};
  footer.resize(40);
  const auto file = std::make_shared<const std::string>(data + index + footer + "\x57\xfb\x80\x8b\x24\x75\x47\xdb");
  CHECK(valueOf(tf::readSortedTable(StoredBytes::inMemory("f", file))) ==
        std::map<std::string, std::string>{{"bias", "A"}, {"bit", "B"}});
}

}  // namespace
}  // namespace opdiff::test

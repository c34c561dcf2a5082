#include "tests/core/dump/dump_support.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

template <typename Items, typename Project>
Texts eachOf(const Items& items, Project project) {
  Texts texts;
  for (const auto& item : items) texts.push_back(std::invoke(project, item));
  return texts;
}

}  // namespace

std::string hloChain(const Texts& ops) {
  std::string text = "HloModule m\nENTRY main {\n  x = f32[4] parameter(0)\n";
  std::string last = "x";
  for (const std::string& op : ops) {
    text += absl::StrFormat("  %s = f32[4] %s(%s)\n", op, op, last);
    last = op;
  }
  return text + "}\n";
}

std::string stableHloChain(const Texts& ops) {
  std::string text = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {\n";
  std::string last = "x";
  for (const std::string& op : ops) {
    text += absl::StrFormat("  %%%s = stablehlo.%s %%%s : tensor<4xf32>\n", op, op, last);
    last = op;
  }
  return text + "  return %" + last + " : tensor<4xf32>\n}\n";
}

void writePasses(const ScratchFolder& folder, const std::string& module, const NamedTexts& passes) {
  int number = 0;
  for (const auto& [pass, text] : passes) {
    folder.write(absl::StrFormat("%s.%04d.p.after_%s.before_next.txt", module, number++, pass), text);
  }
}

NamedTexts storyPasses() {
  const std::string start = R"(HloModule m
inner {
  a = f32[4] parameter(0)
  ROOT tanh.1 = f32[4] tanh(a), metadata={op_name="f/tanh" source_file="model.py" source_line=3}
}
ENTRY main {
  x = f32[4] parameter(0)
  dead = f32[4] floor(x)
  neg.1 = f32[4] negate(x)
  neg.2 = f32[4] negate(x)
  sum = f32[4] add(neg.1, neg.2)
  call.1 = f32[4] call(sum), to_apply=inner
  exp.1 = f32[4] exponential(call.1), metadata={op_name="f/exp" source_file="model.py" source_line=4}
  ROOT out = (f32[4], f32[4]) tuple(exp.1, x)
}
)";
  const std::string inlined = absl::StrReplaceAll(
      "HloModule m\n" + start.substr(start.find("ENTRY")),
      {{"call(sum), to_apply=inner", R"(tanh(sum), metadata={op_name="f/tanh" source_file="model.py" source_line=3})"},
       {"call.1", "tanh.2"}});
  const std::string copied =
      absl::StrReplaceAll(inlined, {{"  ROOT", "  copy.1 = f32[4] copy(x)\n  ROOT"}, {"exp.1, x)", "exp.1, copy.1)"}});
  const std::string merged =
      absl::StrReplaceAll(copied, {{"  neg.2 = f32[4] negate(x)\n", ""}, {"neg.1, neg.2", "neg.1, neg.1"}});
  const std::string fused = R"(HloModule m
fused {
  param = f32[4] parameter(0)
  tanh.3 = f32[4] tanh(param)
  ROOT exp.2 = f32[4] exponential(tanh.3)
}
ENTRY main {
  x = f32[4] parameter(0)
  dead = f32[4] floor(x)
  neg.1 = f32[4] negate(x)
  sum = f32[4] add(neg.1, neg.1)
  fusion.1 = f32[4] fusion(sum), kind=kLoop, calls=fused
  copy.1 = f32[4] copy(x)
  ROOT out = (f32[4], f32[4]) tuple(fusion.1, copy.1)
}
)";
  return {{"pipeline-start", start},
          {"inliner", inlined},
          {"copy-insertion", copied},
          {"cse", merged},
          {"idle", merged},
          {"fusion", fused},
          {"dce", absl::StrReplaceAll(fused, {{"  dead = f32[4] floor(x)\n", ""}})}};
}

std::filesystem::path writeArchive(const ScratchFolder& folder, std::string_view name, const NamedTexts& members) {
  std::filesystem::path path = folder.path() / name;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
  REQUIRE(archive_write_set_format_filter_by_ext(writer.get(), path.c_str()) == ARCHIVE_OK);
  REQUIRE(archive_write_open_filename(writer.get(), path.c_str()) == ARCHIVE_OK);
  for (const auto& [member, contents] : members) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), member.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(contents));
    REQUIRE(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK);
    REQUIRE(archive_write_data(writer.get(), contents.data(), contents.size()) == std::ssize(contents));
  }
  return path;
}

Dump dumpAt(const std::filesystem::path& path) {
  absl::StatusOr<Dump> dump = openDump({path});
  REQUIRE(dump.status() == absl::OkStatus());
  return *std::move(dump);
}

Texts filesOf(const Timeline& timeline) { return eachOf(timeline.steps, &Step::file); }
Texts titlesOf(const Timeline& timeline) { return eachOf(timeline.steps, &Step::title); }
Texts namesOf(const std::vector<Timeline>& timelines) { return eachOf(timelines, &Timeline::name); }

}  // namespace opdiff::test

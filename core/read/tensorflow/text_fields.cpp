#include "core/read/tensorflow/text_fields.h"

#include <absl/strings/str_format.h>
#include <re2/re2.h>

#include "core/read/proto_scanner.h"
#include "core/read/protobuf.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/gaps.h"
#include "core/read/tensorflow/graph_def.pb.h"

namespace opdiff::tf {
namespace {

bool isKnownType(const std::string& name) {
  return DataType_descriptor()->file()->pool()->FindEnumValueByName("opdiff.tf." + name) != nullptr;
}

}  // namespace

absl::StatusOr<std::uint32_t> TextFieldParser::parse(std::string_view field, google::protobuf::Message& into) {
  const std::uint32_t line = lines_.lineAt(source_.offsetOf(field));
  std::vector<SkippedField> skipped;
  if (absl::Status status = parseTextProto(source_, field, into, &skipped); !status.ok()) {
    const std::string numbered = numberUnknownTypes(field, line);
    const Source retry{source_.name, numbered, source_.stop};
    if (numbered == field || !parseTextProto(retry, numbered, into, &skipped).ok()) return status;
  }
  for (const SkippedField& unknown : skipped) {
    if (unknown.message == "Unread") continue;
    const std::string what = absl::StrFormat("the unknown field '%s' is skipped and not compared", unknown.name);
    if (warnOnce(unknown.name, line + unknown.lineInPart, what)) builder_->addLostPart(unknownField());
  }
  return line;
}

std::vector<NodeLines> TextFieldParser::functionLines(std::span<const std::string_view> parts,
                                                      std::initializer_list<std::string_view> path) {
  std::vector<std::string_view> bodies(parts.begin(), parts.end());
  for (const std::string_view name : path) bodies = textFieldBodies(bodies, name);
  std::vector<NodeLines> functions;
  for (const std::string_view function : bodies) {
    NodeLines& nodes = functions.emplace_back();
    for (const std::string_view node : textFieldBodies({&function, 1}, "node_def")) {
      nodes.push_back(lines_.lineAt(source_.offsetOf(node)));
    }
  }
  return functions;
}

// Protobuf refuses an enumerator's name that it does not know, but takes any number.
std::string TextFieldParser::numberUnknownTypes(std::string_view field, std::uint32_t line) {
  // Strings are matched too, so that nothing inside them is taken for a type.
  static const RE2 kStringOrType(R"re("(?:[^"\\\n]|\\.)*"|\b((?:DT|TFT|VARIABLE)_\w+|\w+_SPEC\b))re", RE2::Latin1);
  std::string numbered;
  LineCounter linesInField(field);
  std::size_t copied = 0;
  re2::StringPiece rest(field.data(), field.size());
  for (std::string name; RE2::FindAndConsume(&rest, kStringOrType, &name);) {
    if (name.empty() || isKnownType(name)) continue;
    const std::size_t start = field.size() - rest.size() - name.size();
    numbered.append(field.substr(copied, start - copied)).append(std::to_string(dataTypeNumber(name)));
    copied = start + name.size();
    warnOnce(name, line + linesInField.lineAt(start) - 1, unknownTypeWarning(name));
  }
  return numbered.append(field.substr(copied));
}

bool TextFieldParser::warnOnce(const std::string& about, std::size_t line, std::string_view what) {
  if (builder_ == nullptr || !warnedAbout_.insert(about).second) return false;
  builder_->warn(absl::StrFormat("line %d: %s", line, what));
  return true;
}

}  // namespace opdiff::tf

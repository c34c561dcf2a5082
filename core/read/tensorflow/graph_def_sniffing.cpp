// A binary GraphDef has no magic number, so it is told by the shape of its first few fields.
#include <algorithm>
#include <array>
#include <optional>

#include "core/read/proto_scanner.h"
#include "core/read/tensorflow/graph_def.h"

namespace opdiff {
namespace {

// More than one, since the first node may be the damaged one.
constexpr int kFieldsLookedAt = 8;

constexpr auto kGraphFields = std::to_array<std::string_view>({"node", "library", "versions", "version", "debug_info"});
constexpr auto kNodeFields = std::to_array<std::string_view>({"name", "op", "input", "device", "attr"});

bool isName(std::string_view bytes) {
  return !bytes.empty() && std::ranges::none_of(bytes, [](unsigned char byte) { return byte < ' '; });
}

bool isBinaryNode(std::string_view bytes) {
  bool hasName = false;
  bool hasOp = false;
  WireScanner scanner(bytes);
  while (const std::optional<WireField> field = scanner.next()) {
    // The name, the op, the inputs and the device are text; the rest are messages.
    if (field->number <= 7 && field->type != WireType::kBytes) return false;
    if (field->number == 3 && !field->body.empty() && !isName(field->body)) return false;
    hasName = hasName || (field->number == 1 && isName(field->body));
    hasOp = hasOp || (field->number == 2 && isName(field->body));
  }
  return hasName && hasOp;
}

// A library starts with a function, which starts with its signature, which starts with its name.
bool isBinaryLibrary(std::string_view bytes) {
  for (int depth = 0; depth < 3; ++depth) {
    const std::optional<WireField> first = WireScanner(bytes).next();
    if (!first || !first->isBytes(1)) return false;
    bytes = first->body;
  }
  return isName(bytes);
}

bool isBinaryVersions(const WireField& field) {
  WireScanner scanner(field.body);
  const std::optional<WireField> producer = scanner.next();
  return !field.cut && producer && producer->number == 1 && producer->type == WireType::kVarint && !producer->cut;
}

// Other frameworks' text files have `node` blocks too, with other fields in them.
bool isTextNode(std::string_view text) {
  bool allKnown = true;
  TextScanner scanner(text);
  while (const std::optional<TextField> field = scanner.next()) {
    if (field->name == "op") return true;
    allKnown = allKnown && std::ranges::find(kNodeFields, field->name) != kNodeFields.end();
  }
  return allKnown;
}

}  // namespace

bool looksLikeBinaryGraphDef(std::string_view bytes) {
  bool hasVersions = false;
  bool hasOthers = false;
  WireScanner scanner(bytes);
  for (int i = 0; i < kFieldsLookedAt; ++i) {
    const std::optional<WireField> field = scanner.next();
    if (!field) break;
    if (field->number > 5 || field->type != (field->number == 3 ? WireType::kVarint : WireType::kBytes)) return false;
    if (field->number == 1 && isBinaryNode(field->body)) return true;
    if (field->number == 2 && isBinaryLibrary(field->body)) return true;
    hasVersions = hasVersions || (field->number == 4 && isBinaryVersions(*field));
    hasOthers = hasOthers || (field->number <= 2 && !field->body.empty());
  }
  // A graph without nodes.
  return hasVersions && !hasOthers && scanner.rest().empty();
}

bool looksLikeTextGraphDef(std::string_view bytes) {
  const std::optional<TextField> first = TextScanner(bytes).next();
  if (!first || std::ranges::find(kGraphFields, first->name) == kGraphFields.end()) return false;
  if (first->name != "version") return first->isBlock && (first->name != "node" || isTextNode(first->body));
  // Many kinds of file start with a version.
  const std::optional<TextField> second = TextScanner(bytes.substr(first->whole.end() - bytes.begin())).next();
  return second && second->name == "node" && second->isBlock && isTextNode(second->body);
}

}  // namespace opdiff

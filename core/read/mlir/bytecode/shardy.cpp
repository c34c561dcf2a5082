#include "core/read/mlir/bytecode/shardy.h"

#include <absl/strings/str_join.h>

#include "core/base/allowance.h"
#include "core/read/mlir/bytecode/term_decoder.h"

namespace opdiff::mlir {
namespace {

enum ShardyCode : std::uint8_t {
  kManualAxes,
  kMeshAxis,
  kMesh,
  kSubAxis,
  kAxis,
  kDimensionSharding,
  kSharding,
  kShardingPerValue,
  kDimensionMapping,
  kTensorMapping,
  kShardingRule,
  kAxisList,
  kAxisLists,
  kAllToAllParameter,
  kAllToAllParameters,
  kShardingWithUnreduced,
  kShardingWithUnreducedPerValue,
  kShardingWithReduction,
};

// i to z, then z_1, z_2 and so on.
std::string factorName(std::int64_t factor) {
  constexpr std::int64_t kLastLetter = 'z' - 'i';
  if (factor < 0) return "*";
  return factor <= kLastLetter ? std::string(1, static_cast<char>('i' + factor))
                               : "z_" + std::to_string(factor - kLastLetter);
}

// Fields are read in separate statements or chained calls, since the operands of + are evaluated in any order.
class ShardyPrinter {
 public:
  ShardyPrinter(TermDecoder& decoder, std::string_view bytes) : decoder_(decoder), reader_(bytes) {}

  std::optional<std::string> print() && {
    const std::string text = printed(reader_.varint());
    return reader_.failure() || !reader_.atEnd() || !isKnown_ ? std::nullopt : std::optional(tidied(text));
  }

 private:
  std::string printed(std::uint64_t code) {
    switch (code) {
      case kManualAxes:
      case kAxisList: return "{" + list() + "}";
      case kShardingPerValue:
      case kShardingWithUnreducedPerValue:
      case kTensorMapping:
      case kAxisLists:
      case kAllToAllParameters: return "[" + list() + "]";
      case kMeshAxis: return name().append("=").append(integer());
      case kMesh: return mesh();
      case kSubAxis: return ("(" + integer()).append(")").append(integer());
      case kAxis: return axis();
      case kDimensionSharding: return dimensionSharding();
      case kSharding:
      case kShardingWithUnreduced:
      case kShardingWithReduction: return sharding(code);
      case kDimensionMapping: return factors("");
      case kShardingRule: return rule();
      case kAllToAllParameter: return ("{" + list()).append("}:").append(integer()).append("->").append(integer());
      default: isKnown_ = false; return "";
    }
  }

  std::string textOf(const Attr* part) {
    isKnown_ = isKnown_ && part->known;
    return part->text;
  }
  std::string name() { return mlir::quoted(decoder_.string(reader_)); }
  std::string integer() { return std::to_string(reader_.signedVarint()); }
  // In these two, a value that Shardy never writes may mean something to a newer release.
  bool truth() {
    const std::uint8_t value = reader_.byte();
    isKnown_ = isKnown_ && value <= 1;
    return value != 0;
  }
  ByteReader::Flagged optional() {
    const ByteReader::Flagged number = reader_.flagged();
    isKnown_ = isKnown_ && (number.flag || number.value == 0);
    return number;
  }
  std::string list() {
    return absl::StrJoin(decoder_.attributes(reader_), ", ", [this](std::string* out, const Attr* item) {
      Allowance::require(out->append(textOf(item)).size());
    });
  }
  std::string factors(const char* separator) {
    return absl::StrJoin(TermDecoder::integers(reader_), separator,
                         [](std::string* out, std::int64_t factor) { *out += factorName(factor); });
  }
  static std::string unlessEmpty(const std::string& lead, const std::string& items) {
    return items.empty() ? "" : lead + "{" + items + "}";
  }

  std::string mesh() {
    const std::string axes = list();
    const std::string devices = absl::StrJoin(TermDecoder::integers(reader_), ", ");
    return "<[" + axes + "]" + (devices.empty() ? "" : ", device_ids=[" + devices + "]") + ">";
  }

  std::string axis() {
    const std::string text = name();
    const auto [index, hasSubAxis] = optional();
    return hasSubAxis ? text + ":" + textOf(decoder_.attributeAt(reader_, index)) : text;
  }

  std::string dimensionSharding() {
    std::string axes = list();
    if (!truth()) axes += axes.empty() ? "?" : ", ?";
    const auto [priority, hasPriority] = optional();
    return "{" + axes + "}" + (hasPriority ? "p" + std::to_string(priority) : "");
  }

  std::string sharding(std::uint64_t code) {
    const Attr* mesh = decoder_.attribute(reader_);
    std::string text = (mesh->kind == Attr::Kind::kSymbol ? "<" : "<mesh") + textOf(mesh);
    text += ", [" + list() + "]";
    text += unlessEmpty(", replicated=", list());
    const std::string unreduced = code == kSharding ? "" : list();
    const std::int64_t reduction = code == kShardingWithReduction ? reader_.signedVarint() : 0;
    return text +
           unlessEmpty(", unreduced=" + (reduction == 0 ? "" : enumerator("sum max min", reduction)), unreduced) + ">";
  }

  std::string rule() {
    std::string sizes;
    std::int64_t factor = 0;
    for (const std::int64_t size : TermDecoder::integers(reader_)) {
      sizes += (sizes.empty() ? "" : ", ") + factorName(factor++) + "=" + std::to_string(size);
    }
    std::string text = "<(" + list() + ")->";
    text += "(" + list() + ")" + unlessEmpty(" ", sizes);
    for (const char* kind : {" reduction=", " need_replication=", " permutation=", " blocked_propagation="}) {
      text += unlessEmpty(kind, factors(", "));
    }
    return text + (truth() ? ", custom>" : ">");
  }

  TermDecoder& decoder_;
  ByteReader reader_;
  bool isKnown_ = true;
};

}  // namespace

const Attr* decodeShardyAttribute(TermDecoder& decoder, Terms& terms, std::string_view bytes) {
  std::optional<std::string> text = ShardyPrinter(decoder, bytes).print();
  return text ? terms.word(*std::move(text)) : nullptr;
}

}  // namespace opdiff::mlir

#include "core/read/graph_signs.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/read/formats.h"
#include "core/read/hlo/hlo.h"
#include "core/read/mlir/mlir.h"

namespace opdiff {
namespace {

// "x = f32[8]{0} add(" and "%0 = stablehlo.add", but not Python's "x = params[0]".
constexpr std::string_view kStatement =
    R"([\w.$\-]+ ?= ?[( ]*(?:[a-z]+\d\w*|pred|token|opaque)\[[\d,<=? ]*\].* [a-z][\w\-]*\()"
    R"(|%[\w.\-]+ = \(.*\) [a-z][\w\-]*\(|%[\w.$\-:, %]+ = "?[a-z_]\w*\.[A-Za-z_])";

bool holds(std::string_view line, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), pattern);
}

}  // namespace

std::optional<Syntax> syntaxOf(std::string_view text) {
  const Format* format = findFormat(text);
  if (format == nullptr) return std::nullopt;
  if (format->read == readHloText) return Syntax::kHlo;
  if (format->read == readMlirText) return Syntax::kMlir;
  return text.substr(text.find_first_not_of(" \t\r\n")).starts_with('{') ? Syntax::kJson : Syntax::kTextProto;
}

bool mayBeginGraph(std::string_view line) {
  static const RE2 kBeginning(
      R"(^(?:HloModule [^\s,]+(?:$|\s*[,:/]|\s.*\{)|ENTRY .*[{(]|ENTRY \S+$|[#!][\w.$\-]+ ?=|\{)"
      R"(|%?[\w.\-]+(?: ?\(|\s*:?\s*[{<\[])|[a-z_]+: ?["'\d]|"[\w.]+"\()"
      R"(|[\w.]+ (?:\w+ )?(?:@|attributes)|// (?:-----//|\*\*\*) IR Dump ))",
      RE2::Latin1);
  return holds(line, kBeginning);
}

bool isStatement(std::string_view line) {
  static const RE2 kLine(R"(^(?:ROOT )?(?:%?[\w.\-]+ ?= ?\(.*\) [a-z][\w\-]*\(|%?(?:)" + std::string(kStatement) + "))",
                         RE2::Latin1);
  return holds(line, kLine);
}

bool standsBetweenBodies(Syntax syntax, std::string_view line) {
  static const RE2 kOfHlo(R"(^(?://|/\*|[,{]\s*(?:$|[\w%])|->|FileNames$))", RE2::Latin1);
  static const RE2 kOfMlir(R"(^(?://|\{-#|[#!][\w.$\-]+ ?=|loc\(|\{$))", RE2::Latin1);
  static const RE2 kOfTextProto(
      R"(^(?:\{$|[a-z_]+\s*:?[\s\[]*[{<]\s*(?:$|[#}>]|[a-z_]+\s*[:{<])|[a-z_]+\s*:\s*\[$)"
      R"(|[a-z_]+\s*:\s*(?:-?\d+|".*"|'.*'|true|false|[A-Z_\d]+)[,;]?(?:$|\s*#|\s+[a-z_]+\s*[:{])))",
      RE2::Latin1);
  switch (syntax) {
    case Syntax::kHlo: return holds(line, kOfHlo);
    case Syntax::kMlir: return holds(line, kOfMlir);
    case Syntax::kTextProto: return holds(line, kOfTextProto);
    case Syntax::kJson: break;
  }
  return false;
}

bool isCutKeyword(std::string_view line) {
  static constexpr auto kKeywords = std::to_array<std::string_view>(
      {"HloModule", "ENTRY", "module", "func.func", "node", "library", "versions", "function", "computations"});
  return line.starts_with('%') || line.starts_with("#loc") ||
         std::ranges::any_of(kKeywords, [line](std::string_view word) { return word.starts_with(line); });
}

bool isCloser(std::string_view line) { return line == "}" || line.starts_with("}, ") || line.starts_with("} loc("); }

bool readsAsGraph(std::string_view line) {
  static const RE2 kOther(R"(^(?:FileNames$|"\w+": |(?:func\.)?return\b|\^bb\d|%[\w.\-]+ ?[=:]))", RE2::Latin1);
  // A brace alone would take the number in a row of HLO's tables for a prefix.
  return isCloser(line) || (mayBeginGraph(line) && !line.starts_with('{')) || isStatement(line) || holds(line, kOther);
}

bool beginsModule(std::string_view line, bool isAfterBody) {
  return line.starts_with("HloModule") || line.starts_with("// -----") || (isAfterBody && line.starts_with("module "));
}

std::size_t markerIn(std::string_view line) {
  static const RE2 kMarker(
      R"((?:^|[^\w'"`\\%])()"
      // HLO
      R"(HloModule [\w.\-]+(?:, ?\w+=|:?\s*$)|ENTRY %?[\w.\-]+ [({]|%[\w.\-]+ (?:\(.*\) -> .* )?\{\s*$)"
      // MLIR
      R"(|module (?:@\S+ )?(?:attributes ?)?\{|"builtin\.module"\(|func\.func (?:\w+ )?@|[#!][\w.]+ = [#!]?[\w.]+[(<])"
      R"(|// (?:-----//|\*\*\*) IR Dump )"
      // Text protos and JSON
      R"(|(?:node|versions|library|function|signature|hlo_module|meta_graphs|meta_info_def|graph_def|step_stats)"
      R"(|partition_graphs) \{(?:\s*$| [a-z_]+ ?[:{])|saved_model_schema_version: \d|\{\s*$|\{ ?"node":)"
      // A statement
      R"(|(?:ROOT )?%?(?:)" +
          std::string(kStatement) + "))",
      RE2::Latin1);
  re2::StringPiece marker;
  const bool isFound = RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), kMarker, &marker);
  if (isFound) return marker.data() - line.data();
  // A string of several lines, as in a test's source, opens here and does not close.
  static const RE2 kInOpenString(R"(["'`](HloModule [\w.\-]+(?:, ?\w+=[^\\]*[^\\"'`\s])?)\s*$)", RE2::Latin1);
  const bool opensString = RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), kInOpenString, &marker);
  return opensString ? marker.data() - line.data() : 0;
}

bool isStamped(std::string_view line) {
  static const RE2 kStamp(R"(^(?:(?:[^\s"'%{=#/][^"'%{=]*)?\d:\d\d:\d\d|\[?[A-Z]{4,}[\]:]|\$ ))", RE2::Latin1);
  return !line.starts_with(' ') && holds(line, kStamp);
}

bool isProse(std::string_view line) {
  static const RE2 kWords(R"(^[A-Za-z][^{}"%<>=]* [^{}"%<>=]*$)", RE2::Latin1);
  static const RE2 kOmission(R"((?i)\.\.\.|\xe2\x80\xa6|truncat|omit|skip|elid|suppress|\blines\b)", RE2::Latin1);
  return holds(line, kWords) && !holds(line, kOmission);
}

bool mayHoldGraph(std::string_view line) {
  static const RE2 kSign(
      std::string(kStatement) +
          // HLO
          R"(|HloModule [\w.\-]+(?:, ?\w+=|\\n)|ENTRY %?[\w.\-]+ [({]|\bROOT %?[\w.\-]+ = |\) -> \(*[a-z]+\d*\[.* \{\s*$)"
          R"(|\b(?:entry_computation_layout|input_output_alias|buffer_donor|is_scheduled)=)"
          R"(|(?:^|,)\s*(?:replica_count|num_partitions|execution_thread|frontend_attributes|allow_spmd\w+)=)"
          // PyTorch/XLA's lazy IR
          R"(|%\d+ = .* \w+::\w+\()"
          // MLIR
          R"(|\bmodule (?:@\S+ )?(?:attributes )?\{|func\.func (?:\w+ )?@|%\w+.* : .*tensor<|^\s*#[\w.]+ = (?:loc\(|#|\w+<))"
          // Text protos and JSON
          R"(|\b(?:node|node_def|library|versions|meta_graphs|graph_def|signature_def|computations|instructions|attr) ?\{)"
          R"(|(?:^\s*|["{] )(?:op|opcode): ?\\?"|\\?"op\\?": ?\\?")",
      RE2::Latin1);
  return holds(line, kSign);
}

std::size_t Nesting::pass(std::string_view line) {
  const std::size_t size = line.size();
  std::size_t end = 0;
  const bool isProto = syntax_ == Syntax::kTextProto;
  for (; !line.empty(); line.remove_prefix(1)) {
    const char next = line.front();
    if (!closer_.empty()) {
      if (next == '\\' && closer_.size() == 1 && line.size() > 1) {
        line.remove_prefix(1);
      } else if (line.starts_with(closer_)) {
        closer_ = {};
      }
    } else if (isProto ? next == '#' : line.starts_with("//")) {
      break;
    } else if (next == '"' || (isProto && next == '\'')) {
      closer_ = next == '"' ? "\"" : "'";
    } else if (syntax_ == Syntax::kHlo && line.starts_with("/*")) {
      closer_ = "*/";
    } else if (next == '{' || next == '(' || next == '[' || (isProto && next == '<')) {
      ++depth_;
    } else if (depth_ > 0 && (next == '}' || next == ')' || next == ']' || (isProto && next == '>'))) {
      --depth_;
      end = size - line.size() + 1;
    }
  }
  return end;
}

}  // namespace opdiff

#include "core/read/mlir/mlir.h"

#include <algorithm>
#include <memory>

#include "core/base/status.h"
#include "core/read/mlir/bytecode/bytecode_parser.h"
#include "core/read/mlir/bytecode/container.h"
#include "core/read/mlir/bytecode/jax_export.h"
#include "core/read/mlir/lowering.h"
#include "core/read/mlir/prototypes.h"
#include "core/read/mlir/text_parser.h"
#include "core/read/work/rules.h"

namespace opdiff {
namespace {

constexpr Family kFamily{"MLIR", NameTrust::kNever, &work::kMlirRules, &work::kFrameworkWrappers};

void addAttributes(ModuleBuilder& builder, GraphId graph, std::span<const mlir::Field> fields) {
  for (const mlir::Field& field : fields) mlir::addGraphField(builder, graph, "", field);
}

// `exported` is empty unless the program is the first function of an export.
absl::StatusOr<Module> moduleOf(const Source& source, std::unique_ptr<mlir::Program> program, std::string format,
                                std::span<const mlir::ExportedFunction> exported = {}) {
  ModuleBuilder builder(kFamily, std::move(format));
  // Most ops have one result, and the other values are arguments, which become nodes too.
  builder.reserve(std::min(program->operationCount() + program->valueCount() / 2, kMostNodes));
  OPDIFF_ASSIGN_OR_RETURN(const GraphId entry, mlir::lower(source, *program, builder));
  addAttributes(builder, entry,
                exported.empty() ? mlir::unheldExportAttributes(program->terms) : exported[0].attributes);
  for (std::size_t order = 1; order < exported.size(); ++order) {
    mlir::Program vjp;
    OPDIFF_RETURN_IF_ERROR(mlir::parseBytecode(source, exported[order].bytecode, vjp));
    const std::string prefix = order == 1 ? "vjp/" : "vjp " + std::to_string(order) + "/";
    OPDIFF_ASSIGN_OR_RETURN(const GraphId vjpEntry, mlir::lower(source, vjp, builder, prefix));
    addAttributes(builder, vjpEntry, exported[order].attributes);
  }
  // Finishing reuses its memory.
  program.reset();
  builder.setEntry(entry);
  return std::move(builder).finish();
}

bool isDotted(std::string_view name) {
  return name.find('.') != std::string_view::npos && mlir::Scanner(name).peekWord() == name;
}

// `scanner` stands after the name of an op.
bool definesSymbol(std::string_view name, mlir::Scanner& scanner) {
  if (isDotted(name) && name.ends_with(".global")) {
    if (scanner.peek() == '"') scanner.stringBody();
    while (!scanner.peekWord().empty()) scanner.word();
  }
  if (scanner.peekWord() == "public" || scanner.peekWord() == "private") scanner.word();
  return (name == "func" || isDotted(name)) && scanner.peek() == '@';
}

bool startsOp(mlir::Scanner& scanner, bool isInRegion) {
  const bool hasResult = scanner.peek() == '%';
  if (hasResult) {
    while (scanner.peek() == '%' || scanner.peek() == ':' || scanner.accept(',')) {
      if (scanner.accept(':')) {
        scanner.number();
      } else {
        scanner.name();
      }
    }
    if (!scanner.accept('=')) return false;
  }
  if (scanner.peek() == '"') return isDotted(scanner.stringBody()) && scanner.peek() == '(';
  const std::string_view name = scanner.word();
  if (hasResult) return isDotted(name);
  if (name == "module" || name == "builtin.module") {
    return scanner.peek() == '@' || scanner.peek() == '{' || scanner.acceptWord("attributes");
  }
  // An HLO computation may have a dotted name too, and its instructions.
  if (isInRegion) return isDotted(name) && scanner.peek() != '=';
  if (isDotted(name) && scanner.accept('{')) return startsOp(scanner, true);
  return definesSymbol(name, scanner);
}

}  // namespace

bool looksLikeMlirText(std::string_view bytes) {
  mlir::Scanner scanner(bytes);
  while (scanner.peek() == '#' || scanner.peek() == '!') {
    const bool isType = scanner.name().starts_with('!');
    if (!scanner.accept('=')) return false;
    const std::size_t endOfLine = std::min(bytes.find('\n', scanner.offset()), bytes.size());
    if (isType || scanner.peek() == '#' || scanner.peek() == '[' || scanner.peek() == '{') return true;
    if (!scanner.word().empty() && (scanner.peek() == '(' || scanner.peek() == '<')) return true;
    // "#n = 1" could as well be a comment in a text proto, so the next line decides.
    scanner = mlir::Scanner(bytes = bytes.substr(endOfLine));
  }
  return startsOp(scanner, false);
}

absl::StatusOr<Module> readMlirText(const Source& source) {
  auto program = std::make_unique<mlir::Program>();
  OPDIFF_RETURN_IF_ERROR(mlir::TextParser(source, *program).parseFile());
  return moduleOf(source, std::move(program), "mlir-text");
}

bool looksLikeMlirBytecode(std::string_view bytes) { return bytes.starts_with(mlir::kBytecodeMagic); }

absl::StatusOr<Module> readMlirBytecode(const Source& source) {
  auto program = std::make_unique<mlir::Program>();
  OPDIFF_RETURN_IF_ERROR(mlir::parseBytecode(source, source.bytes, *program));
  return moduleOf(source, std::move(program), "mlir-bytecode");
}

bool looksLikeJaxExport(std::string_view bytes) { return mlir::isExport(bytes); }

absl::StatusOr<Module> readJaxExport(const Source& source) {
  if (!mlir::isExport(source.bytes)) return source.error("this is not what jax.export serialises");
  auto program = std::make_unique<mlir::Program>();
  const std::optional<std::vector<mlir::ExportedFunction>> exported = mlir::readExport(source.bytes, program->terms);
  if (!exported) return source.error("a part of the export cannot be read; it is truncated or damaged");
  OPDIFF_RETURN_IF_ERROR(mlir::parseBytecode(source, exported->front().bytecode, *program));
  return moduleOf(source, std::move(program), "jax-export", *exported);
}

absl::StatusOr<GraphId> addEmbeddedMlir(const Source& source, std::string_view namePrefix, ModuleBuilder& builder) {
  mlir::Program program;
  OPDIFF_RETURN_IF_ERROR(looksLikeMlirBytecode(source.bytes) ? mlir::parseBytecode(source, source.bytes, program)
                                                             : mlir::TextParser(source, program).parseFile());
  return mlir::lower(source, program, builder, namePrefix);
}

}  // namespace opdiff

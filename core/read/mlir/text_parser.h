// Parses the operations of MLIR text: all that ops share, and the generic form. pretty_form.h reads the rest.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/read/mlir/program.h"
#include "core/read/mlir/scanner.h"
#include "core/read/mlir/term_parser.h"
#include "core/read/mlir/value_scopes.h"
#include "core/read/source.h"

namespace opdiff::mlir {

class TextParser {
 public:
  TextParser(const Source& source, Program& program) : source_(source), program_(program) {}

  // Fills in the program.
  absl::Status parseFile();

  Scanner& scanner() { return scanner_; }
  TermParser& terms() { return terms_; }
  Program& program() { return program_; }
  bool isDefined(std::string_view name) const { return scopes_.isDefined(name); }

  // From an op's name to its location. Its results are as many as its form tells, or else `resultCount`.
  Operation* unnamedOperation(std::size_t resultCount, std::uint32_t line);
  // `{ ... }`. `arguments` go to the first block, unless it declares its own.
  Region region(std::span<Value* const> arguments);
  // `%name` or `%name#2`
  Value* operand();
  // `%name: type`, with any location. Its attributes go to `attributes`, if that is given.
  Value* argument(std::vector<const Attr*>* attributes = nullptr);
  // `^name`
  void addSuccessor(Operation& operation);
  // To the innermost operation that is being parsed.
  void addAttribute(const Field& field) { attributes_.push_back(field); }
  void addWord(std::string_view key, std::string text) { addAttribute({key, program_.terms.word(std::move(text))}); }
  void addDictionary();
  // `written` are the types that it gives its first operands. They only repeat the values' own, so they become an
  // attribute just where they contradict those, as after an edit by hand.
  void addOperandTypes(const Operation& operation, std::span<const IrType* const> written);
  const Attr& lastAttribute() const { return *attributes_.back().value; }

 private:
  struct Jump {
    Operation* from;
    std::string_view label;
    std::size_t offset;
  };

  void startSections(std::string_view gap);
  void skipResources();
  Operation* operation();
  void genericForm(Operation& operation);
  void functionForm(Operation& operation);
  void functionClauses(std::vector<Value*>& arguments);
  std::vector<const IrType*> functionResults();
  const Attr* optionalDictionary();
  void moduleForm(Operation& operation);
  void blockHeader(Block& block);
  void define(std::string_view name, std::span<Value* const> values);

  const Source& source_;
  Program& program_;
  Scanner scanner_{source_.bytes};
  TermParser terms_{scanner_, program_};
  ValueScopes scopes_{program_};
  LineCounter lines_{source_};
  // Of the op that began last.
  std::optional<std::size_t> indent_;
  // Of the open regions, outermost first.
  std::vector<Jump> jumps_;
  // Of the open operations, outermost first.
  std::vector<Field> attributes_;
};

}  // namespace opdiff::mlir

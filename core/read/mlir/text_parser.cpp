#include "core/read/mlir/text_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "core/base/allowance.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/mlir/op_boundary.h"
#include "core/read/mlir/pretty_form.h"

namespace opdiff::mlir {
namespace {

constexpr std::string_view kSeparator = "// -----";

// The ops that are printed without their dialect.
std::string_view fullName(std::string_view written, char next) {
  if (written == "constant" && next == '@') return "func.constant";
  if (written == "return") return "func.return";
  if (written == "call") return "func.call";
  if (written == "func") return "func.func";
  if (written == "call_indirect") return "func.call_indirect";
  if (written == "unrealized_conversion_cast") return "builtin.unrealized_conversion_cast";
  return written == "module" ? "builtin.module" : written;
}

// "// -----// IR Dump After CSE (cse) //----- //" gives "After CSE", and "... After CSEPass: cse{options}" "After
// CSEPass".
std::string_view passIn(std::string_view header) {
  constexpr std::string_view kLead = "IR Dump ";
  const std::size_t lead = header.find(kLead);
  if (lead == kNowhere) return {};
  header.remove_prefix(lead + kLead.size());
  header = header.substr(0, header.find(": "));
  return toStd(absl::StripAsciiWhitespace(toAbsl(header.substr(0, header.find_first_of("(/*")))));
}

// For each line of `gap` that separates sections, the pass that it names, if any. A longer row of dashes is a comment.
std::vector<std::string_view> titlesIn(std::string_view gap) {
  std::vector<std::string_view> titles;
  for (std::size_t at = gap.find("//"); at != kNowhere; at = gap.find("//", at)) {
    const std::string_view line = gap.substr(at, gap.find_first_of("\r\n", at) - at);
    if (absl::StripAsciiWhitespace(toAbsl(line)) == toAbsl(kSeparator) ||
        ((line.starts_with(kSeparator) || line.starts_with("// ***")) && !passIn(line).empty())) {
      titles.push_back(passIn(line));
    }
    at += line.size();
  }
  return titles;
}

// Of a block of resources. Only the builtin dialect's are found through the attributes that use them. External ones
// are notes for tools, which no attribute can use.
int countForeignDialects(std::string_view resources) {
  int count = 0;
  int depth = 0;
  std::string_view group;
  for (Scanner scanner(resources); !scanner.atEnd();) {
    if (scanner.peek() == '"') {
      scanner.stringBody();
    } else if (const std::string_view key = scanner.word(); key.empty()) {
      const char next = scanner.take(1).front();
      depth += next == '{' ? 1 : next == '}' ? -1 : 0;
    } else if (depth == 0) {
      group = key;
    } else if (depth == 1 && group == "dialect_resources" && key != "builtin") {
      ++count;
    }
  }
  return count;
}

}  // namespace

absl::Status TextParser::parseFile() {
  while (!scanner_.atEnd()) {
    startSections(scanner_.gap());
    if (scanner_.peek() == '#' || scanner_.peek() == '!') {
      terms_.aliasDefinition();
    } else if (scanner_.rest().starts_with("{-#")) {
      skipResources();
    } else {
      Operation* parsed = operation();
      program_.sections.back().block.operations.push_back(parsed);
    }
  }
  OPDIFF_RETURN_IF_ERROR(source_.checkStop());
  if (const auto& failure = scanner_.failure()) return source_.errorAt(failure->offset, failure->what);
  if (program_.operationCount() == 0) return source_.errorAt(scanner_.offset(), "the file ends before any operation");
  if (!terms_.endSection() && program_.sections.size() > 1) program_.lostParts.push_back(Lack::kEndOfFile);
  startSections(scanner_.gap());
  for (const Section& section : program_.sections) {
    if (!section.title.empty() && section.block.operations.empty()) program_.lostParts.push_back(Lack::kLogSection);
  }
  return absl::OkStatus();
}

void TextParser::startSections(std::string_view gap) {
  std::vector<std::string_view> titles = titlesIn(gap);
  if (!program_.sections.empty()) {
    if (titles.empty()) return;
    terms_.endSection();
    scopes_.leave();
    scopes_.forgetPending();
  }
  scopes_.enter();
  if (titles.empty()) titles.emplace_back();
  for (const std::string_view title : titles) program_.sections.push_back({.title = title});
}

void TextParser::skipResources() {
  scanner_.accept("{-#");
  const std::size_t end = scanner_.rest().find("#-}");
  if (end == kNowhere) return scanner_.fail("the file ends inside its resources; it may be truncated");
  program_.lostParts.insert(program_.lostParts.end(), countForeignDialects(scanner_.take(end + 3)),
                            Lack::kDialectResource);
  terms_.forgetResources();
}

Operation* TextParser::operation() {
  if (source_.stop.stop_requested()) scanner_.fail("cancelled");
  if (program_.operationCount() > kMostNodes) scanner_.fail(kTooManyNodes);
  const std::size_t start = scanner_.offset();
  const std::uint32_t line = lines_.lineAt(start);
  indent_ = scanner_.indent();

  absl::InlinedVector<std::pair<std::string_view, std::size_t>, 2> names;
  std::size_t resultCount = 0;
  for (bool more = scanner_.peek() == '%'; more; more = scanner_.more('=')) {
    if (scanner_.peek() != '%') scanner_.failExpecting("a result's name");
    auto& [name, count] = names.emplace_back(scanner_.name(), 1);
    // Every result has a type, or is one of a few that an op implies.
    if (scanner_.accept(':') &&
        (!absl::SimpleAtoi(toAbsl(scanner_.number()), &count) || count > source_.bytes.size())) {
      scanner_.failAt(start, "this is not a number of results");
    }
    resultCount += count;
  }
  Operation* parsed = unnamedOperation(scanner_.failure() ? 0 : resultCount, line);
  if (!names.empty() && parsed->results.size() != resultCount) {
    scanner_.failAt(start, "this names " + counted(static_cast<std::int64_t>(resultCount), "result") +
                               ", but the operation has " + std::to_string(parsed->results.size()));
  }
  if (scanner_.failure()) return parsed;

  std::span<Value* const> results(parsed->results.data(), parsed->results.size());
  for (const auto& [name, count] : names) {
    for (Value* result : results.first(count)) result->name = name;
    define(name, results.first(count));
    results = results.subspan(count);
  }
  return parsed;
}

Operation* TextParser::unnamedOperation(std::size_t resultCount, std::uint32_t line) {
  const bool isGeneric = scanner_.peek() == '"';
  const std::size_t start = scanner_.offset();
  const std::string_view written = scanner_.stringOrWord();
  const std::string_view name = fullName(written, scanner_.peek());
  if (name.empty()) scanner_.failExpecting("an operation or '}'");
  // Old files leave out the dialect of other ops too, but a lone word is more likely stray text.
  if (!isGeneric && resultCount == 0 && name.find('.') == kNowhere && scanner_.peek() != '%' &&
      scanner_.peek() != '^') {
    scanner_.failAt(start, "expected an operation");
  }
  Operation* parsed = program_.newOperation(program_.opName(name));
  parsed->line = line;
  const std::size_t firstAttribute = attributes_.size();
  if (isGeneric) {
    genericForm(*parsed);
  } else if (name == "builtin.module") {
    moduleForm(*parsed);
  } else if (parsed->name->mnemonic() == "func" || name == "vhlo.func_v1") {
    functionForm(*parsed);
  } else {
    parsePrettyForm(*this, *parsed, resultCount, indent_);
  }
  parsed->attributes = program_.share(std::span(attributes_).subspan(firstAttribute));
  attributes_.resize(firstAttribute);
  if (const Location* location = terms_.optionalLocation()) parsed->location = location;
  if (!parsed->regions.empty() && parsed->find("function_type") != nullptr) scopes_.forgetPending();
  return parsed;
}

void TextParser::genericForm(Operation& operation) {
  for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) operation.operands.push_back(operand());
  if (scanner_.peek() == '[') {
    for (bool more = scanner_.open('[', ']'); more; more = scanner_.more(']')) addSuccessor(operation);
  }
  if (scanner_.accept('<')) {
    addDictionary();
    scanner_.expect('>');
  }
  if (scanner_.peek() == '(') {
    for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) operation.regions.push_back(region({}));
  }
  if (scanner_.peek() == '{') addDictionary();
  scanner_.expect(':');
  if (scanner_.peek() == '!') {
    for (const IrType* type : terms_.type()->members) operation.results.push_back(program_.newValue({.type = type}));
    return;
  }
  absl::InlinedVector<const IrType*, 4> written;
  for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) written.push_back(terms_.type());
  addOperandTypes(operation, {written.data(), written.size()});
  scanner_.expect("->");
  for (const IrType* type : terms_.resultTypes()) operation.results.push_back(program_.newValue({.type = type}));
}

void TextParser::moduleForm(Operation& operation) {
  if (scanner_.accept('@')) addAttribute({"sym_name", program_.terms.string(terms_.symbolName())});
  if (scanner_.acceptWord("attributes")) addDictionary();
  operation.regions.push_back(region({}));
}

void TextParser::functionForm(Operation& operation) {
  Terms& terms = program_.terms;
  std::string keywords;
  while (!scanner_.peekWord().empty()) keywords.append(keywords.empty() ? "" : " ").append(scanner_.word());
  const bool isVisibility = keywords == "public" || keywords == "private" || keywords == "nested";
  if (!keywords.empty()) addAttribute({isVisibility ? "sym_visibility" : "linkage", terms.string(keywords)});
  scanner_.expect('@');
  addAttribute({"sym_name", terms.string(terms_.symbolName())});

  std::vector<Value*> arguments;
  std::vector<const IrType*> inputs;
  std::vector<const Attr*> attributes;
  for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) {
    if (scanner_.peek() == '%') {
      inputs.push_back(arguments.emplace_back(argument(&attributes))->type);
    } else if (scanner_.accept("...")) {
      addWord("variadic", "true");
    } else {
      inputs.push_back(terms_.type());
      attributes.push_back(optionalDictionary());
    }
  }
  addAttribute({"arg_attrs", terms.list(attributes)});
  std::vector<const IrType*> results = scanner_.accept("->") ? functionResults() : std::vector<const IrType*>();
  const IrType* type = terms.function(inputs, std::move(results));
  addAttribute({"function_type", type->known ? terms.word(type->text) : terms.unknown(Lack::kType)});
  if (operation.name->full != "func.func") functionClauses(arguments);
  if (scanner_.acceptWord("attributes")) addDictionary();
  if (scanner_.peek() == '{' && !scanner_.rest().starts_with("{-#")) {
    operation.regions.push_back(region(arguments));
  } else if (scanner_.atEnd() && keywords != "private" && !arguments.empty()) {
    scanner_.failExpecting("the function's body");
  }
  if (scanner_.peek() == '{' && (scanner_.isNested() || !scanner_.startsLine()) && !startsStatement(scanner_)) {
    addDictionary();
  }
}

// What other dialects write after a signature, as in `workgroup(%buffer : memref<8xf32>) kernel`.
void TextParser::functionClauses(std::vector<Value*>& arguments) {
  std::string syntax;
  while (scanner_.peek() == '"' ? !startsStatement(scanner_) : !scanner_.peekWord().empty()) {
    if (scanner_.peekWord() == "attributes" || terms_.atLocation() || startsWithOpName(scanner_)) break;
    if (scanner_.startsLine() && !scanner_.isNested()) break;
    syntax.append(scanner_.stringOrWord());
    if (scanner_.peek() == '(' && scanner_.peekAfter(1) == '%') {
      for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) {
        std::vector<const Attr*> attributes;
        syntax.append(" % : ").append(arguments.emplace_back(argument(&attributes))->type->text);
        if (!attributes.front()->fields.empty()) syntax.append(attributes.front()->text);
      }
    } else if (scanner_.peek() == '(' || scanner_.peek() == '<' || scanner_.peek() == '[') {
      syntax.append(terms_.opaqueGroup());
    }
    Allowance::require(syntax.append(" ").size());
  }
  if (!syntax.empty()) addWord("syntax", tidied(syntax));
}

std::vector<const IrType*> TextParser::functionResults() {
  if (scanner_.peek() != '(') return {terms_.type()};
  std::vector<const IrType*> types;
  std::vector<const Attr*> attributes;
  for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) {
    types.push_back(terms_.type());
    attributes.push_back(optionalDictionary());
  }
  addAttribute({"res_attrs", program_.terms.list(attributes)});
  return types;
}

const Attr* TextParser::optionalDictionary() {
  return program_.terms.dictionary(scanner_.peek() == '{' ? terms_.dictionary() : std::vector<Field>());
}

Region TextParser::region(std::span<Value* const> arguments) {
  const Scanner::Nesting nesting(scanner_);
  scanner_.expect('{');
  scopes_.enter();
  const std::size_t firstJump = jumps_.size();
  absl::flat_hash_map<std::string_view, std::uint32_t> labels;
  Region blocks;
  if (scanner_.peek() != '^' && (scanner_.peek() != '}' || !arguments.empty())) {
    blocks.push_back({.arguments = {arguments.begin(), arguments.end()}});
    for (Value* const& value : arguments) define(value->name, {&value, 1});
  }
  while (!scanner_.accept('}') && !scanner_.failure()) {
    if (scanner_.peek() == '^') {
      const std::size_t start = scanner_.offset();
      if (!labels.emplace(scanner_.name(), blocks.size()).second) scanner_.failAt(start, "this label is used twice");
      blockHeader(blocks.emplace_back());
    } else {
      Operation* parsed = operation();
      blocks.back().operations.push_back(parsed);
    }
  }
  for (const Jump& jump : std::span(jumps_).subspan(firstJump)) {
    if (!labels.contains(jump.label)) scanner_.failAt(jump.offset, "no block of this region has this label");
    program_.successors[jump.from].push_back(labels[jump.label]);
  }
  jumps_.resize(firstJump);
  scopes_.leave();
  return blocks;
}

void TextParser::blockHeader(Block& block) {
  if (scanner_.peek() == '(') {
    for (bool more = scanner_.open('(', ')'); more; more = scanner_.more(')')) {
      Value* const& value = block.arguments.emplace_back(argument());
      define(value->name, {&value, 1});
    }
  }
  scanner_.expect(':');
}

void TextParser::define(std::string_view name, std::span<Value* const> values) {
  if (scanner_.failure() || scopes_.define(name, values)) return;
  scanner_.failAt(source_.offsetOf(name), std::string(name) + " is defined twice");
}

Value* TextParser::operand() {
  if (scanner_.peek() != '%') scanner_.failExpecting("a value such as %0");
  const std::size_t start = scanner_.offset();
  const std::string_view name = scanner_.name();
  std::size_t index = 0;
  if (scanner_.peek() == '#' && absl::ascii_isdigit(scanner_.peek(1))) {
    scanner_.take(1);
    if (!absl::SimpleAtoi(toAbsl(scanner_.number()), &index)) scanner_.failAt(start, "this is not a result's number");
  }
  if (Value* value = scopes_.use(name, index)) return value;
  scanner_.failAt(start, std::string(name) + " has no result " + std::to_string(index));
  return program_.newValue();
}

Value* TextParser::argument(std::vector<const Attr*>* attributes) {
  if (scanner_.peek() != '%') scanner_.failExpecting("an argument such as %arg0");
  const std::uint32_t line = lines_.lineAt(scanner_.offset());
  Value* value = program_.newValue({.name = scanner_.name(), .line = line});
  scanner_.expect(':');
  value->type = terms_.type();
  if (attributes != nullptr) attributes->push_back(optionalDictionary());
  value->location = terms_.optionalLocation();
  return value;
}

void TextParser::addSuccessor(Operation& operation) {
  if (scanner_.peek() != '^') scanner_.failExpecting("a label such as ^bb1");
  const std::size_t offset = scanner_.offset();
  jumps_.push_back({&operation, scanner_.name(), offset});
}

void TextParser::addDictionary() {
  for (const Field& field : terms_.dictionary()) addAttribute(field);
}

void TextParser::addOperandTypes(const Operation& operation, std::span<const IrType* const> written) {
  const auto agree = [](const IrType* type, const Value* operand) {
    return type == nullptr || operand->type == nullptr || type == operand->type || type->text == operand->type->text;
  };
  if (std::ranges::mismatch(written, operation.operands, agree).in1 == written.end()) return;
  addWord("operand_types", program_.terms.tuple({written.begin(), written.end()})->text);
}

}  // namespace opdiff::mlir

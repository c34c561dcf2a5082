#include "core/read/mlir/pretty_form.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/allowance.h"
#include "core/read/graph_signs.h"
#include "core/read/mlir/implied.h"
#include "core/read/mlir/op_boundary.h"
#include "core/read/mlir/pretty_clause.h"
#include "core/read/mlir/pretty_syntax.h"
#include "core/read/mlir/text_parser.h"

namespace opdiff::mlir {
namespace {

class PrettyForm {
 public:
  PrettyForm(TextParser& parser, Operation& operation, std::size_t resultCount, std::optional<std::size_t> indent)
      : parser_(parser), operation_(operation), resultCount_(resultCount), indent_(indent) {}

  void parse() && {
    // An HLO op with results has more than its name, which saves most ops a look ahead.
    needsMore_ = name_.isHlo && resultCount_ > 0 && scanner_.peek() == '%';
    while (goesOn()) item();
    if (!awaited_.empty()) scanner_.failExpecting(std::string{'\'', awaited_.back(), '\''});
    if (const Location* location = terms_.optionalLocation()) operation_.location = location;
    if (scanner_.failure()) return;
    if (name_.isHlo && name_.mnemonic() == "reduce") unpairReduce(operation_);
    if (applied_ != nullptr) operation_.regions.push_back(appliedRegion(program_, operation_, applied_));
    if (sawArrow_) addFunctionType();
    if (isKnown_ && name_.dialect() != "tf_executor") addOperandTypes();
    addResults();
    if (inputCount_) addScanSegments(*inputCount_);
    if (!isKnown_) noteOtherTypes();
    if (syntax_.find_first_not_of("%, ") != kNowhere) parser_.addWord("syntax", tidied(syntax_));
  }

 private:
  bool goesOn() const {
    const char next = scanner_.peek();
    if (scanner_.atEnd() || (awaited_.empty() && (next == '}' || terms_.atLocation()))) return false;
    if (!awaited_.empty() || needsMore_) return true;
    if (next == ':' || next == ',' || next == '-' || next == '(' || next == '[' || next == '=') return true;
    if (next == '{') return scanner_.peek(1) != '-' || scanner_.peek(2) != '#';
    const bool isWhole = isKnown_ && sawTypes_;
    if (isWhole && next == '%') return false;
    if (next == '"' && !isKnown_ && !sawTypes_ && isOwnString()) return true;
    const std::string_view word = scanner_.peekWord();
    if (word.empty() && startsStatement(scanner_)) return false;
    if (!word.empty() && (startsClause(word) || isConnective(word))) return true;
    if (startsWithOpName(scanner_)) {
      // Soon after the name of an op that starts a line, a dotted word is a keyword.
      return !isKnown_ && !sawTypes_ && operation_.operands.empty() && indent_ && !scanner_.startsLine();
    }
    if (!scanner_.startsLine()) return !isWhole || (next != '"' && next != '^');
    return goesOnBelow(word);
  }

  // In `%0 = torch.operator "onnx.Abs"(%x) : (f32) -> f32`, the string starts no generic op.
  bool isOwnString() const {
    return (indent_ && !scanner_.startsLine()) || (resultCount_ > 0 && startsCallWithResults(scanner_));
  }

  // What starts a line is more of this op, an op without its dialect, or a log's text, which must not become part of
  // it.
  bool goesOnBelow(std::string_view word) const {
    if (isStamped(scanner_.rest().substr(0, scanner_.rest().find('\n')))) return false;
    if (word.empty()) return !sawTypes_ || !isKnown_;
    if (terms_.atType() || findClause(name_, word) != nullptr || (resultCount_ > 0 && !sawTypes_)) return true;
    Scanner ahead = scanner_;
    ahead.word();
    if (startsType(ahead)) return true;
    if (isKnown_) return word == "wraps";
    const bool takesValue = (ahead.peek() == '%' || ahead.peek() == '^') && !ahead.startsLine();
    if (takesValue) return (!sawTypes_ && !operation_.operands.empty()) || (indent_ && scanner_.indent() > indent_);
    if (scanner_.isNested() && indent_ > 0U && scanner_.indent() >= indent_) return true;
    if (absl::ascii_isdigit(ahead.peek()) && ahead.peekAfter(Scanner(ahead).number().size()) == '{') return true;
    const bool isFollowedByProse = absl::ascii_isalnum(ahead.peek()) && !startsWithOpName(ahead);
    return scanner_.isNested() ? !sawTypes_ || !isFollowedByProse : ahead.peek() == '(' || ahead.peek() == '{';
  }

  bool startsClause(std::string_view word) const { return scanner_.peekAfter(word.size()) == '='; }

  void item() {
    needsMore_ = false;
    switch (const char next = scanner_.peek()) {
      case '%': return value();
      case '^': return successor();
      case ':': return colon();
      case '(': return open(')');
      case ')':
      case ']':
      case '}': return close(next);
      case '>': return isKnown_ ? close(next) : punctuation(1);
      case ',':
      case '=': return punctuation(1);
      case '{':
        if (const Clause* clause = nextPositional(); clause == nullptr || clause->spelling != Spelling::kVerbatim) {
          return braces();
        }
        return positional();
      default:
        if (scanner_.rest().starts_with("->")) return arrow();
        return scanner_.peekWord().empty() ? positional() : word();
    }
  }

  void note(std::string_view text) { Allowance::require(syntax_.append(text).append(" ").size()); }

  void noteValue(const Attr* value) {
    if (!value->known) parser_.addAttribute({"value", value});
    note(value->text);
  }

  void punctuation(std::size_t length) {
    const std::string_view token = scanner_.take(length);
    if (!isKnown_) note(token);
    needsMore_ = true;
  }

  void open(char closing) {
    awaited_ += closing;
    if (std::ssize(awaited_) > kMostNesting) scanner_.fail(kTooDeep);
    punctuation(1);
  }

  void close(char closing) {
    if (awaited_.empty() || awaited_.back() != closing) return scanner_.fail("this bracket closes nothing");
    awaited_.pop_back();
    punctuation(1);
    needsMore_ = isInSuccessor_ = false;
  }

  // An operand, or an argument of the op's regions: `%arg = %operand` or `(%arg: type)`.
  void value() {
    if (!isKnown_) note("%");
    const std::size_t start = scanner_.offset();
    Value* argument = nullptr;
    const std::string_view name = scanner_.name();
    if (scanner_.accept('=')) {
      argument = program_.newValue({.name = name, .line = operation_.line});
      argument->location = terms_.optionalLocation();
      if (scanner_.peek() == '%') argument->type = operation_.operands.emplace_back(parser_.operand())->type;
    } else {
      const bool declares = !awaited_.empty() && !isInSuccessor_ && scanner_.peek() == ':' && !parser_.isDefined(name);
      scanner_.seek(start);
      if (!declares) return addOperand(name);
      argument = parser_.argument();
    }
    arguments_.push_back(argument);
  }

  // In the brackets of `scf.forall (%i) in (8)`, a new name is one that the region will define. A number is a result's.
  void addOperand(std::string_view name) {
    const bool mayDeclare = !isKnown_ && !awaited_.empty() && !isInSuccessor_ && operation_.regions.empty() &&
                            name.size() > 1 && !absl::ascii_isdigit(name[1]) && !parser_.isDefined(name);
    Value* operand = operation_.operands.emplace_back(parser_.operand());
    if (mayDeclare && undefined_.insert(operand).second) {
      arguments_.push_back(program_.newValue({.name = name, .line = operation_.line}));
    }
  }

  void successor() {
    parser_.addSuccessor(operation_);
    isInSuccessor_ = scanner_.peek() == '(';
  }

  void colon() {
    scanner_.take(1);
    std::vector<const IrType*> written;
    if (!takeTypes(written)) {
      if (awaited_.empty() && isKnown_) scanner_.failExpecting("a type");
      if (!isKnown_) note(":");
      needsMore_ = true;
      return;
    }
    // These are the types of no operand and no result, so nothing else tells them.
    if (!isKnown_ && operation_.operands.empty() && (resultCount_ == 0 || !awaited_.empty())) {
      for (const IrType* type : written) note(": " + type->text);
    } else if (!isKnown_) {
      writtenTypes_.insert(writtenTypes_.end(), written.begin(), written.end());
    }
    if (!awaited_.empty()) return;
    types_ = std::move(written);
    sawTypes_ = true;
  }

  void arrow() {
    scanner_.take(2);
    std::vector<const IrType*> written;
    if (!takeTypes(written)) {
      needsMore_ = true;
      return note("->");
    }
    typesBeforeArrow_ = std::exchange(types_, std::move(written));
    if (!isKnown_) writtenTypes_.insert(writtenTypes_.end(), types_.begin(), types_.end());
    sawArrow_ = sawTypes_ = true;
  }

  // An unknown op may list a type that none of its values has, such as what a pointer points to.
  void noteOtherTypes() {
    if (writtenTypes_.empty()) return;
    absl::flat_hash_set<std::string_view> told;
    const auto tell = [&](const auto& values) {
      for (const Value* value : values) {
        if (value->type != nullptr) told.insert(value->type->text);
      }
    };
    tell(operation_.operands);
    tell(operation_.results);
    for (std::size_t place = 0; place < writtenTypes_.size(); ++place) {
      const std::string& text = writtenTypes_[place]->text;
      if (!told.contains(std::string_view(text))) note("type " + std::to_string(place) + " : " + text);
    }
  }

  // These two ops write the type of a function, which is that of their result or their first operand.
  void addFunctionType() {
    if (name_.full == "func.constant") {
      types_ = {program_.terms.function(std::exchange(typesBeforeArrow_, {}), types_)};
    } else if (name_.full == "func.call_indirect") {
      const IrType* callee = program_.terms.function(typesBeforeArrow_, types_);
      typesBeforeArrow_.insert(typesBeforeArrow_.begin(), callee);
    }
  }

  // Without an arrow, they are those that stand before the results' types.
  void addOperandTypes() {
    const std::span leading = std::span(types_).first(types_.size() - std::min(types_.size(), resultCount_));
    parser_.addOperandTypes(operation_, sawArrow_ ? typesBeforeArrow_ : leading);
  }

  // As the generic form has them. A scan returns one carry for each of its inits.
  void addScanSegments(std::int64_t inputs) {
    const std::int64_t inits = std::ssize(operation_.operands) - inputs;
    parser_.addAttribute({"operandSegmentSizes", segmentSizes(program_.terms, Shape{inputs, inits})});
    parser_.addAttribute(
        {"resultSegmentSizes", segmentSizes(program_.terms, Shape{std::ssize(operation_.results) - inits, inits})});
  }

  // Runs `parse`. If an unknown op has its own syntax there, nothing is taken, and it is left to be kept as text.
  template <typename Parse>
  bool attempt(Parse parse) {
    if (isKnown_ || scanner_.failure()) {
      parse();
      return true;
    }
    const Scanner before = scanner_;
    parse();
    if (!scanner_.failure()) return true;
    scanner_ = before;
    return false;
  }

  bool takeTypes(std::vector<const IrType*>& types) {
    return (terms_.atType() || scanner_.peek() == '(') && attempt([&] { types = typeList(); });
  }

  // `a, b` or `(a, b)`. A comma that no type follows stays.
  std::vector<const IrType*> typeList() {
    if (scanner_.peek() == '(') return terms_.resultTypes();
    std::vector<const IrType*> types{terms_.type()};
    while (scanner_.peek() == ',') {
      const std::size_t comma = scanner_.offset();
      scanner_.take(1);
      if (!terms_.atType()) {
        scanner_.seek(comma);
        break;
      }
      types.push_back(terms_.type());
    }
    return types;
  }

  void braces() {
    if (startsDictionary(scanner_, isKnown_)) {
      std::vector<Field> fields;
      if (!attempt([&] { fields = terms_.dictionary(); })) return open('}');
      for (const Field& field : fields) parser_.addAttribute(field);
      return;
    }
    if (!isKnown_ && !startsRegion(scanner_)) return open('}');
    auto& operands = operation_.operands;
    const auto isArgument = [this](const Value* operand) { return undefined_.contains(operand); };
    operands.erase(std::ranges::remove_if(operands, isArgument).begin(), operands.end());
    // Each region of a while has arguments of its own under the same names.
    std::vector<Value*> arguments;
    arguments.reserve(arguments_.size());
    for (const Value* argument : arguments_) arguments.push_back(program_.newValue(*argument));
    if (name_.isHlo && name_.mnemonic() == "while" && types_.size() == arguments.size()) {
      for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i]->type = types_[i];
    }
    operation_.regions.push_back(parser_.region(arguments));
    sawTypes_ = true;
  }

  void word() {
    const std::string_view word = scanner_.peekWord();
    if (const Location* location = terms_.optionalLocation()) {
      operation_.location = location;
    } else if (const Clause* clause = findClause(name_, word)) {
      keywordClause(*clause);
    } else if (startsClause(word)) {
      keyedValue();
    } else if (word == "wraps" && name_.full == "tf_executor.island") {
      wraps();
    } else if (word == "constant" && name_.full == "tf_executor.Enter") {
      scanner_.word();
      parser_.addWord("is_constant", "true");
    } else if (isConnective(word)) {
      scanner_.word();
      if (word == "applies" && isKnown_) applied_ = program_.opName(scanner_.word());
      if (!isKnown_) note(word);
    } else if (terms_.atType()) {
      // As in `: a to b`, where the last type is the result's.
      note(types_.emplace_back(terms_.type())->text);
    } else {
      positional();
    }
  }

  void keywordClause(const Clause& clause) {
    const std::string_view keyword = scanner_.word();
    if (clause.spelling == Spelling::kKeyword) {
      parser_.addWord(clause.key, std::string(keyword));
    } else if (clause.spelling == Spelling::kSegment) {
      inputCount_ = std::ssize(operation_.operands);
    } else {
      scanner_.accept('=');
      parseClause(parser_, name_, clause);
    }
  }

  void keyedValue() {
    const std::string_view key = scanner_.word();
    scanner_.expect('=');
    if (isKnown_) {
      return parseClause(parser_, name_, {key, scanner_.peek() == '<' ? Spelling::kVerbatim : Spelling::kAttribute});
    }
    note(std::string(key) + " =");
    needsMore_ = true;
  }

  void wraps() {
    const Scanner::Nesting nesting(scanner_);
    scanner_.word();
    Operation* wrapped = parser_.unnamedOperation(0, operation_.line);
    operation_.location = wrapped->location;
    operation_.regions.push_back(wrappedRegion(program_, wrapped));
    sawTypes_ = true;
  }

  const Clause* nextPositional() const { return findPositional(name_, positionals_); }

  void positional() {
    const char next = scanner_.peek();
    const Clause* clause = nextPositional();
    if (clause != nullptr && (clause->spelling != Spelling::kVerbatim || scanner_.peekWord().empty())) {
      ++positionals_;
      parseClause(parser_, name_, *clause);
      if (clause->spelling != Spelling::kConstant) return;
      const std::string_view text = parser_.lastAttribute().text;
      types_ = {text == "true" || text == "false" ? program_.terms.named("i1") : terms_.lastAttributeType()};
      // Not every attribute has a type.
      if (types_.front() == nullptr) types_.front() = program_.terms.unknownType();
      sawTypes_ = true;
    } else if (next == '[') {
      open(']');
    } else if (next == '<') {
      angles();
    } else if (next == '@') {
      const std::string key = "symbol " + std::to_string(symbols_++);
      parser_.addAttribute({program_.terms.keep(key), terms_.untypedAttribute()});
      note("@");
    } else if (next == '!') {
      note(types_.emplace_back(terms_.type())->text);
    } else {
      leftover(next);
    }
  }

  // A group, or an unknown op's sign for "less".
  void angles() {
    std::string group;
    if (!attempt([&] { group = terms_.opaqueGroup(); })) return punctuation(1);
    noteValue(terms_.foreignAttribute(group));
  }

  void leftover(char next) {
    const std::string_view word = scanner_.peekWord();
    if (next == '"' || next == '#' || absl::ascii_isdigit(next) || word.starts_with("dense") || word == "array") {
      const Attr* value = nullptr;
      const IrType* implied = types_.empty() ? nullptr : types_.back();
      // An undefined alias is damage, but a dialect may give `dense` or `array` a syntax of its own.
      const auto parse = [&] { value = terms_.untypedAttribute(implied); };
      if (word.empty()) {
        parse();
      } else if (!attempt(parse)) {
        return note(scanner_.word());
      }
      if (value->type != nullptr) types_ = {value->type};
      noteValue(value);
    } else if (!word.empty()) {
      note(scanner_.word());
    } else if (!isKnown_ && absl::ascii_ispunct(next)) {
      note(scanner_.take(1));
    } else {
      scanner_.fail("this character does not belong in the operation");
    }
  }

  // The results' types come last, wherever a form lists operands' too. One type may stand for all.
  void addResults() {
    if (types_.empty() && name_.full == "mhlo.xla.rng_get_and_update_state") {
      types_ = {program_.terms.shaped("", program_.terms.named("ui64"), Shape{2})};
    }
    const bool isWhole = sawArrow_ && types_.size() == resultCount_;
    if (!isWhole && name_.dialect() == "tf_executor") {
      types_ = executorResultTypes(program_, operation_, types_, resultCount_);
    } else if (isKnown_ && resultCount_ > types_.size() && scanner_.atEnd()) {
      return scanner_.failExpecting("the operation's types");
    } else if (isKnown_ && resultCount_ > types_.size()) {
      return scanner_.fail("expected the types of the operation before this");
    }
    // Results that nothing names are still there.
    const std::size_t count = resultCount_ == 0 && sawArrow_ ? types_.size() : resultCount_;
    if (types_.size() < count) types_.assign(count, types_.size() == 1 ? types_[0] : nullptr);
    for (const IrType* type : std::span(types_).last(count)) {
      operation_.results.push_back(program_.newValue({.type = type}));
    }
  }

  TextParser& parser_;
  Scanner& scanner_ = parser_.scanner();
  TermParser& terms_ = parser_.terms();
  Program& program_ = parser_.program();
  Operation& operation_;
  const OpName& name_ = *operation_.name;
  const std::size_t resultCount_;
  const std::optional<std::size_t> indent_;
  const bool isKnown_ = hasKnownSyntax(name_);

  // The brackets that have yet to close.
  std::string awaited_;
  // The last token cannot end an op.
  bool needsMore_ = false;
  bool isInSuccessor_ = false;
  bool sawTypes_ = false;
  bool sawArrow_ = false;
  std::size_t positionals_ = 0;
  int symbols_ = 0;

  std::vector<const IrType*> types_;
  std::vector<const IrType*> typesBeforeArrow_;
  // Of an unknown op, and not in `syntax_`.
  std::vector<const IrType*> writtenTypes_;
  // Of a scan: its operands before the inits.
  std::optional<std::int64_t> inputCount_;
  std::vector<Value*> arguments_;
  // The operands that are among `arguments_` instead, if a region follows.
  absl::flat_hash_set<const Value*> undefined_;
  const OpName* applied_ = nullptr;
  std::string syntax_;
};

}  // namespace

void parsePrettyForm(TextParser& parser, Operation& operation, std::size_t resultCount,
                     std::optional<std::size_t> indent) {
  PrettyForm(parser, operation, resultCount, indent).parse();
}

}  // namespace opdiff::mlir

// A parser that knows HLO's grammar but not its opcodes, so that it reads the text of any XLA version:
//
//   module       [HloModule name {, key=value}] [tables] {computation}
//   computation  [ENTRY] name [(parameters) -> shape] '{' {instruction} '}' {, key=value}
//   instruction  [ROOT] name = operation {, key=value}
//   operation    [shape] opcode(operand, ...)
//   operand      [shape] name {#index} | operation
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/read/hlo/assembler.h"
#include "core/read/hlo/async_shorthand.h"
#include "core/read/hlo/brackets.h"
#include "core/read/hlo/hlo.h"
#include "core/read/hlo/implied_entry.h"
#include "core/read/hlo/metadata_parser.h"
#include "core/read/hlo/name_table.h"
#include "core/read/hlo/text_header.h"

namespace opdiff {
namespace hlo {
namespace {

// The keys that name callees, and their places as in calleeRole(). That of a list is the first one's.
constexpr auto kCalleePlaces = std::to_array<NameRow<std::size_t>>({
    {"to_apply calls body select true_computation branch_computations called_computations", 0},
    {"condition scatter false_computation", 1},
});

// These look ahead in a copy of the scanner.
bool atInstruction(Scanner scanner) { return scanner.takeDefinition(); }

bool atBody(Scanner scanner) { return scanner.take('{') && scanner.takeDefinition(); }

bool holdsSplitMarker(std::string_view comments) {
  return comments.find("// -----\n") != std::string_view::npos || comments.find("// -----\r") != std::string_view::npos;
}

// Every name is a view into the source.
class TextReader {
 public:
  explicit TextReader(const Source& source) : source_(source), scanner_(source.bytes), lines_(source) {}

  absl::StatusOr<Module> read() && {
    constexpr std::size_t kLeastUsualLineBytes = 128;
    builder_.reserve(std::min(source_.bytes.size() / kLeastUsualLineBytes, kMostNodes));
    do {
      parseModule();
    } while (!scanner_.atEnd());
    OPDIFF_RETURN_IF_ERROR(source_.checkStop());
    if (const auto& failure = scanner_.failure()) return errorFor(*failure);
    return std::move(assembler_).finish();
  }

 private:
  struct Operand {
    std::string_view name;
    const Type* type = nullptr;  // if it is written
    NodeId node = kNone;         // if it is defined by now
  };

  // The computation being read.
  struct Scope {
    GraphId graph = kNone;
    int depth = 0;
    NodeId root = kNone;
    NameTable nodes;
    std::vector<Input> inputs;
    // With their places in `inputs`.
    std::vector<std::pair<std::size_t, Operand>> undefined;
    // Those that operands such as t#1 stand for, by the tuple and the index.
    absl::flat_hash_map<std::pair<NodeId, std::int64_t>, NodeId> elements;
  };

  struct Call {
    NodeId caller = kNone;
    std::size_t place = 0;
    std::string_view name;
    GraphId callee = kNone;  // if it is written inline
  };

  absl::Status errorFor(const Scanner::Failure& failure) const {
    const std::optional<std::size_t> bracket = findUnclosedBracket(source_.bytes.substr(0, failure.reached));
    if (!bracket) return source_.errorAt(failure.offset, failure.message);
    return source_.errorAt(*bracket, absl::StrFormat("this '%c' is never closed", source_.bytes[*bracket]));
  }

  void parseModule() {
    ModuleHeader header;
    if (scanner_.takeWord("HloModule")) header = parseHeader(scanner_, shapes_);
    metadata_.startModule(parseStackFrameTables(scanner_));
    GraphId entry = kNone;
    GraphId last = kNone;
    do {
      if (entry != kNone && Scanner(scanner_).takeWord("ENTRY")) {
        scanner_.fail("this is the module's second ENTRY; put a line \"// -----\" between modules");
      }
      const bool isEntry = scanner_.takeWord("ENTRY");
      last = atInstruction(scanner_) ? parseInstructions("main", 0) : parseComputation();
      if (isEntry) entry = last;
    } while (!atModuleEnd());
    if (scanner_.failure()) return;

    const bool lacksEntry = entry == kNone && !header.name.empty() && !computations_.empty();
    const std::size_t uncalled = lacksEntry ? countUncalled() : 0;
    resolveCalls();
    if (lacksEntry &&
        isImpliedEntry({builder_.graph(last).name.view(), assembler_.signatureOf(last), uncalled == 1, hasSignatures_},
                       header)) {
      entry = last;
    } else if (lacksEntry) {
      reportMissing(lines_.lineAt(endOfBody_), "entry computation",
                    "the module has no ENTRY computation; the file may be truncated");
    }
    hasSignatures_ = false;
    header.hasEntry = entry != kNone;
    const bool hasSigils = std::exchange(hasSigils_, false);
    if (header.entryLayout && !hasSigils && !assembler_.metadata().hasOpNames()) header.form = Form::kShortText;
    assembler_.endModule(entry == kNone ? last : entry, header);
  }

  std::size_t countUncalled() const {
    TextMap<GraphId> uncalled = computations_;
    for (const Call& call : calls_) uncalled.erase(call.name);
    return uncalled.size();
  }

  bool atModuleEnd() {
    return scanner_.atEnd() || Scanner(scanner_).takeWord("HloModule") || holdsSplitMarker(scanner_.since(endOfBody_));
  }

  GraphId parseComputation() {
    const std::size_t start = scanner_.tokenOffset();
    const std::string_view name = scanner_.expectName("a computation");
    if (scanner_.peek() == '(') {
      hasSignatures_ = true;
      scanner_.group();  // the instructions repeat the signature
      if (!scanner_.takeArrow()) scanner_.failExpecting("'->'");
      shapes_.parse(scanner_);
    }
    const std::uint32_t line = lines_.lineAt(start);
    const GraphId graph = parseBody(name, 0);
    if (!computations_.insert_or_assign(name, graph).second) {
      warn(line, absl::StrFormat("two computations are named '%s'; calls go to this one", name));
    }
    while (scanner_.take(',')) {
      const std::string_view key = scanner_.key();
      assembler_.addComputationAttribute(graph, key, scanner_.value());
    }
    return graph;
  }

  GraphId parseBody(std::string_view name, int depth) {
    scanner_.expect('{');
    const GraphId graph = parseInstructions(name, depth);
    endOfBody_ = scanner_.tokenOffset();
    scanner_.expect('}');
    return graph;
  }

  GraphId parseInstructions(std::string_view name, int depth) {
    Scope scope{.graph = assembler_.beginComputation(name), .depth = depth};
    NodeId last = kNone;
    while (!scanner_.atEnd() && scanner_.peek() != '}') last = parseInstruction(scope);
    if (scanner_.failure()) return scope.graph;
    resolveOperands(scope);
    assembler_.endComputation(scope.graph, scope.root == kNone ? last : scope.root, scope.inputs);
    return scope.graph;
  }

  NodeId parseInstruction(Scope& scope) {
    if (source_.stop.stop_requested()) scanner_.fail("cancelled");
    if (scope.root != kNone && Scanner(scanner_).takeWord("ROOT"))
      scanner_.fail("this is the computation's second ROOT");
    const bool isRoot = scanner_.takeWord("ROOT");
    const std::uint32_t line = lines_.lineAt(scanner_.tokenOffset());
    hasSigils_ |= scanner_.peek() == '%';
    const std::string_view name = scanner_.key("an instruction");
    const NameTable::Key key{name};
    scope.nodes.expect(key);
    const Type* type = parseOptionalShape();
    const std::string_view opcode = scanner_.expectName("a shape or an opcode");
    const std::string_view wrapped = type != nullptr && type->isTuple ? wrappedOpcode(opcode, *type) : "";
    const NodeId node = parseOperation(scope, name, type, wrapped.empty() ? opcode : "async-start", line);
    if (!wrapped.empty()) parseWrapped(scope, node, wrapped);
    while (scanner_.take(',')) parseAttribute(scope, node);

    if (!scope.nodes.define(key, node)) {
      warn(line, absl::StrFormat("two instructions are named '%s'; later operands mean this one", name));
    }
    if (isRoot) scope.root = node;
    return node;
  }

  // Takes the attributes of a start in shorthand, most of which are those of the op that it wraps.
  void parseWrapped(Scope& scope, NodeId start, std::string_view opcode) {
    AsyncShorthand shorthand(assembler_, start, opcode);
    while (scanner_.take(',')) {
      const Scanner atKey = scanner_;
      const std::string_view key = scanner_.key();
      if (shorthand.takes(key)) {
        shorthand.addAttribute(key, scanner_.value());
        continue;
      }
      scanner_ = atKey;
      const bool isOfStart = key == "metadata" || key == "control-predecessors";
      parseAttribute(scope, isOfStart ? start : shorthand.wrapped());
      if (key == "metadata" && !scanner_.failure()) {
        scanner_ = atKey;
        parseAttribute(scope, shorthand.wrapped());
      }
    }
    calls_.push_back({.caller = start, .callee = std::move(shorthand).finish()});
  }

  const Type* parseOptionalShape() { return atShape(scanner_) ? shapes_.parse(scanner_) : nullptr; }

  // From the parenthesis on. A nested operation has no name, and gets one from its opcode.
  NodeId parseOperation(Scope& scope, std::string_view name, const Type* type, std::string_view opcode,
                        std::uint32_t line) {
    if (scanner_.peek() != '(') scanner_.failExpecting("'(' and the operands");
    const bool isLeaf = opcode == "parameter" || opcode == "constant";
    absl::InlinedVector<Operand, 3> operands;
    if (!isLeaf) {
      scanner_.take('(');
      while (scanner_.peek() != ')' && (operands.empty() || scanner_.take(','))) {
        operands.push_back(parseOperand(scope, line));
      }
      if (!scanner_.take(')')) scanner_.failExpecting("',' or ')'");
    }

    if (type == nullptr) type = shapes_.unknown();
    checkNodeCount();
    if (!operands.empty() && endsLikeShorthand(opcode)) {
      const NodeId previous = operands.front().node;
      opcode = continuingOpcode(opcode, previous == kNone ? "" : builder_.node(previous).op.view());
    }
    const std::string madeUp = name.empty() ? absl::StrFormat("%s#%d", opcode, ++nestedCount_) : std::string();
    const NodeId node = assembler_.addInstruction(scope.graph, name.empty() ? madeUp : name, opcode, type);
    builder_.node(node).origin.line = line;
    for (const Operand& operand : operands) addInput(scope, node, operand, false);
    if (isLeaf) parseLeafArgument(node, *type);
    return node;
  }

  void checkNodeCount() {
    if (builder_.nodeCount() >= kMostNodes) {
      scanner_.fail("the file has more nodes than the limit of " + withCommas(kMostNodes));
    }
  }

  void parseLeafArgument(NodeId node, const Type& type) {
    if (builder_.node(node).opClass == OpClass::kParameter) {
      scanner_.take('(');
      assembler_.addAttribute(node, "parameter_number", scanner_.expectName("the parameter's number"));
      scanner_.expect(')');
    } else if (const std::string_view group = scanner_.group(); !group.empty()) {
      assembler_.addLiteral(node, parseLiteral(group.substr(1, group.size() - 2), type, shapes_));
    }
  }

  Operand parseOperand(Scope& scope, std::uint32_t line) {
    const Type* type = parseOptionalShape();
    const std::string_view name = scanner_.expectName("an operand");
    const char next = scanner_.peek();
    if (next == '#') return parseElements(scope, {.name = name, .node = find(scope, name)}, type, line);
    if (next != '(') return {name, type, find(scope, name)};
    if (scanner_.tooDeep(++scope.depth)) return {};
    const NodeId nested = parseOperation(scope, {}, type, name, line);
    while (atNestedAttribute()) parseAttribute(scope, nested);
    --scope.depth;
    return {.node = nested};
  }

  // t#1#0 stands for a get-tuple-element of one of t. Operands that name the same element share its node.
  Operand parseElements(Scope& scope, Operand tuple, const Type* written, std::uint32_t line) {
    for (int depth = 1; scanner_.take('#') && !scanner_.tooDeep(depth); ++depth) {
      const std::string_view number = scanner_.expectName("the element's index");
      const std::int64_t index = parseInteger(number).value_or(-1);
      if (index < 0) scanner_.fail("a tuple element's index is a number from 0 on, as in t#0");
      if (scanner_.failure()) break;
      const auto [found, isNew] = scope.elements.try_emplace(std::pair(tuple.node, index));
      if (isNew || tuple.node == kNone) {
        const Type* whole = tuple.node == kNone ? shapes_.unknown() : assembler_.typeOf(tuple.node);
        const Type* type = index < std::ssize(whole->members) ? whole->members[index] : shapes_.unknown();
        if (written != nullptr && type->isUnknown() && scanner_.peek() != '#') type = written;
        const std::string_view stem = tuple.node == kNone ? tuple.name : builder_.node(tuple.node).name.view();
        checkNodeCount();
        found->second =
            assembler_.addInstruction(scope.graph, absl::StrFormat("%s#%d", stem, index), "get-tuple-element", type);
        builder_.node(found->second).origin.line = line;
        assembler_.addAttribute(found->second, "index", std::to_string(index));
        addInput(scope, found->second, tuple, false);
      }
      tuple = {.node = found->second};
    }
    return tuple;
  }

  // Takes the comma only if an attribute follows it, and not the next operand.
  bool atNestedAttribute() {
    Scanner ahead = scanner_;
    return ahead.take(',') && ahead.takeDefinition() && scanner_.take(',');
  }

  static NodeId find(const Scope& scope, std::string_view name) { return scope.nodes.find({name}); }

  static void addInput(Scope& scope, NodeId consumer, const Operand& operand, bool isControl) {
    if (operand.node == kNone) scope.undefined.emplace_back(scope.inputs.size(), operand);
    scope.inputs.push_back({consumer, operand.node, isControl});
  }

  void resolveOperands(Scope& scope) {
    for (const auto& [place, operand] : scope.undefined) {
      Input& input = scope.inputs[place];
      input.producer = find(scope, operand.name);
      if (input.producer == kNone) {
        const Node& user = builder_.node(input.consumer);
        reportMissing(
            user.origin.line, "operand",
            absl::StrFormat("'%s' uses '%s', which its computation does not define", user.name.view(), operand.name));
        input.producer =
            assembler_.addDangling(scope.graph, operand.name, operand.type ? operand.type : shapes_.unknown());
        scope.nodes.define({operand.name}, input.producer);
      }
    }
  }

  void parseAttribute(Scope& scope, NodeId node) {
    const std::string_view key = scanner_.key();
    if (key == "metadata") {
      assembler_.metadata().attach(node, metadata_.parse(scanner_));
    } else if (key == "control-predecessors") {
      parseList([&] {
        const std::string_view name = scanner_.expectName("an instruction's name");
        addInput(scope, node, {.name = name, .node = find(scope, name)}, true);
      });
    } else if (key == "literal" && atShape(scanner_)) {
      parseLiteralAttribute(node);
    } else if (const std::size_t* place = findByName<kCalleePlaces>(key)) {
      parseCallees(scope, node, key, *place);
    } else {
      assembler_.addAttribute(node, key, key == "replica_groups" ? takeGroups() : scanner_.value());
    }
  }

  // A mesh's devices follow a comma, as if they were the next attribute: mesh['x'=2], device_ids=(1,0) {'x'}
  std::string_view takeGroups() {
    const std::size_t start = scanner_.tokenOffset();
    if (const std::string_view value = scanner_.value(); !value.starts_with("mesh[") || !value.ends_with(']')) {
      return value;
    }
    if (Scanner ahead = scanner_; ahead.take(',') && ahead.takeWord("device_ids") && ahead.take('=')) {
      scanner_ = ahead;
      scanner_.group();
    }
    if (scanner_.peek() == '{') scanner_.group();
    return scanner_.since(start);
  }

  template <typename ParseItem>
  void parseList(ParseItem parseItem) {
    scanner_.expect('{');
    if (scanner_.take('}')) return;
    do {
      parseItem();
    } while (scanner_.take(','));
    scanner_.expect('}');
  }

  // A tuple's shape is written among its values.
  void parseLiteralAttribute(NodeId node) {
    const Type* type = scanner_.peek() == '(' ? nullptr : shapes_.parseBeforeLiteral(scanner_);
    const std::string_view text = scanner_.value();
    if (type == nullptr) type = typeOfTupleLiteral(text, shapes_, builder_);
    assembler_.addLiteral(node, withShape(*type, parseLiteral(text, *type, shapes_)));
  }

  void parseCallees(const Scope& scope, NodeId caller, std::string_view key, std::size_t place) {
    const auto parseCallee = [&] {
      Call call{caller, place++};
      if (scanner_.peek() != '{') {
        call.name = scanner_.expectName("a computation's name");
      } else if (!scanner_.tooDeep(scope.depth + 1)) {
        call.callee = parseBody(builder_.node(caller).name.str().append(".").append(key), scope.depth + 1);
      }
      calls_.push_back(call);
    };
    if (scanner_.peek() == '{' && !atBody(scanner_)) {
      parseList(parseCallee);
    } else {
      parseCallee();
    }
  }

  void resolveCalls() {
    std::ranges::stable_sort(calls_, {}, [](const Call& call) { return std::pair(call.caller, call.place); });
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      Call& call = calls_[i];
      // Canonical text can repeat one key, and roles must differ.
      if (i > 0 && calls_[i - 1].caller == call.caller) call.place = std::max(call.place, calls_[i - 1].place + 1);
      if (const auto found = computations_.find(call.name); found != computations_.end()) call.callee = found->second;
      if (call.callee != kNone) {
        assembler_.addCallee(call.caller, call.place, call.callee);
        continue;
      }
      const Node& caller = builder_.node(call.caller);
      reportMissing(
          caller.origin.line, "computation",
          absl::StrFormat("'%s' calls '%s', which the module does not define", caller.name.view(), call.name));
      assembler_.addAttribute(call.caller, calleeRole(caller.op.view(), call.place), call.name);
    }
    calls_.clear();
    computations_.clear();
  }

  void warn(std::uint32_t line, std::string_view what) { builder_.warn(absl::StrFormat("line %d: %s", line, what)); }

  void reportMissing(std::uint32_t line, std::string_view what, std::string_view warning) {
    assembler_.reportMissing(what, absl::StrFormat("line %d: %s", line, warning));
  }

  const Source& source_;
  Scanner scanner_;
  LineCounter lines_;
  Assembler assembler_{"hlo-text",
                       {"constant",
                        "HLO text prints a large one as {...}; dump with --xla_dump_large_constants=true or "
                        "--xla_dump_hlo_as_proto, or run the program under 'opdiff capture'"}};
  ModuleBuilder& builder_ = assembler_.builder();
  ShapeParser shapes_{builder_};
  MetadataParser metadata_{assembler_.metadata()};
  // Of the module being read.
  TextMap<GraphId> computations_;
  std::vector<Call> calls_;
  bool hasSigils_ = false;
  bool hasSignatures_ = false;
  std::size_t endOfBody_ = 0;
  std::size_t nestedCount_ = 0;
};

}  // namespace
}  // namespace hlo

bool looksLikeHloText(std::string_view bytes) {
  constexpr std::size_t kLongestSignature = std::size_t{1} << 22;
  hlo::Scanner scanner(bytes.substr(0, kLongestSignature));
  if (scanner.takeWord("HloModule") || scanner.takeWord("ENTRY")) return true;
  if (!hlo::atInstruction(scanner)) {
    if (scanner.name().empty()) return false;
    if (scanner.peek() == '(') return !scanner.group().empty() && scanner.takeArrow() && hlo::atShape(scanner);
    if (!scanner.take('{')) return false;
  }
  return scanner.takeDefinition() && hlo::atShape(scanner);
}

absl::StatusOr<Module> readHloText(const Source& source) { return hlo::TextReader(source).read(); }

}  // namespace opdiff

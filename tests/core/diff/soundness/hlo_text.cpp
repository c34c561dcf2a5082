#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "tests/core/diff/soundness/printers.h"
#include "tests/core/diff/soundness/printing.h"

namespace opdiff::test::soundness {
namespace {

class HloPrinter {
 public:
  HloPrinter(const Program& program, Random& random)
      : program_(program), random_(random), names_(program.types.size()), counter_(random.below(20)) {}

  std::string print() {
    computation(0, Op::kCall);
    return "HloModule m\n\n" + module_;
  }

 private:
  // Of the computation being printed.
  struct Body {
    const Function& function;
    std::string text;
    std::string lastAccess;
  };

  std::string typeOf(Value value) const {
    const ArrayType& type = program_.types[value];
    return absl::StrCat(type.isPredicate ? "pred["
                        : type.isIndex   ? "s32["
                                         : "f32[",
                        absl::StrJoin(type.dimensions, ","), "]");
  }
  std::string tupleTypeOf(const Values& values) const {
    return "(" + commaSeparated(spelled(values, [&](Value value) { return typeOf(value); })) + ")";
  }
  std::string namesOf(const Values& values) const {
    return commaSeparated(spelled(values, [&](Value value) { return names_[value]; }));
  }

  std::string line(Body& body, const std::string& type, const std::string& opcode, const std::string& operands,
                   const std::string& attributes = "") {
    std::string name = absl::StrCat("%", opcode, ".", ++counter_);
    absl::StrAppend(&body.text, "  ", name, " = ", type, " ", opcode, "(", operands, ")", attributes, "\n");
    return name;
  }

  std::string tuple(Body& body, const Values& values) {
    return line(body, tupleTypeOf(values), "tuple", namesOf(values));
  }

  void unpack(Body& body, const std::string& packed, const Values& values) {
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
      if (program_.isTerse && useCount(body.function, values[slot]) == 0) continue;
      names_[values[slot]] =
          line(body, typeOf(values[slot]), "get-tuple-element", packed, absl::StrCat(", index=", slot));
    }
  }

  // Prints it once, ahead of its first caller, and returns its name.
  std::string computation(std::size_t index, Op caller) {
    if (!computations_[index].empty()) return computations_[index];
    const Function& function = program_.functions[index];
    Body body{function};
    if (caller == Op::kLoop || caller == Op::kBranch) {
      unpack(body, line(body, tupleTypeOf(function.parameters), "parameter", "0"), function.parameters);
    } else {
      for (std::size_t slot = 0; slot < function.parameters.size(); ++slot) {
        const Value parameter = function.parameters[slot];
        names_[parameter] = line(body, typeOf(parameter), "parameter", std::to_string(slot));
      }
    }
    for (const Statement* statement : shuffledStatements(program_, function, random_)) instruction(body, *statement);
    const std::string root = function.results.size() == 1 ? names_[function.results[0]] : tuple(body, function.results);
    body.text.insert(body.text.find(root + " = "), "ROOT ");
    const std::string name = absl::StrCat(index == 0         ? "%main."
                                          : function.isFused ? "%fused."
                                                             : "%region.",
                                          ++counter_);
    absl::StrAppend(&module_, index == 0 ? "ENTRY " : "", name, " {\n", body.text, "}\n\n");
    return computations_[index] = name;
  }

  std::string adder() {
    std::string name = absl::StrCat("%adder.", ++counter_);
    absl::StrAppend(&module_, name,
                    " {\n  a = f32[] parameter(0)\n  b = f32[] parameter(1)\n  ROOT s = f32[] add(a, b)\n}\n\n");
    return name;
  }

  // An instruction but for its name and type.
  struct Spelling {
    std::string opcode;
    std::string operands;
    std::string attributes;
  };

  Spelling identity(Body& body, const Statement& statement) {
    if (statement.number == kTupleElement) return {"get-tuple-element", tuple(body, statement.operands), ", index=0"};
    return {statement.number == kCopy ? "copy" : "convert", namesOf(statement.operands)};
  }

  Spelling conditional(Body& body, const Statement& statement, const Words& callees) {
    const Values arguments(statement.operands.begin(), statement.operands.end() - 1);
    const std::string first = tuple(body, arguments);
    const std::string second = program_.isTerse ? first : tuple(body, arguments);
    return {"conditional", commaSeparated({names_[statement.operands.back()], first, second}),
            ", true_computation=" + callees[0] + ", false_computation=" + callees[1]};
  }

  Spelling spell(Body& body, const Statement& statement) {
    const std::string operands = namesOf(statement.operands);
    const Words callees = spelled(statement.callees, [&](std::size_t each) { return computation(each, statement.op); });
    switch (statement.op) {
      case Op::kCompare: return {"compare", operands, absl::StrCat(", direction=", kXlaDirections[statement.number])};
      case Op::kConstant: return {"constant", std::to_string(statement.number)};
      case Op::kTranspose: return {"transpose", operands, ", dimensions={1,0}"};
      case Op::kBroadcast:
        return {"broadcast", operands, ", dimensions={" + broadcastDimensions(program_, statement) + "}"};
      case Op::kSum: return {"reduce", operands, ", dimensions={0}, to_apply=" + adder()};
      case Op::kReadRow: return {"dynamic-slice", operands, ", dynamic_slice_sizes={1}"};
      case Op::kWriteRow: return {"dynamic-update-slice", operands};
      case Op::kIdentity: return identity(body, statement);
      case Op::kBarrier: return {"opt-barrier", tuple(body, statement.operands)};
      case Op::kDraw:
        return {"rng", commaSeparated({line(body, "f32[]", "constant", "0"), line(body, "f32[]", "constant", "1")}),
                ", distribution=rng_uniform"};
      case Op::kRead: return {"custom-call", "", R"(, custom_call_target="read", custom_call_has_side_effect=true)"};
      case Op::kWrite:
        return {"custom-call", operands, R"(, custom_call_target="write", custom_call_has_side_effect=true)"};
      case Op::kLoop:
        return {"while", tuple(body, statement.operands), ", condition=" + callees[0] + ", body=" + callees[1]};
      case Op::kBranch: return conditional(body, statement, callees);
      case Op::kCall: return {"call", operands, ", to_apply=" + callees[0]};
      case Op::kFusion: return {"fusion", operands, ", kind=kLoop, calls=" + callees[0]};
      default: return {kXlaOpcodes.at(static_cast<std::size_t>(statement.op)), operands};
    }
  }

  void instruction(Body& body, const Statement& statement) {
    Spelling spelling = spell(body, statement);
    const bool isOrdered = effectsOf(program_, statement).touchesVariable();
    if (isOrdered && !body.lastAccess.empty())
      spelling.attributes += ", control-predecessors={" + body.lastAccess + "}";
    const bool isTuple = statement.results.size() != 1;
    const std::string name = line(body, isTuple ? tupleTypeOf(statement.results) : typeOf(statement.results[0]),
                                  spelling.opcode, spelling.operands, spelling.attributes);
    if (isOrdered) body.lastAccess = name;
    if (isTuple) {
      unpack(body, name, statement.results);
    } else {
      names_[statement.results[0]] = name;
    }
  }

  const Program& program_;
  Random& random_;
  Words names_;
  Words computations_ = Words(program_.functions.size());
  std::size_t counter_;
  std::string module_;
};

}  // namespace

std::string hloText(const Program& program, Random& random) { return HloPrinter(program, random).print(); }

}  // namespace opdiff::test::soundness

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "tests/core/diff/soundness/printers.h"
#include "tests/core/diff/soundness/printing.h"

namespace opdiff::test::soundness {
namespace {

class MlirPrinter {
 public:
  MlirPrinter(const Program& program, Random& random)
      : program_(program), random_(random), names_(program.types.size()), counter_(random.below(20)) {}

  std::string print() {
    symbolOf(0);
    return "module @m {\n" + module_ + "}\n";
  }

 private:
  std::string typeOf(Value value) const {
    const ArrayType& type = program_.types[value];
    std::string text = "tensor<";
    for (const std::size_t dimension : type.dimensions) absl::StrAppend(&text, dimension, "x");
    return text + (type.isPredicate ? "i1>" : type.isIndex ? "i32>" : "f32>");
  }
  bool isIndex(Value value) const { return program_.types[value].isIndex; }
  std::string typesOf(const Values& values) const {
    return commaSeparated(spelled(values, [&](Value value) { return typeOf(value); }));
  }
  std::string namesOf(const Values& values) const {
    return commaSeparated(spelled(values, [&](Value value) { return names_[value]; }));
  }
  std::string newName(const char* stem = "%") { return absl::StrCat(stem, ++counter_); }

  // Prints the function once.
  std::string symbolOf(std::size_t index) {
    if (!symbols_[index].empty()) return symbols_[index];
    const Function& function = program_.functions[index];
    const std::string symbol = index == 0 ? "@main" : newName("@helper_");
    const Words parameters = spelled(function.parameters, [&](Value parameter) {
      names_[parameter] = newName("%arg");
      return names_[parameter] + ": " + typeOf(parameter);
    });
    const std::string body = block(function, "return", function.results);
    module_.insert(0, absl::StrCat("func.func ", index == 0 ? "public " : "private ", symbol, "(",
                                   commaSeparated(parameters), ") -> (", typesOf(function.results), ") ", body, "\n"));
    return symbols_[index] = symbol;
  }

  std::string block(const Function& function, const char* terminator, const Values& results) {
    std::string text = "{\n";
    for (const Statement* statement : shuffledStatements(program_, function, random_)) {
      Values defined = statement->results;
      const std::string operation = spell(text, *statement, defined);
      text += "  " + define(defined) + operation + "\n";
    }
    return absl::StrCat(text, "  ", terminator, " ", namesOf(results), " : ", typesOf(results), "\n}");
  }

  std::string define(const Values& values) {
    if (values.empty()) return "";
    const std::string name = newName();
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
      names_[values[slot]] = values.size() == 1 ? name : absl::StrCat(name, "#", slot);
    }
    return values.size() == 1 ? name + " = " : absl::StrCat(name, ":", values.size(), " = ");
  }

  std::string helperLine(std::string& text, const std::string& operation) {
    std::string name = newName();
    text += "  " + name + " = " + operation + "\n";
    return name;
  }

  // Leaves in `defined` the results of the slots that are carried, not captured.
  std::string loop(const Statement& statement, Values& defined) {
    const Function& condition = program_.functions[statement.callees[0]];
    const Function& body = program_.functions[statement.callees[1]];
    const bool captures = program_.isTerse && body.results != body.parameters;
    Words bindings;
    Values carried;
    defined.clear();
    for (std::size_t slot = 0; slot < statement.operands.size(); ++slot) {
      std::string name = names_[statement.operands[slot]];
      if (!captures || body.results[slot] != body.parameters[slot]) {
        const std::string argument = newName("%iterArg_");
        bindings.push_back(absl::StrCat(argument, " = ", name));
        carried.push_back(body.results[slot]);
        defined.push_back(statement.results[slot]);
        name = argument;
      }
      names_[condition.parameters[slot]] = names_[body.parameters[slot]] = names_[statement.results[slot]] = name;
    }
    const std::string test = block(condition, "stablehlo.return", condition.results);
    return absl::StrCat("stablehlo.while(", commaSeparated(bindings), ") : ", typesOf(defined), "\ncond ", test, " do ",
                        block(body, "stablehlo.return", carried));
  }

  std::string branch(const Statement& statement) {
    const Words sides = spelled(statement.callees, [&](std::size_t index) {
      const Function& side = program_.functions[index];
      for (std::size_t slot = 0; slot < side.parameters.size(); ++slot) {
        names_[side.parameters[slot]] = names_[statement.operands[slot]];
      }
      return block(side, "stablehlo.return", side.results);
    });
    return absl::StrCat("\"stablehlo.if\"(", names_[statement.operands.back()], ") (", commaSeparated(sides),
                        ") : (tensor<i1>) -> (", typesOf(statement.results), ")");
  }

  std::string draw(std::string& text, Value result) {
    const std::vector<std::size_t>& dimensions = program_.types[result].dimensions;
    const std::string shapeType = absl::StrCat("tensor<", dimensions.size(), "xi64>");
    const std::string shape = dimensions.empty() ? "" : "[" + absl::StrJoin(dimensions, ", ") + "]";
    const Words operands{helperLine(text, "stablehlo.constant dense<0.0> : tensor<f32>"),
                         helperLine(text, "stablehlo.constant dense<1.0> : tensor<f32>"),
                         helperLine(text, "stablehlo.constant dense<" + shape + "> : " + shapeType)};
    return absl::StrCat("stablehlo.rng ", commaSeparated(operands),
                        ", distribution = UNIFORM : (tensor<f32>, tensor<f32>, ", shapeType, ") -> ", typeOf(result));
  }

  std::string identity(std::string& text, const Statement& statement) {
    const std::string operand = namesOf(statement.operands);
    const std::string type = typesOf(statement.operands);
    if (statement.number != kTupleElement) return "stablehlo.convert " + operand + " : " + type;
    const std::string tuple = helperLine(text, "stablehlo.tuple " + operand + " : tuple<" + type + ">");
    return "stablehlo.get_tuple_element " + tuple + "[0] : (tuple<" + type + ">) -> " + type;
  }

  // May first add lines to `text`.
  std::string spell(std::string& text, const Statement& statement, Values& defined) {
    const std::string operands = namesOf(statement.operands);
    const std::string results = typesOf(statement.results);
    const std::string signature = " : (" + typesOf(statement.operands) + ") -> (" + results + ")";
    switch (statement.op) {
      case Op::kCompare:
        return absl::StrCat("stablehlo.compare ", kXlaDirections[statement.number], ", ", operands,
                            isIndex(statement.operands[0]) ? ", SIGNED" : ", FLOAT", signature);
      case Op::kSelect: return "stablehlo.select " + operands + " : " + typeOf(statement.operands[0]) + ", " + results;
      case Op::kConstant:
        return absl::StrCat("stablehlo.constant dense<", statement.number,
                            isIndex(statement.results[0]) ? "> : " : ".0> : ", results);
      case Op::kReshape: return "stablehlo.reshape " + operands + signature;
      case Op::kTranspose: return "stablehlo.transpose " + operands + ", dims = [1, 0]" + signature;
      case Op::kBroadcast:
        return absl::StrCat("stablehlo.broadcast_in_dim ", operands, ", dims = [",
                            broadcastDimensions(program_, statement), "]", signature);
      case Op::kSum:
        return absl::StrCat("stablehlo.reduce(", names_[statement.operands[0]],
                            " init: ", names_[statement.operands[1]], ") applies stablehlo.add across dimensions = [0]",
                            signature);
      case Op::kReadRow: return "stablehlo.dynamic_slice " + operands + ", sizes = [1]" + signature;
      case Op::kWriteRow: return "stablehlo.dynamic_update_slice " + operands + signature;
      case Op::kIdentity: return identity(text, statement);
      case Op::kBarrier: return "stablehlo.optimization_barrier " + operands + " : " + results;
      case Op::kDraw: return draw(text, statement.results[0]);
      case Op::kRead: return "stablehlo.custom_call @read() {has_side_effect = true}" + signature;
      case Op::kWrite: return "stablehlo.custom_call @write(" + operands + ") {has_side_effect = true}" + signature;
      case Op::kLoop: return loop(statement, defined);
      case Op::kBranch: return branch(statement);
      case Op::kCall:
      case Op::kFusion: return "func.call " + symbolOf(statement.callees[0]) + "(" + operands + ")" + signature;
      default:
        return absl::StrCat("stablehlo.", kXlaOpcodes.at(static_cast<std::size_t>(statement.op)), " ", operands, " : ",
                            results);
    }
  }

  const Program& program_;
  Random& random_;
  Words names_;
  Words symbols_ = Words(program_.functions.size());
  std::size_t counter_;
  std::string module_;
};

}  // namespace

std::string mlirText(const Program& program, Random& random) { return MlirPrinter(program, random).print(); }

}  // namespace opdiff::test::soundness

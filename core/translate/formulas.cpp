#include "core/translate/formulas.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/base/text_map.h"
#include "core/read/hlo/scanner.h"
#include "core/translate/constants.h"

namespace opdiff::translate {
namespace {

struct Formula {
  // The element types that it holds for.
  std::string_view elements;
  // Definitions, and then the result, of the operands `x` and `y`. A number after an underscore is an s32. A function
  // is an opcode; the direction of a comparison; `horner`, of a variable and a polynomial's coefficients, the highest
  // first; or `lanczos` and `lanczos_slope`, the series for the gamma function and its derivative.
  std::string_view text;
  // XLA computes narrower floats in f32.
  bool widens = false;
  std::size_t arity = 1;
};

constexpr auto kLanczosCoefficients =
    std::to_array<std::string_view>({"676.520386", "-1259.13916", "771.323425", "-176.615036", "12.5073433",
                                     "-0.138571098", "9.98436917e-06", "1.50563267e-07"});

constexpr std::string_view kRealTypes = "f16 bf16 f32 f64";

// As jaxlib 0.9 exports them.
constexpr auto kFormulas = std::to_array<NameRow<Formula>>({
    {"square", {"f16 bf16 f32 f64 s8 s16 s32 s64 u8 u16 u32 u64", "multiply(x, x)"}},
    {"atan", {kRealTypes, "atan2(x, 1)"}},
    {"asin", {kRealTypes, "h = atan2(x, add(sqrt(multiply(subtract(1, x), add(x, 1))), 1)) add(h, h)"}},
    {"acos", {kRealTypes, "atan2(sqrt(multiply(subtract(1, x), add(x, 1))), x)"}},
    {"atanh",
     {kRealTypes, "select(GT(abs(x), 1), nan, multiply(subtract(log-plus-one(x), log-plus-one(negate(x))), 0.5))"}},
    {"sinh",
     {"f32 f64",
      "e = exponential-minus-one(x) h = -0.6931471805599453 "
      "select(LT(abs(x), 1), multiply(add(e, divide(e, add(e, 1))), 0.5), "
      "subtract(exponential(add(x, h)), exponential(subtract(h, x))))",
      true}},
    {"cosh", {"f32 f64", "h = -0.6931471805599453 add(exponential(add(x, h)), exponential(subtract(h, x)))", true}},
    {"asinh",
     {"f32",
      "a = abs(x) s = multiply(a, a) multiply(sign(x), select(GE(a, 1.8446743e19), add(log(a), 0.693147182), "
      "log-plus-one(add(a, divide(s, add(sqrt(add(s, 1)), 1))))))"}},
    {"acosh",
     {"f32",
      "r = sqrt(subtract(x, 1)) select(GE(x, 1.70141173e38), add(log(x), 0.693147182), "
      "log-plus-one(multiply(r, add(sqrt(add(x, 1)), r))))"}},
    {"erf-inv",
     {"f32",
      "w = negate(log-plus-one(multiply(x, negate(x)))) s = LT(w, 5) "
      "select(EQ(abs(x), 1), multiply(x, inf), multiply(horner(select(s, subtract(w, 2.5), subtract(sqrt(w), 3)), "
      "select(s, 2.81022636e-08, -0.000200214257), select(s, 3.43273939e-07, 0.000100950558), "
      "select(s, -3.5233877e-06, 0.00134934322), select(s, -4.39150654e-06, -0.00367342844), "
      "select(s, 0.00021858087, 0.00573950773), select(s, -0.00125372503, -0.0076224613), "
      "select(s, -0.00417768164, 0.00943887047), select(s, 0.246640727, 1.00167406), "
      "select(s, 1.50140941, 2.83297682)), x))",
      true}},
    {"lgamma",
     {"f32",
      "m = LT(x, 0.5) z = select(m, negate(x), subtract(x, 1)) a = abs(x) f = subtract(a, floor(a)) "
      "d = log(sine(multiply(select(LT(0.5, f), subtract(1, f), f), 3.14159274))) "
      "t = add(log-plus-one(divide(z, 7.5)), 2.01490307) "
      "g = add(add(multiply(subtract(add(z, 0.5), divide(add(z, 7.5), t)), t), 0.918938518), log(lanczos(z))) "
      "select(EQ(abs(x), inf), inf, select(m, select(is-finite(d), subtract(subtract(1.14472985, d), g), negate(d)), "
      "g))",
      true}},
    {"digamma",
     {"f32",
      "m = LT(x, 0.5) z = select(m, negate(x), subtract(x, 1)) "
      "g = subtract(add(add(log-plus-one(divide(z, 7.5)), 2.01490307), divide(lanczos_slope(z), lanczos(z))), "
      "divide(7, add(z, 7.5))) p = multiply(add(x, abs(floor(add(x, 0.5)))), 3.14159274) "
      "select(and(LE(x, 0), EQ(x, floor(x))), nan, "
      "select(m, subtract(g, divide(multiply(cosine(p), 3.14159274), sine(p))), g))",
      true}},
    {"next-after",
     {"f32",
      "a = bitcast-convert(x) b = bitcast-convert(y) m = and(a, _2147483647) n = and(b, _2147483647) "
      "s = and(b, _-2147483648) t = add(a, select(or(GT(m, n), NE(and(a, _-2147483648), s)), _-1, _1)) "
      "bitcast-convert(select(or(NE(x, x), NE(y, y)), bitcast-convert(nan), "
      "select(EQ(x, y), b, select(EQ(m, _0), select(EQ(n, _0), b, or(s, _1)), t))))",
      false, 2}},
    {"erfc",
     {"f32",
      "s = multiply(x, x) n = negate(s) a = abs(x) r = divide(1, s) "
      "t = select(LT(n, -88.7228394), 0, multiply(multiply(exponential(n), divide(1, a)), select(LT(a, 2), "
      "horner(r, 0.0232682, -0.138703942, 0.368742466, -0.582473278, 0.621000469, -0.494451523, 0.340488, "
      "-0.274112701, 0.563825965), "
      "horner(r, -10.477664, 12.9772, -7.49551868, 2.92101908, -1.01526523, 0.42184633, -0.282076746, 0.564189494)))) "
      "select(LT(abs(x), 1), subtract(1, multiply(x, horner(multiply(x, x), 7.85386146e-05, -0.000801019371, "
      "0.00518832775, -0.0268538129, 0.112835854, -0.37612626, 1.12837911))), select(LT(x, 0), subtract(2, t), t))",
      true}},
});

class FormulaWriter {
 public:
  FormulaWriter(const OpTranslation& op, std::string_view text, const std::vector<Value>& operands)
      : op_(op),
        scanner_(text),
        type_(op.draft()[operands[0]].type),
        values_{{"x", operands.front()}, {"y", operands.back()}} {}

  // The last instruction, which is not added yet.
  Instruction write() && {
    while (hlo::Scanner(scanner_).takeDefinition()) {
      const std::string_view name = scanner_.key();
      values_[name] = expression();
    }
    return call(scanner_.name());
  }

 private:
  Value expression() {
    const std::string_view name = scanner_.name();
    if (scanner_.peek() == '(') return op_.addHelper(call(name));
    const auto found = values_.find(name);
    if (found != values_.end()) return found->second;
    return name.starts_with('_') ? op_.addHelper(*splatOf(arrayOf("s32"), name.substr(1))) : number(name);
  }

  const Type* arrayOf(std::string_view element) const { return op_.draft().arrayType(element, *dimensionsOf(*type_)); }
  Value number(std::string_view text) const { return op_.addHelper(*splatOf(type_, text)); }
  Value apply(const char* opcode, Value one, Value other) const { return op_.addHelper({opcode, type_, {one, other}}); }

  Instruction horner(const std::vector<Value>& operands) const {
    Instruction sum;
    for (std::size_t i = 2; i < operands.size(); ++i) {
      const Value higher = i == 2 ? operands[1] : op_.addHelper(sum);
      sum = {"add", type_, {apply("multiply", higher, operands[0]), operands[i]}};
    }
    return sum;
  }

  Instruction lanczos(Value z, bool isSlope) {
    Instruction sum;
    for (std::size_t i = 0; i < kLanczosCoefficients.size(); ++i) {
      Value& shifted = shifts_[i];
      if (shifted == kNone) shifted = apply("add", z, number(std::to_string(i + 1)));
      const Value term =
          apply("divide", number(kLanczosCoefficients[i]), isSlope ? apply("multiply", shifted, shifted) : shifted);
      sum = {isSlope ? "subtract" : "add", type_, {i == 0 ? number(isSlope ? "0" : "1") : op_.addHelper(sum), term}};
    }
    return sum;
  }

  Instruction call(std::string_view name) {
    std::vector<Value> operands;
    while (scanner_.take('(') || scanner_.take(',')) operands.push_back(expression());
    scanner_.expect(')');
    if (absl::ascii_isupper(name.front()))
      return {"compare", arrayOf("pred"), operands, {{"direction", std::string(name)}}};
    if (name == "horner") return horner(operands);
    if (name.starts_with("lanczos")) return lanczos(operands[0], name != "lanczos");
    const Type* type = op_.draft()[operands.back()].type;
    if (name == "bitcast-convert") type = type->element == "s32" ? type_ : arrayOf("s32");
    return {std::string(name), name == "is-finite" ? arrayOf("pred") : type, operands};
  }

  const OpTranslation& op_;
  hlo::Scanner scanner_;
  const Type* type_;
  std::map<std::string_view, Value> values_;
  // z + 1, z + 2 and so on, which the series and its slope share.
  std::vector<Value> shifts_ = std::vector(kLanczosCoefficients.size(), kNone);
};

}  // namespace

std::optional<Value> addFormula(OpTranslation& op) {
  if (op.context.target.uses(op.made.op)) return op.add();
  const Formula* formula = findByName<kFormulas>(op.made.op);
  const Type* type = op.made.type;
  const auto isAlike = [&](Value operand) { return op.draft()[operand].type->shape == type->shape; };
  if (formula == nullptr || op.made.operands.size() != formula->arity ||
      !std::ranges::all_of(op.made.operands, isAlike))
    return std::nullopt;
  const std::string element = type->element.str();
  const bool widens = formula->widens && (element == "f16" || element == "bf16");
  const bool holds = (" " + std::string(formula->elements) + " ").find(" " + element + " ") != std::string::npos;
  if ((!holds && !widens) || !splatOf(type, "1")) return std::nullopt;

  Value& operand = op.made.operands[0];
  if (widens) operand = op.addHelper({"convert", op.draft().arrayType("f32", *dimensionsOf(*type)), {operand}});
  op.made = FormulaWriter(op, formula->text, op.made.operands).write();
  if (widens) op.made = {"convert", type, {op.addHelper(op.made)}};
  return op.add();
}

}  // namespace opdiff::translate

#include "core/translate/constants.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "core/base/text_map.h"
#include "core/graph/tensor.h"
#include "core/read/constant.h"

namespace opdiff::translate {
namespace {

using Kind = ElementType::Kind;
// Wide enough for every signed and unsigned element.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

constexpr std::int64_t kMostRead = 65536;

const ElementType* elementTypeOf(const Type& type) { return findElementType(type.element.view()); }

std::int64_t countOf(const Type& type) { return elementCount(dimensionsOf(type).value_or(Numbers{-1})).value_or(-1); }

// The elements of one constant.
class Elements {
 public:
  explicit Elements(const Instruction& constant)
      : type(elementTypeOf(*constant.type)), dimensions(*dimensionsOf(*constant.type)), bytes_(*constant.elements) {}

  bool isSplat() const { return bytes_.size() == type->size(); }
  std::string_view at(std::int64_t index) const {
    return bytes_.substr(isSplat() ? 0 : index * type->size(), type->size());
  }
  // Nothing if the index lies outside.
  std::optional<std::string_view> at(const Numbers& index) const {
    if (index.size() != dimensions.size()) return std::nullopt;
    std::int64_t offset = 0;
    for (std::size_t i = 0; i < index.size(); ++i) {
      if (index[i] < 0 || index[i] >= dimensions[i]) return std::nullopt;
      offset = offset * dimensions[i] + index[i];
    }
    return at(offset);
  }
  double real(std::int64_t index) const { return elementValue(*type, at(index))[0]; }
  Wide integer(std::int64_t index) const {
    Wide value = 0;
    const std::string_view bytes = at(index);
    for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
    const Wide range = Wide{1} << type->bits;
    value &= range - 1;
    return type->kind == Kind::kSigned && value >= range / 2 ? value - range : value;
  }

  const ElementType* type;
  Numbers dimensions;

 private:
  std::string_view bytes_;
};

using Operands = std::vector<Elements>;

bool appendInteger(const ElementType& type, Wide value, std::string& bytes) {
  // A truth value takes a byte, but has one bit.
  value &= (Wide{1} << (type.kind == Kind::kPred ? 1 : type.bits)) - 1;
  for (std::size_t i = 0; i < type.size(); ++i) bytes += static_cast<char>(value >> (8 * i));
  return true;
}

bool appendReal(const ElementType& type, double value, std::string& bytes) {
  return appendNumber(type, std::isnan(value) ? "nan" : absl::StrFormat("%.17g", value), bytes);
}

// A unary op gets its operand twice. One that gives nothing is not folded.
struct Arithmetic {
  std::size_t arity = 0;
  double (*real)(double, double) = nullptr;
  std::optional<Wide> (*integer)(Wide, Wide) = nullptr;
};

using MaybeWide = std::optional<Wide>;

constexpr auto kArithmetic = std::to_array<NameRow<Arithmetic>>({
    {"add", {2, [](double a, double b) { return a + b; }, [](Wide a, Wide b) -> MaybeWide { return a + b; }}},
    {"subtract", {2, [](double a, double b) { return a - b; }, [](Wide a, Wide b) -> MaybeWide { return a - b; }}},
    {"multiply",
     {2, [](double a, double b) { return a * b; },
      [](Wide a, Wide b) -> MaybeWide { return static_cast<Wide>(static_cast<UnsignedWide>(a) * b); }}},
    {"divide",
     {2, [](double a, double b) { return a / b; }, [](Wide a, Wide b) { return b == 0 ? MaybeWide() : a / b; }}},
    {"remainder",
     {2, [](double a, double b) { return std::fmod(a, b); },
      [](Wide a, Wide b) { return b == 0 ? MaybeWide() : a % b; }}},
    {"maximum",
     {2, [](double a, double b) { return a < b || (a == b && std::signbit(a)) ? b : a; },
      [](Wide a, Wide b) -> MaybeWide { return std::max(a, b); }}},
    {"minimum",
     {2, [](double a, double b) { return a > b || (a == b && std::signbit(b)) ? b : a; },
      [](Wide a, Wide b) -> MaybeWide { return std::min(a, b); }}},
    {"and", {2, nullptr, [](Wide a, Wide b) -> MaybeWide { return a & b; }}},
    {"or", {2, nullptr, [](Wide a, Wide b) -> MaybeWide { return a | b; }}},
    {"not", {1, nullptr, [](Wide a, Wide) -> MaybeWide { return ~a; }}},
    {"negate", {1, [](double a, double) { return -a; }, [](Wide a, Wide) -> MaybeWide { return -a; }}},
    {"abs",
     {1, [](double a, double) { return std::abs(a); }, [](Wide a, Wide) -> MaybeWide { return a < 0 ? -a : a; }}},
    {"sign",
     {1, [](double a, double) { return a == 0 ? a : std::copysign(1.0, a); },
      [](Wide a, Wide) -> MaybeWide { return std::clamp<Wide>(a, -1, 1); }}},
    {"round-nearest-afz", {1, [](double a, double) { return std::round(a); }}},
    {"round-nearest-even", {1, [](double a, double) { return std::nearbyint(a); }}},
    {"sqrt", {1, [](double a, double) { return std::sqrt(a); }}},
    {"rsqrt", {1, [](double a, double) { return a > 0 ? 1 / std::sqrt(a) : NAN; }}},
    {"exponential", {1, [](double a, double) { return std::exp(a); }}},
    {"log", {1, [](double a, double) { return a > 0 ? std::log(a) : NAN; }}},
    {"logistic", {1, [](double a, double) { return 1 / (1 + std::exp(-a)); }}},
    {"erf", {1, [](double a, double) { return std::erf(a); }}},
    {"sine", {1, [](double a, double) { return std::sin(a); }}},
    {"cosine", {1, [](double a, double) { return std::cos(a); }}},
    {"tan", {1, [](double a, double) { return std::tan(a); }}},
    {"tanh", {1, [](double a, double) { return std::tanh(a); }}},
});

// Each appends element `i` of an op's result, or returns false.
using ElementRule = bool (*)(const Instruction&, const ElementType&, const Operands&, std::int64_t, std::string&);

bool calculate(const Instruction& op, const ElementType& type, const Operands& in, std::int64_t i, std::string& out) {
  const Arithmetic& rule = *findByName<kArithmetic>(op.op);
  if (in.size() != rule.arity || in.front().type != &type || in.back().type != &type || !op.attributes.empty())
    return false;
  if (type.kind == Kind::kFloat) {
    const double a = in.front().real(i);
    const double b = in.back().real(i);
    if (rule.real == nullptr) return false;
    const double result = std::isunordered(a, b) ? NAN : rule.real(a, b);
    // A function is not folded outside its domain.
    return (rule.arity == 2 || !std::isnan(result)) && appendReal(type, result, out);
  }
  // A sum of truth values is their "or".
  if (rule.integer == nullptr || (type.kind == Kind::kPred && op.op == "add")) return false;
  const MaybeWide result = rule.integer(in.front().integer(i), in.back().integer(i));
  return result && appendInteger(type, *result, out);
}

bool convert(const Instruction&, const ElementType& type, const Operands& in, std::int64_t i, std::string& out) {
  if (in.size() != 1) return false;
  const double real = in[0].real(i);
  const bool isFromFloat = in[0].type->kind == Kind::kFloat;
  if (type.kind == Kind::kPred) return appendInteger(type, real != 0 ? 1 : 0, out);
  if (type.kind == Kind::kFloat) {
    if (std::isnan(real)) return elementText(*in[0].type, in[0].at(i)) == "nan" && appendNumber(type, "nan", out);
    return (isFromFloat || static_cast<Wide>(real) == in[0].integer(i)) && appendReal(type, real, out);
  }
  if (!isFromFloat) return appendInteger(type, in[0].integer(i), out);
  const double limit = std::ldexp(1, type.bits - (type.kind == Kind::kSigned ? 1 : 0));
  const bool fits = real < limit && real >= (type.kind == Kind::kSigned ? -limit : 0);
  return fits && appendInteger(type, static_cast<Wide>(real), out);
}

bool compare(const Instruction& op, const ElementType& type, const Operands& in, std::int64_t i, std::string& out) {
  if (in.size() != 2 || in[0].type != in[1].type || !op.attribute("type").empty()) return false;
  const std::partial_ordering order =
      in[0].type->kind == Kind::kFloat ? in[0].real(i) <=> in[1].real(i) : in[0].integer(i) <=> in[1].integer(i);
  const std::string_view holding = order < 0 ? "LT LE NE" : order > 0 ? "GT GE NE" : order == 0 ? "EQ LE GE" : "NE";
  return appendInteger(type, holding.find(op.attribute("direction")) != std::string_view::npos ? 1 : 0, out);
}

bool select(const Instruction&, const ElementType& type, const Operands& in, std::int64_t i, std::string& out) {
  if (in.size() != 3 || in[1].type != &type || in[2].type != &type) return false;
  out += in[in[0].real(i) != 0 ? 1 : 2].at(i);
  return true;
}

bool clamp(const Instruction&, const ElementType& type, const Operands& in, std::int64_t i, std::string& out) {
  const auto isUnfit = [&](const Elements& each) { return each.type != &type || std::isnan(each.real(i)); };
  if (in.size() != 3 || std::ranges::any_of(in, isUnfit)) return false;
  const auto isLess = [&](std::size_t a, std::size_t b) {
    return type.kind == Kind::kFloat ? in[a].real(i) < in[b].real(i) : in[a].integer(i) < in[b].integer(i);
  };
  const std::size_t raised = isLess(1, 0) ? 0 : 1;
  out += in[isLess(2, raised) ? 2 : raised].at(i);
  return true;
}

constexpr auto kElementRules = std::to_array<NameRow<ElementRule>>(
    {{"convert", convert}, {"compare", compare}, {"select", select}, {"clamp", clamp}});

std::optional<std::string> elementwise(Draft& draft, const Instruction& op, ElementRule rule, const Operands& in) {
  const ElementType& type = *elementTypeOf(*op.type);
  const Numbers dimensions = *dimensionsOf(*op.type);
  const auto isUnfit = [&](const Elements& each) {
    return each.type->kind == Kind::kComplex || (each.dimensions != dimensions && !each.dimensions.empty());
  };
  const std::int64_t count = std::ranges::all_of(in, &Elements::isSplat) ? 1 : countOf(*op.type);
  if (type.kind == Kind::kComplex || std::ranges::any_of(in, isUnfit) || !draft.mayCompute(count)) return std::nullopt;
  std::string bytes;
  for (std::int64_t i = 0; i < count; ++i) {
    if (!rule(op, type, in, i, bytes)) return std::nullopt;
  }
  return bytes;
}

// Each gives the element that an op moves to this index of its result. `numbers` are those of its one attribute.
using MoveRule = std::optional<std::string_view> (*)(const Operands&, const Numbers& numbers, Numbers index);

std::optional<std::string_view> sliced(const Operands& in, const Numbers& numbers, Numbers index) {
  if (numbers.size() != 3 * index.size()) return std::nullopt;
  for (std::size_t i = 0; i < index.size(); ++i) {
    index[i] = static_cast<std::int64_t>(numbers[3 * i] + Wide{index[i]} * numbers[3 * i + 2]);
  }
  return in[0].at(index);
}

std::optional<std::string_view> transposed(const Operands& in, const Numbers& numbers, Numbers index) {
  Numbers from(index.size(), -1);
  for (std::size_t i = 0; i < std::min(index.size(), numbers.size()); ++i) {
    if (numbers[i] >= 0 && numbers[i] < std::ssize(from)) from[numbers[i]] = index[i];
  }
  return in[0].at(from);
}

std::optional<std::string_view> concatenated(const Operands& in, const Numbers& numbers, Numbers index) {
  const auto axis = static_cast<std::size_t>(numbers.size() == 1 ? numbers[0] : -1);
  for (const Elements& part : in) {
    if (axis >= index.size() || axis >= part.dimensions.size()) break;
    if (index[axis] < part.dimensions[axis]) return part.at(index);
    index[axis] -= part.dimensions[axis];
  }
  return std::nullopt;
}

constexpr auto kMoveRules =
    std::to_array<NameRow<MoveRule>>({{"slice", sliced}, {"transpose", transposed}, {"concatenate", concatenated}});

std::optional<std::string> moved(Draft& draft, const Instruction& op, MoveRule rule, const Operands& in) {
  const Numbers dimensions = *dimensionsOf(*op.type);
  const std::int64_t count = countOf(*op.type);
  if (op.attributes.size() != 1 || !draft.mayCompute(count)) return std::nullopt;
  const Numbers numbers = numbersIn(op.attributes.front().second);
  std::string bytes;
  Numbers index(dimensions.size());
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<std::string_view> element = rule(in, numbers, index);
    if (!element) return std::nullopt;
    bytes += *element;
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < dimensions[axis]) break;
      index[axis] = 0;
    }
  }
  return bytes;
}

std::optional<std::string> elementsOfResult(Draft& draft, const Instruction& op, const Operands& in) {
  if (findByName<kArithmetic>(op.op) != nullptr) return elementwise(draft, op, calculate, in);
  if (const ElementRule* rule = findByName<kElementRules>(op.op)) return elementwise(draft, op, *rule, in);
  if (std::ranges::any_of(in, [&](const Elements& each) { return each.type != elementTypeOf(*op.type); }))
    return std::nullopt;
  const bool onlyMoves = op.op == "broadcast" || op.op == "transpose" || op.op == "slice" || op.op == "reshape";
  const Instruction& first = draft[op.operands.front()];
  if (onlyMoves && in.size() == 1 && in[0].isSplat()) return *first.elements;
  if (op.op == "reshape" && countOf(*op.type) == countOf(*first.type)) return *first.elements;
  const MoveRule* rule = findByName<kMoveRules>(op.op);
  return rule == nullptr ? std::nullopt : moved(draft, op, *rule, in);
}

std::optional<std::string> writtenElements(const Module& module, const Type& type, const Attribute& value) {
  const ElementType* element = elementTypeOf(type);
  const std::int64_t count = countOf(type);
  if (!value.isKnown() || element == nullptr || count <= 0) return std::nullopt;
  std::string_view text = value.value.view();
  const bool isAlike = text.starts_with("all ");
  std::string bytes;
  if (value.tensor != kNone && !isAlike) {
    const Tensor& tensor = *module.tensor(value.tensor);
    const bool fits = count <= kMostRead && tensor.count == count && tensor.element == element;
    return fits && tensor.open()(count, bytes).ok() ? std::optional(bytes) : std::nullopt;
  }
  if (isAlike) text.remove_prefix(4);
  const absl::ByAnyChar between("{}, ");
  for (absl::string_view number : absl::StrSplit(toAbsl(text), between, absl::SkipEmpty())) {
    // A complex number stands in brackets.
    if (number.front() == '(') number.remove_prefix(1);
    if (!number.empty() && number.back() == ')' && number.find('(') == absl::string_view::npos) number.remove_suffix(1);
    if (!appendNumber(*element, toStd(number), bytes)) return std::nullopt;
  }
  return bytes.size() == element->size() * (isAlike ? 1 : count) ? std::optional(bytes) : std::nullopt;
}

}  // namespace

Instruction constantOf(const Type* type, std::string elements) {
  const std::size_t size = elementTypeOf(*type)->size();
  if (withoutRepeatedTail(elements, size).size() == size) elements.resize(size);
  return {.op = "constant", .type = type, .elements = std::make_shared<const std::string>(std::move(elements))};
}

std::optional<Instruction> splatOf(const Type* type, std::string_view number) {
  const ElementType* element = elementTypeOf(*type);
  std::string bytes;
  if (element == nullptr || countOf(*type) <= 0 || !appendNumber(*element, number, bytes)) return std::nullopt;
  // A complex number's imaginary part is 0.
  bytes.resize(element->size());
  return constantOf(type, std::move(bytes));
}

Instruction writtenConstant(const Module& module, const Type* type, const Attribute& value) {
  std::optional<std::string> elements = writtenElements(module, *type, value);
  return elements ? constantOf(type, *std::move(elements))
                  : Instruction{.op = "constant", .type = type, .literal = value};
}

bool isSplat(const Instruction& instruction) { return instruction.elements && Elements(instruction).isSplat(); }

bool isSplatOf(const Instruction& instruction, double number) {
  if (!isSplat(instruction)) return false;
  const Elements elements(instruction);
  return elements.type->kind != Kind::kComplex && elements.real(0) == number;
}

std::optional<Numbers> integersOf(const Instruction& instruction) {
  if (!instruction.elements || countOf(*instruction.type) > kMostRead) return std::nullopt;
  const Elements elements(instruction);
  if (elements.type->kind == Kind::kFloat || elements.type->kind == Kind::kComplex) return std::nullopt;
  Numbers numbers(countOf(*instruction.type));
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    numbers[i] = static_cast<std::int64_t>(std::min<Wide>(elements.integer(i), INT64_MAX));
  }
  return numbers;
}

std::optional<Instruction> evaluated(Draft& draft, const Instruction& instruction) {
  const auto isConstant = [&](Value operand) { return draft[operand].elements != nullptr; };
  if (instruction.operands.empty() || !std::ranges::all_of(instruction.operands, isConstant)) return std::nullopt;
  if (elementTypeOf(*instruction.type) == nullptr || countOf(*instruction.type) <= 0) return std::nullopt;
  Operands operands;
  operands.reserve(instruction.operands.size());
  for (const Value operand : instruction.operands) operands.emplace_back(draft[operand]);
  std::optional<std::string> elements = elementsOfResult(draft, instruction, operands);
  if (!elements) return std::nullopt;
  Instruction constant = constantOf(instruction.type, *std::move(elements));
  const Instruction& first = draft[instruction.operands.front()];
  if (*constant.elements == *first.elements)
    constant.repeated = first.repeated == kNone ? first.written : first.repeated;
  return constant;
}

}  // namespace opdiff::translate

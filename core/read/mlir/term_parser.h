// Parses types, attributes and locations from text. Nothing returns null: after a failure the result is unknown, and
// the failure is in the scanner.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/hash.h"
#include "core/read/mlir/numbered_map.h"
#include "core/read/mlir/program.h"
#include "core/read/mlir/scanner.h"

namespace opdiff::mlir {

// Any but a function type.
bool startsType(const Scanner& scanner);

class TermParser {
 public:
  TermParser(Scanner& scanner, Program& program) : scanner_(scanner), program_(program), terms_(program.terms) {}

  bool atType() const { return startsType(scanner_); }
  bool atLocation() const {
    return scanner_.peek() == 'l' && scanner_.peekWord() == "loc" && scanner_.peekAfter(3) == '(';
  }
  const IrType* type();
  // One type, or several in parentheses.
  std::vector<const IrType*> resultTypes();

  const Attr* attribute();
  // In a pretty form, where a colon after a number or a string starts the op's types.
  // `implied` is the type of elements that are written without one, as a global's are.
  const Attr* untypedAttribute(const IrType* implied = nullptr);
  std::vector<Field> dictionary();
  // `<key = value, ...>`
  const Attr* structure(std::string_view name);
  // `[b, 0, f]x[0, i, o]->[b, 0, f]`
  const Attr* convolutionDimensions();
  // A bracketed group in a dialect's own syntax, as text.
  std::string opaqueGroup();
  // `text` is in a dialect's own syntax. Unknown if it refers to a resource whose data is not there.
  const Attr* foreignAttribute(std::string_view text);
  // After an "@".
  std::string symbolName();
  // The type of the last attribute that was written with one.
  const IrType* lastAttributeType() const { return lastAttributeType_; }

  // `loc(...)`, or null if something else follows.
  const Location* optionalLocation();

  // `#name = attribute` or `!name = type`
  void aliasDefinition();
  // Forgets the aliases. Warns and returns false if a location was never defined.
  bool endSection();
  // A module that follows has resources of its own, perhaps under the same names.
  void forgetResources();

 private:
  const IrType* uncachedType();
  const IrType* shapedType(std::string_view container);
  const IrType* dialectType();
  std::vector<const IrType*> typeList(char opening, char closing);

  const Attr* anyAttribute(bool mayHaveType);
  const Attr* listAttribute();
  const Attr* numberAttribute(bool mayHaveType);
  const Attr* keywordAttribute();
  const Attr* denseAttribute();
  const Attr* resourceAttribute();
  const Attr* arrayAttribute();
  const Attr* dialectAttribute();
  const Attr* hloAttribute(std::string_view name);
  const IrType* trailingType();
  const Attr* structureMember(std::string_view key);
  const Attr* functionReference();
  // Nothing if it is missing or damaged.
  std::optional<std::string> resourceBytes(std::string_view name);
  void findResources();

  const Location* location();
  const Location* fusedLocation();
  std::string_view stringView();

  struct LocationAlias {
    Location* link = nullptr;
    bool isDefined = false;
  };

  Scanner& scanner_;
  Program& program_;
  Terms& terms_;
  const IrType* lastAttributeType_ = nullptr;
  const IrType* impliedType_ = nullptr;
  // By their spelling. Most of a file is the same few types and lists of dimensions.
  TextMap<const IrType*> types_;
  TextMap<const Attr*> lists_;
  TextMap<const IrType*> typeAliases_;
  TextMap<const Attr*> attributeAliases_;
  NumberedMap<LocationAlias> locationAliases_{"#loc"};
  // Printers number distinct attributes as they please, so these count from the first one met.
  TextMap<std::size_t> distinctNumbers_;
  std::int64_t undefinedLocations_ = 0;
  // Hexadecimal digits by name, from the next block of the section.
  std::optional<TextMap<std::string_view>> resources_;
  std::map<std::string, std::optional<Hash>> resourceHashes_;
};

}  // namespace opdiff::mlir

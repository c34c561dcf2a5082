// Decodes a bytecode file's attributes, types and locations, each once and only when asked for.
//
// The container gives every entry's size, so one that cannot be decoded is skipped with a warning and is unknown.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/read/mlir/bytecode/codes.h"
#include "core/read/mlir/bytecode/container.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

class TermDecoder {
 public:
  TermDecoder(const Container& container, Program& program);

  // Never null. An index out of range, or nesting past the limit, is a failure of `reader`.
  const Attr* attributeAt(ByteReader& reader, std::uint64_t index);
  const Attr* attribute(ByteReader& reader) { return attributeAt(reader, reader.varint()); }
  const IrType* typeAt(ByteReader& reader, std::uint64_t index);
  const IrType* type(ByteReader& reader) { return typeAt(reader, reader.varint()); }
  const Location* location(ByteReader& reader) { return locationAt(reader, reader.varint(), 0); }

  // A count and that many items.
  std::vector<const Attr*> attributes(ByteReader& reader);
  std::vector<const IrType*> types(ByteReader& reader);
  static Shape integers(ByteReader& reader);
  std::string_view string(ByteReader& reader) const { return reader.at(container_.strings, reader.varint()); }

  // Says so once for each `what`.
  void warnSkipped(const std::string& what);

 private:
  template <typename Term>
  struct Table {
    std::string_view kind;
    const std::vector<Container::Entry>& entries;
    const Term* (TermDecoder::*decode)(const Container::Entry&);
    const Term* unknown;
    // Null until it is asked for.
    std::vector<const Term*> decoded = std::vector<const Term*>(entries.size());
  };

  template <typename Term>
  const Term* termAt(ByteReader& reader, std::uint64_t index, Table<Term>& table);

  // These return null if the entry cannot be decoded.
  const Attr* decodeAttribute(const Container::Entry& entry);
  const Attr* attributeIn(ByteReader& reader, const Code<AttributeForm>& code);
  const Attr* dictionary(ByteReader& reader);
  const Attr* number(ByteReader& reader);
  const Attr* tensor(ByteReader& reader, AttributeForm form);
  const Attr* record(ByteReader& reader, std::string_view words);
  // Null for an optional field that is not there.
  const Attr* recordField(ByteReader& reader, char kind);
  const IrType* decodeType(const Container::Entry& entry);
  const IrType* typeIn(ByteReader& reader, const Code<TypeForm>& code);
  const IrType* shapedType(ByteReader& reader, std::string_view words);
  const IrType* quantizedType(ByteReader& reader, bool isPerAxis);

  std::string_view stringAttribute(ByteReader& reader);
  const Location* locationAt(ByteReader& reader, std::uint64_t index, int depth);
  std::string describe(const Container::Entry& entry, std::string_view kind) const;

  const Container& container_;
  Program& program_;
  Terms& terms_;
  Table<Attr> attributes_;
  Table<IrType> types_;
  std::vector<const Location*> locations_;
  std::set<std::string> skipped_;
  // How often a term that is not wholly known was handed out.
  std::size_t unknownUses_ = 0;
  int depth_ = 0;
  bool isTooDeep_ = false;
};

}  // namespace opdiff::mlir

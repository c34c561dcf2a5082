#include "core/read/hlo/metadata_parser.h"

#include <forward_list>
#include <utility>

namespace opdiff::hlo {

void MetadataParser::startModule(StackFrameTables tables) {
  writer_.setTables(std::move(tables));
  ++module_;
}

const Metadata& MetadataParser::parse(Scanner& scanner) {
  const std::size_t start = scanner.tokenOffset();
  // It ends at the first brace, unless that is in a string. Then no whole text equals this part of one.
  const std::string_view text = scanner.rest().substr(0, scanner.rest().find('}') + 1);
  Recent& recent = recent_[hashBytes(text) % recent_.size()];
  if (recent.module == module_ && recent.text == text) {
    scanner.skip(text.size());
  } else {
    recent.metadata = parseFields(scanner);
    recent.text = scanner.since(start);
    recent.module = scanner.failure() ? 0 : module_;
  }
  return recent.metadata;
}

Metadata MetadataParser::parseFields(Scanner& scanner) {
  absl::InlinedVector<MetadataField, 8> fields;
  std::forward_list<std::string> unescaped;
  scanner.expect('{');
  while (!scanner.atEnd() && scanner.peek() != '}') {
    const std::string_view key = scanner.key();
    std::string_view value = scanner.value();
    if (value.starts_with('"')) {
      const bool hasEscapes = value.find('\\') != std::string_view::npos;
      value = hasEscapes ? unescaped.emplace_front(unquoted(value)) : value.substr(1, value.size() - 2);
    }
    fields.push_back({key, value});
    scanner.take(',');
  }
  scanner.expect('}');
  return writer_.read(fields);
}

}  // namespace opdiff::hlo

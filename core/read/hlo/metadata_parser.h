// Reads an instruction's metadata from HLO text: {op_name="jit(f)/mul" stack_frame_id=28}.
#pragma once

#include <string_view>
#include <vector>

#include "core/read/hlo/metadata.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {

class MetadataParser {
 public:
  explicit MetadataParser(MetadataWriter& writer) : writer_(writer) {}

  void startModule(StackFrameTables tables);
  // The result lasts until the next call. The scanner's text must outlive the parser.
  const Metadata& parse(Scanner& scanner);

 private:
  struct Recent {
    std::string_view text;
    int module = 0;
    Metadata metadata;
  };

  Metadata parseFields(Scanner& scanner);

  MetadataWriter& writer_;
  int module_ = 0;
  // By the text's hash. One op of the framework becomes several instructions, which lie close together.
  std::vector<Recent> recent_ = std::vector<Recent>(256);
};

}  // namespace opdiff::hlo

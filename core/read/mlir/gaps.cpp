#include "core/read/mlir/gaps.h"

#include <string>

namespace opdiff::mlir {

Gap gapOf(Lack lack) {
  const std::string asText = "; compare both modules as text, as mlir-opt or JAX's Exported.mlir_module() prints them";
  switch (lack) {
    case Lack::kElided:
      return {"constant",
              "MLIR's printer elided the elements; print the module without --mlir-elide-elementsattrs-if-larger "
              "(large_elements_limit in Python), or save it as bytecode"};
    case Lack::kResourceData:
      return {"constant",
              "the file lacks the data of a dense_resource; write the module again with its resources, which text has "
              "in a last block {-# ... #-}, and without any --mlir-elide flag"};
    case Lack::kProperties:
      return {"property list",
              "bytecode does not name an op's properties, and opdiff does not know this op's" + asText};
    case Lack::kType: return {"type", "opdiff cannot decode it from MLIR bytecode, or a part of it is elided" + asText};
    case Lack::kDialectVersion:
      return {"dialect version", "only the dialect itself can read it from bytecode" + asText};
    case Lack::kDialectResource:
      return {"dialect resource",
              "opdiff cannot tell which attribute uses it; compare the blocks {-# ... #-} that end the modules' texts"};
    case Lack::kExportField:
      return {"export field",
              "a JAX that is newer than this opdiff wrote it; update opdiff, or compare what Exported.mlir_module() "
              "returns and the other members of Exported"};
    case Lack::kLogSection:
      return {"log section", "no IR follows its header; run the passes again and keep all that they print"};
    case Lack::kEndOfFile:
      return {"part",
              "the file ends before the locations of its last section, so more may have followed; copy it whole"};
    case Lack::kDefinition:
      return {"value", "it is used but not defined; compare the whole function or module that these ops come from"};
    default: return {"attribute", "opdiff cannot decode it from MLIR bytecode" + asText};
  }
}

}  // namespace opdiff::mlir

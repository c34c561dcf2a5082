// The ways in which a GraphDef can withhold something that decides its result, each with what its user can do.
#pragma once

#include "core/graph/gap.h"

namespace opdiff::tf {

inline Gap strippedConstant() {
  return {"constant",
          "its values were stripped from the GraphDef, or do not fit its type and shape; compare the graph as it was "
          "before it was stripped"};
}

inline Gap tooLargeForTensorBoard() {
  return {"attribute",
          "TensorBoard removed it as too large (_too_large_attrs); compare the event file or the GraphDef that was "
          "logged"};
}

inline Gap missingFunction() {
  return {"function",
          "it is called, but the file lacks its body or is cut short; compare the whole GraphDef, with its library"};
}

inline Gap missingNode() {
  return {"node",
          "an input names it, but it was stripped or the file is cut short; compare the whole GraphDef, with its "
          "constants"};
}

inline Gap unreadCapture() {
  return {"captured resource",
          "Python cannot read its content; let both functions capture the same object, or make it an argument"};
}

inline Gap unknownField() {
  return {"unknown field",
          "the file is damaged or from a TensorFlow that is newer than this opdiff; write it again, or update opdiff"};
}

}  // namespace opdiff::tf

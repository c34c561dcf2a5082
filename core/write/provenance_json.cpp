#include "core/write/provenance_json.h"

namespace opdiff {

JsonWriter& writeProvenance(const Provenance& provenance, JsonWriter& json) {
  json.members({{"scope", provenance.scope}, {"location", provenance.location()}});
  if (provenance.stack.size() > 1)
    json.key("stack").array(provenance.stack, [&](const Provenance::Line& line) { json.value(line.location); });
  if (provenance.isBorrowed()) json.key("borrowed_from").value(provenance.lender);
  if (provenance.isOld) json.key("old").value(true);
  if (provenance.isBackward) json.key("backward").value(true);
  return json;
}

}  // namespace opdiff

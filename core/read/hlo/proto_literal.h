// The value of a constant in an HLO proto.
#pragma once

#include "core/read/hlo/literal.h"
#include "core/read/proto_bulk.h"

namespace opdiff::hlo {

namespace proto {
class Literal;
}

// Equal to what parseLiteral() gives for the same value in text.
Literal literalOf(const proto::Literal& literal);

// For parseAroundBulk: literalOf resolves a literal's elements.
bool leadsToElements(const google::protobuf::FieldDescriptor& field);

}  // namespace opdiff::hlo

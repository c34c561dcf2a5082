// The value of a constant in an HLO proto.
#pragma once

#include "core/read/hlo/literal.h"

namespace opdiff::hlo {

namespace proto {
class Literal;
}

// Equal to what parseLiteral() gives for the same value in text.
Literal literalOf(const proto::Literal& literal);

}  // namespace opdiff::hlo

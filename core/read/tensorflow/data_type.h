// TensorFlow's data types, under the names that HLO gives them where it has them.
#pragma once

#include <string>
#include <string_view>

namespace opdiff::tf {

// `type` is a DataType's number. Gives "f32", "string", "s32_ref", or "type#77" for a number that is not known.
std::string dataTypeName(int type);

// The element type that holds one value in memory: "s8" for "qint8". Other names are returned as they are.
std::string_view storageName(std::string_view name);

}  // namespace opdiff::tf

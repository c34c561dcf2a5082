// TensorFlow's data types, under the names that HLO gives them where it has them.
#pragma once

#include <string>
#include <string_view>

namespace opdiff::tf {

// `type` is a DataType's number. Gives "f32", "string", "s32_ref", or "type#77" for a number that is not known.
std::string dataTypeName(int type);

// The number of a DataType's name, such as "DT_FLOAT". An unknown name gets one that is the same in every file, and far
// above those that TensorFlow uses.
int dataTypeNumber(const std::string& name);

// Says what becomes of a name that is not known.
std::string unknownTypeWarning(const std::string& name);

// The element type that holds one value in memory: "s8" for "qint8". Other names are returned as they are.
std::string_view storageName(std::string_view name);

}  // namespace opdiff::tf

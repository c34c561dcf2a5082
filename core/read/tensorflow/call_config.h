// What the `config_proto` of a call says that can alter a result: the options of the optimisers and of the runtime.
// What only describes the machine that traced it (devices, threads, memory, the cluster, logging) is left out.
//
//   callConfigText(bytes);  // {"allow_soft_placement":true,"debug_stripper":"ON"}
#pragma once

#include <string>
#include <string_view>

namespace opdiff::tf {

// A JSON object with sorted keys, for Attribute::isJson. A setting at its default is absent, so no bytes give "{}". A
// field of a newer TensorFlow is kept under its number, and bytes that are no ConfigProto under "undecoded".
std::string callConfigText(std::string_view serializedConfig);

}  // namespace opdiff::tf

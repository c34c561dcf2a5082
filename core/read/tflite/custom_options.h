// The options of an op that the schema does not describe.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::tflite {

// Adds an attribute for each member of a FlexBuffers map, with `prefix` before its name. Any other bytes become the one
// attribute `key`.
void addCustomOptions(std::string_view bytes, std::string_view key, std::string_view prefix, ModuleBuilder& builder,
                      std::vector<Attribute>& attributes);

// Adds the attributes of the NodeDef in a Flex op's options. False, with none added, if the bytes are anything but a
// node of the TensorFlow op `op`.
bool addFlexOptions(std::string_view bytes, std::string_view op, ModuleBuilder& builder,
                    std::vector<Attribute>& attributes);

}  // namespace opdiff::tflite

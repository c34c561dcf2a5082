#include "tests/mutation/bytecode_parts.h"
#include "tests/mutation/flatbuffer_parts.h"

namespace opdiff::test {
namespace {

const FlatbufferTables kExportTables{
    {"Exported",
     "serialization_version:2 function_name:text in_tree:Tree in_avals:[Aval out_tree:Tree out_avals:[Aval "
     "nr_devices_short:2 in_shardings:[Sharding out_shardings:[Sharding platforms:[text ordered_effects:[Effect "
     "unordered_effects:[Effect disabled_checks:[Check module:module calling_convention_version:2 "
     "module_kept_var_idx:[2 uses_global_constants:1 vjp:Exported nr_devices:4"},
    {"Tree", "kind:1 children:[Tree children_names:[text custom_name:text custom_auxdata:[1"},
    {"Aval", "kind:1 shape:[text dtype:1 memory_space:1"},
    {"Sharding", "kind:1 hlo_sharding_proto:[1 named_sharding:Named"},
    {"Named", "mesh:Mesh spec:Spec memory_kind:text"},
    {"Mesh", "axis_sizes:[4 axis_names:[text axis_types:[1"},
    {"Spec", "partitions:[Axes reduced:[text unreduced:[text"},
    {"Axes", "axes:[text"},
    {"Effect", "type_name:text"},
    {"Check", "kind:1 custom_call_target:text"},
};

}  // namespace

ByteNames exportParts(std::string_view file, const Visit& visit) {
  return flatbufferParts(file, kExportTables, "Exported", "export", visit);
}

}  // namespace opdiff::test

#include "core/read/hlo/proto_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "core/graph/element_type.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

namespace pb = google::protobuf;
using absl::StrAppend;
using absl::StrCat;
using hlo::textOf;

// An unbounded dimension, or a tile's dimension that joins the next.
constexpr std::int64_t kNoSize = std::numeric_limits<std::int64_t>::min();

template <typename Items, typename Print>
std::string joined(const Items& items, absl::string_view separator, Print print) {
  return absl::StrJoin(items, separator, [&](std::string* out, const auto& item) { StrAppend(out, print(item)); });
}

template <typename Numbers>
std::string commas(const Numbers& numbers) {
  return absl::StrJoin(numbers, ",");
}

std::string textOf(const proto::ReplicaGroup& group) { return StrCat("{", commas(group.replica_ids()), "}"); }

template <typename Messages>
std::string textsOf(const Messages& messages) {
  return joined(messages, ", ", [](const auto& message) { return textOf(message); });
}

// A value that is newer than the schema keeps its number.
std::string enumText(const pb::EnumDescriptor* type, int number) {
  const pb::EnumValueDescriptor* value = type->FindValueByNumber(number);
  return value == nullptr ? StrCat("value", number) : std::string(value->name());
}

std::string elementName(proto::Shape::Element element) {
  if (element == proto::Shape::OPAQUE_TYPE) return "opaque";
  return absl::AsciiStrToLower(enumText(proto::Shape::Element_descriptor(), element));
}

std::string shardingTypeName(int type) {
  return absl::AsciiStrToLower(enumText(proto::Sharding::Type_descriptor(), type));
}

std::string sparsityText(const proto::Layout& layout) {
  std::string levels;
  for (int i = 0; i < layout.dim_level_types_size(); ++i) {
    constexpr std::string_view kLetters = "DCSH?";
    levels += i > 0 ? "," : "";
    levels += kLetters[std::min<std::size_t>(layout.dim_level_types(i), kLetters.size() - 1)];
    if (i < layout.dim_unique_size() && !layout.dim_unique(i)) levels += '+';
    if (i < layout.dim_ordered_size() && !layout.dim_ordered(i)) levels += '~';
  }
  const std::string old =
      layout.format() == proto::Layout::SPARSE ? StrCat("sparse(", layout.max_sparse_elements(), ")") : "";
  return levels.find_first_not_of("D,") == std::string::npos ? old : StrCat("D(", levels, ")");
}

// What follows the colon.
std::string layoutExtras(const proto::Layout& layout) {
  std::string text = sparsityText(layout);
  const auto addNumber = [&](const char* letter, std::int64_t number) {
    if (number != 0) StrAppend(&text, letter, "(", number, ")");
  };
  if (layout.tiles_size() > 0) text += 'T';
  for (const proto::Tile& tile : layout.tiles()) {
    const auto sizeText = [](std::int64_t size) { return size == kNoSize ? "*" : StrCat(size); };
    StrAppend(&text, "(", joined(tile.dimensions(), ",", sizeText), ")");
  }
  if (layout.tail_padding_alignment_in_elements() != 1) addNumber("L", layout.tail_padding_alignment_in_elements());
  if (layout.index_primitive_type() != 0) StrAppend(&text, "#(", elementName(layout.index_primitive_type()), ")");
  if (layout.pointer_primitive_type() != 0) StrAppend(&text, "*(", elementName(layout.pointer_primitive_type()), ")");
  addNumber("E", layout.element_size_in_bits());
  addNumber("S", layout.memory_space());
  if (layout.split_configs_size() > 0) text += "SC";
  for (const proto::Split& split : layout.split_configs()) {
    StrAppend(&text, "(", split.dimension(), ":", commas(split.split_indices()), ")");
  }
  if (layout.has_physical_shape()) StrAppend(&text, "P(", textOf(layout.physical_shape()), ")");
  addNumber("M", layout.dynamic_shape_metadata_prefix_bytes());
  return text;
}

template <typename Sizes, typename Order>
std::string iotaText(const Sizes& sizes, const Order& order) {
  return StrCat("<=[", commas(sizes), "]", order.size() > 1 ? StrCat("T(", commas(order), ")") : "");
}

std::string tilingText(const proto::Sharding& sharding) {
  std::string text = StrCat("devices=[", commas(sharding.tile_assignment_dimensions()), "]");
  text += sharding.iota_reshape_dims_size() > 0 ? iotaText(sharding.iota_reshape_dims(), sharding.iota_transpose_perm())
                                                : commas(sharding.tile_assignment_devices());
  if (sharding.replicate_on_last_tile_dim()) text += " last_tile_dim_replicate";
  if (sharding.last_tile_dims_size() > 0) {
    StrAppend(&text, " last_tile_dims={", joined(sharding.last_tile_dims(), ",", shardingTypeName), "}");
  }
  return text;
}

// "b01f": the letters of the two named dimensions, and the numbers of the spatial ones, each at its place.
std::string dimensionLabels(const char* letters, std::int64_t first, std::int64_t second,
                            const pb::RepeatedField<std::int64_t>& spatial) {
  std::vector<std::pair<std::int64_t, std::string>> labels{{first, {letters[0]}}, {second, {letters[1]}}};
  for (int i = 0; i < spatial.size(); ++i) labels.emplace_back(spatial[i], StrCat(i));
  std::ranges::sort(labels);
  constexpr std::int64_t kLongestGap = 32;
  std::string text;
  std::int64_t next = 0;
  for (const auto& [place, label] : labels) {
    if (place > next) text.append(std::min(place - next, kLongestGap), '?');
    if (place < next) text += '=';
    text += label;
    next = std::clamp<std::int64_t>(place, 0, std::numeric_limits<std::int32_t>::max()) + 1;
  }
  return text;
}

std::string doubleText(double value) {
  return floatText(findElementType("f64")->format, std::bit_cast<std::uint64_t>(value));
}

std::string textOf(const proto::Window& window) {
  if (window.dimensions_size() == 0) return "{}";
  using Dimension = const proto::WindowDimension&;
  const auto each = [&](auto print) { return joined(window.dimensions(), "x", print); };
  return StrCat("{size=", each([](Dimension d) { return d.size(); }),                                       //
                " stride=", each([](Dimension d) { return d.stride(); }),                                   //
                " pad=", each([](Dimension d) { return StrCat(d.padding_low(), "_", d.padding_high()); }),  //
                " lhs_dilate=", each([](Dimension d) { return d.base_dilation(); }),                        //
                " rhs_dilate=", each([](Dimension d) { return d.window_dilation(); }),                      //
                " rhs_reversal=", each([](Dimension d) { return d.window_reversal() ? 1 : 0; }), "}");
}

std::string textOf(const proto::ConvolutionDimensions& dimensions) {
  return StrCat(dimensionLabels("bf", dimensions.input_batch_dimension(), dimensions.input_feature_dimension(),
                                dimensions.input_spatial_dimensions()),
                "_",
                dimensionLabels("io", dimensions.kernel_input_feature_dimension(),
                                dimensions.kernel_output_feature_dimension(), dimensions.kernel_spatial_dimensions()),
                "->",
                dimensionLabels("bf", dimensions.output_batch_dimension(), dimensions.output_feature_dimension(),
                                dimensions.output_spatial_dimensions()));
}

std::string textOf(const proto::Slice& slice) {
  return StrCat("[", slice.start(), ":", slice.limit(), ":", slice.stride(), "]");
}

std::string textOf(const proto::Padding& padding) {
  return joined(padding.dimensions(), "x", [](const proto::PaddingDimension& dimension) {
    return StrCat(dimension.edge_padding_low(), "_", dimension.edge_padding_high(), "_", dimension.interior_padding());
  });
}

std::string textOf(const proto::IotaGroups& groups) {
  return StrCat("[", groups.num_replica_groups(), ",", groups.num_devices_per_group(), "]",
                iotaText(groups.iota_reshape_dims(), groups.iota_transpose_perm()));
}

std::string textOf(const proto::DeviceList& list) {
  if (list.has_iota_replica_group_list()) return textOf(list.iota_replica_group_list());
  return StrCat("{", textsOf(list.replica_groups()), "}");
}

using AxisRefs = pb::RepeatedPtrField<proto::AxisRef>;

std::string textOf(const proto::Mesh& mesh) {
  if (mesh.axes_size() == 0 && mesh.device_ids_size() == 1) {
    return StrCat("maximal_mesh[device_id=", mesh.device_ids(0), "]");
  }
  const auto axisText = [](const proto::MeshAxis& axis) { return StrCat("'", axis.name(), "'=", axis.size()); };
  const proto::IotaTransform& iota = mesh.iota_transform();
  std::string ids = commas(mesh.device_ids());
  if (ids.empty() && iota.reshape_dims_size() > 1) {
    ids = StrCat("[", commas(iota.reshape_dims()), "]T(", commas(iota.transpose_perm()), ")");
  }
  return StrCat("mesh[", joined(mesh.axes(), ",", axisText), "]", ids.empty() ? "" : ", device_ids=(" + ids + ")");
}

// Without the braces around them.
std::string axesText(const proto::Mesh& mesh, const AxisRefs& axes) {
  return joined(axes, ",", [&](const proto::AxisRef& reference) {
    const std::int64_t index = reference.mesh_axis_index();
    const proto::SubAxis& part = reference.sub_axis_info();
    return StrCat("'",
                  index >= 0 && index < mesh.axes_size() ? mesh.axes(static_cast<int>(index)).name() : StrCat(index),
                  "'", reference.has_sub_axis_info() ? StrCat(":(", part.pre_size(), ")", part.size()) : "");
  });
}

std::string textOf(const proto::MeshGroups& groups) {
  return StrCat(textOf(groups.mesh()), " {", axesText(groups.mesh(), groups.axes()), "}");
}

// Whether these are the mesh's axes, whole and in order. One of size 1 may be missing.
bool areAllAxes(const proto::Mesh& mesh, const AxisRefs& axes) {
  int next = 0;
  for (int i = 0; i < mesh.axes_size(); ++i) {
    if (next < axes.size() && axes[next].mesh_axis_index() == i && !axes[next].has_sub_axis_info()) {
      ++next;
    } else if (mesh.axes(i).size() != 1) {
      return false;
    }
  }
  return next == axes.size();
}

std::string namedText(const proto::NamedSharding& sharding) {
  const proto::Mesh& mesh = sharding.mesh();
  const std::string reduction =
      sharding.reduction_op() == proto::NamedSharding::SUM
          ? ""
          : absl::AsciiStrToLower(enumText(proto::NamedSharding::Reduction_descriptor(), sharding.reduction_op()));
  const AxisRefs& unreduced = sharding.unreduced_axes();
  const AxisRefs& manual = sharding.manual_axes();
  std::string text = textOf(mesh);
  if (sharding.dim_shardings_size() == 0 && sharding.replicated_axes_size() == 0) {
    if (unreduced.empty() && manual.empty()) return text.starts_with("maximal") ? text : text + ", replicated";
    if (unreduced.empty() && areAllAxes(mesh, manual)) return text + ", manual";
    if (manual.empty() && areAllAxes(mesh, unreduced)) {
      return StrCat(text, ", unreduced", reduction.empty() ? "" : "=", reduction);
    }
  }
  const auto dimensionText = [&](const proto::DimensionSharding& dimension) {
    const char* open = dimension.axes_size() > 0 ? ",?" : "?";
    return StrCat("{", axesText(mesh, dimension.axes()), dimension.is_closed() ? "" : open, "}");
  };
  StrAppend(&text, ", [", joined(sharding.dim_shardings(), ",", dimensionText), "]");
  const auto addAxes = [&](const std::string& opening, const AxisRefs& axes) {
    if (!axes.empty()) StrAppend(&text, ", ", opening, "{", axesText(mesh, axes), "}");
  };
  addAxes("replicated=", sharding.replicated_axes());
  addAxes("unreduced=" + reduction, unreduced);
  addAxes("manual=", manual);
  return text;
}

std::string textOf(const proto::DotSparsity& sparsity) {
  return StrCat(sparsity.index() == 0 ? "L." : "R.", sparsity.dimension(), "@", sparsity.n(), ":", sparsity.m());
}

std::string textOf(const proto::Sparsity& sparsity) {
  std::vector<std::string> sides;
  const auto add = [&](const char* name, const proto::OperandSparsity& side) {
    sides.push_back(StrCat(name, "={sparsity=", side.num_non_zero(), "x", side.block_size(),
                           " dimension=", side.dimension(), " stride=", side.stride(), " idx=", side.idx(), "}"));
  };
  if (sparsity.has_lhs()) add("lhs", sparsity.lhs());
  if (sparsity.has_rhs()) add("rhs", sparsity.rhs());
  return StrCat("{", absl::StrJoin(sides, " "), "}");
}

std::string textOf(const proto::SourceTarget& pair) { return StrCat("{", pair.source(), ",", pair.target(), "}"); }

std::string textOf(const proto::OperandAlias& alias) {
  return StrCat("{", commas(alias.output_shape_index()), "}:(", alias.operand_index(), ",{",
                commas(alias.operand_shape_index()), "})");
}

std::string textOf(const proto::Aliases& aliases) {
  const auto print = [](const proto::Alias& alias) {
    return StrCat("{", commas(alias.output_shape_index()), "}:(", alias.parameter_number(), ",{",
                  commas(alias.parameter_shape_index()), "}",
                  alias.kind() == proto::Alias::MUST_ALIAS ? ",must-alias)" : ")");
  };
  return StrCat("{", joined(aliases.entries(), ",", print), "}");
}

std::string textOf(const proto::Donors& donors) {
  const auto print = [](const proto::Donor& donor) {
    return StrCat("(", donor.parameter_number(), ",{", commas(donor.parameter_shape_index()), "})");
  };
  return StrCat("{", joined(donors.entries(), ",", print), "}");
}

std::string textOf(const proto::FrontendAttributes& attributes) {
  const auto print = [](const proto::FrontendAttribute& entry) {
    return StrCat(inQuotes(entry.key()), "=", inQuotes(entry.value()));
  };
  return StrCat("{", joined(attributes.map(), ",", print), "}");
}

std::string textOf(const proto::Accuracy& accuracy) {
  if (accuracy.has_tolerance()) {
    const proto::Tolerance& tolerance = accuracy.tolerance();
    return StrCat("{tolerance={atol=", doubleText(tolerance.atol()), ",rtol=", doubleText(tolerance.rtol()),
                  ",ulps=", tolerance.ulps(), "}}");
  }
  if (accuracy.mode() == proto::Accuracy::DEFAULT) return "{}";
  return StrCat("{mode=", absl::AsciiStrToLower(enumText(proto::Accuracy::Mode_descriptor(), accuracy.mode())), "}");
}

std::string fieldsText(const pb::Message& message) {
  const auto print = [&](const pb::FieldDescriptor* field) {
    return StrCat(field->name(), "=", fieldText(message, *field));
  };
  return StrCat("{", joined(presentFields(message), ",", print), "}");
}

template <typename First, typename... Others>
std::string messageText(const pb::Message& message) {
  if (message.GetDescriptor() == First::descriptor()) return textOf(static_cast<const First&>(message));
  if constexpr (sizeof...(Others) > 0) {
    return messageText<Others...>(message);
  } else {
    return fieldsText(message);
  }
}

std::string bytesText(const std::string& bytes) {
  return !bytes.empty() && Scanner(bytes).name().size() == bytes.size() ? bytes : inQuotes(bytes);
}

// `index` is -1 for a field that is not repeated.
std::string itemText(const pb::Message& message, const pb::FieldDescriptor* field, int index) {
  using Reflection = pb::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) -> decltype(auto) {
    return index < 0 ? (reflection.*single)(message, field) : (reflection.*repeated)(message, field, index);
  };
  switch (field->cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32: return StrCat(get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32));
    case pb::FieldDescriptor::CPPTYPE_INT64: return StrCat(get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64));
    case pb::FieldDescriptor::CPPTYPE_UINT32:
      return StrCat(get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32));
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return StrCat(get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64));
    case pb::FieldDescriptor::CPPTYPE_FLOAT:
      return doubleText(get(&Reflection::GetFloat, &Reflection::GetRepeatedFloat));
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return doubleText(get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble));
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return get(&Reflection::GetBool, &Reflection::GetRepeatedBool) ? "true" : "false";
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return bytesText(get(&Reflection::GetString, &Reflection::GetRepeatedString));
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return enumText(field->enum_type(), get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue));
    case pb::FieldDescriptor::CPPTYPE_MESSAGE: break;
  }
  return messageText<proto::Shape, proto::Sharding, proto::Window, proto::ConvolutionDimensions, proto::Slice,
                     proto::Padding, proto::ReplicaGroup, proto::IotaGroups, proto::DeviceList, proto::MeshGroups,
                     proto::SourceTarget, proto::OperandAlias, proto::Aliases, proto::Donors, proto::FrontendAttributes,
                     proto::Accuracy, proto::DotSparsity, proto::Sparsity>(
      index < 0 ? reflection.GetMessage(message, field) : reflection.GetRepeatedMessage(message, field, index));
}

}  // namespace

std::string textOf(const proto::Shape& shape) {
  if (shape.element_type() == proto::Shape::TUPLE) return StrCat("(", textsOf(shape.tuple_shapes()), ")");
  if (shape.element_type() == proto::Shape::BUFFER) return StrCat("b(", textsOf(shape.tuple_shapes()), ")");
  std::string text = elementName(shape.element_type()) + "[";
  for (int i = 0; i < shape.dimensions_size(); ++i) {
    const bool dynamic = i < shape.is_dynamic_dimension_size() && shape.is_dynamic_dimension(i);
    if (i > 0) text += ',';
    if (shape.dimensions(i) == kNoSize) {
      text += '?';
    } else {
      StrAppend(&text, dynamic ? "<=" : "", shape.dimensions(i));
    }
  }
  text += ']';
  const std::string extras = layoutExtras(shape.layout());
  if (shape.layout().minor_to_major_size() > 0 || !extras.empty()) {
    StrAppend(&text, "{", commas(shape.layout().minor_to_major()), extras.empty() ? "" : ":", extras, "}");
  }
  return text;
}

std::string textOf(const proto::Sharding& sharding) {
  if (sharding.has_named_sharding()) return StrCat("{", namedText(sharding.named_sharding()), "}");
  std::string text;
  switch (sharding.type()) {
    case proto::Sharding::TUPLE: text = textsOf(sharding.tuple_shardings()); break;
    case proto::Sharding::MAXIMAL: text = StrCat("maximal device=", commas(sharding.tile_assignment_devices())); break;
    case proto::Sharding::OTHER: text = tilingText(sharding); break;
    default: text = shardingTypeName(sharding.type());
  }
  if (sharding.is_shard_group()) {
    const bool alike = sharding.shard_group_type() == proto::Sharding::LIKE;
    StrAppend(&text, alike ? " shard_like " : " shard_as ", sharding.shard_group_id());
  }
  return StrCat("{", text, "}");
}

std::vector<const pb::FieldDescriptor*> presentFields(const pb::Message& message) {
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

std::string fieldText(const pb::Message& message, const pb::FieldDescriptor& field) {
  if (!field.is_repeated()) return itemText(message, &field, -1);
  std::string text = "{";
  const int count = message.GetReflection()->FieldSize(message, &field);
  for (int i = 0; i < count; ++i) StrAppend(&text, i > 0 ? "," : "", itemText(message, &field, i));
  return text + "}";
}

}  // namespace opdiff::hlo

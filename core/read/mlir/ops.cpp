#include "core/read/mlir/ops.h"

#include <algorithm>
#include <array>

#include "core/base/text_map.h"

namespace opdiff::mlir {
namespace {

// An HLO op goes by its mnemonic, any other by its full name.
constexpr auto kTraits = std::to_array<NameRow<OpTraits>>({
    {"constant arith.constant sdy.constant tf.Const", {.opClass = OpClass::kConstant, .detailKey = "value"}},
    {"tf.Placeholder tf.VarHandleOp tf.VariableV2", {.opClass = OpClass::kParameter, .ownsBuffer = false}},
    {"tuple return func.return sdy.return scf.yield tf_executor.yield tf_executor.fetch",
     {.opClass = OpClass::kTuple, .ownsBuffer = false}},
    {"get_tuple_element", {.opClass = OpClass::kElement, .ownsBuffer = false}},
    {"broadcast broadcast_in_dim reshape tf.Reshape", {.opClass = OpClass::kAdapter}},
    {"bitcast optimization_barrier sdy.sharding_constraint tf.Identity builtin.unrealized_conversion_cast",
     {.opClass = OpClass::kAdapter, .ownsBuffer = false}},
    {"copy", {.opClass = OpClass::kCopy}},
    {"fusion", {.opClass = OpClass::kFusion, .detailKey = "fusion_kind"}},
    {"func.call", {.opClass = OpClass::kCall, .ownsBuffer = false, .detailKey = "callee"}},
    {"tf.PartitionedCall tf.StatefulPartitionedCall",
     {.opClass = OpClass::kCall, .ownsBuffer = false, .detailKey = "f"}},
    {"composite", {.opClass = OpClass::kCall, .ownsBuffer = false, .detailKey = "name"}},
    {"sdy.named_computation", {.ownsBuffer = false, .detailKey = "name"}},
    {"sdy.manual_computation tf_executor.graph tf_executor.island", {.ownsBuffer = false}},
    {"add and maximum minimum multiply or xor arith.addf arith.addi arith.andi arith.mulf arith.muli arith.ori "
     "arith.xori tf.AddV2 tf.Maximum tf.Minimum tf.Mul",
     {.commutative = true}},
    {"all_gather all_to_all collective_broadcast collective_permute cross-replica-sum recv send sdy.all_gather "
     "sdy.all_reduce sdy.all_to_all sdy.collective_permute sdy.reduce_scatter",
     {.opClass = OpClass::kCollective}},
    {"all_reduce collective_reduce reduce_scatter", {.opClass = OpClass::kCollective, .reduces = true}},
    {"reduce reduce_window scatter", {.reduces = true}},
    {"select_and_scatter", {.roles = "select scatter", .reduces = true}},
    {"compare", {.detailKey = "comparison_direction"}},
    {"custom_call", {.detailKey = "call_target_name", .needsDetail = true}},
    {"sort", {.roles = "comparator"}},
    {"while scf.while tf.WhileRegion", {.roles = "condition body"}},
    {"rng xla.rng_get_and_update_state", {.effect = Effect::kWrites}},  // they advance one global state
    {"if scf.if tf.IfRegion", {.roles = "then else"}},
});

// By full name. Ops that take a reference and are not here count as writing through it.
constexpr auto kEffects = std::to_array<NameRow<Effect>>({
    {"affine.load affine.vector_load bufferization.to_tensor llvm.load memref.load ml_program.global_load "
     "tf.LookupTableFindV2 tf.LookupTableSizeV2 tf.MatchingFiles tf.ReadFile tf.Restore tf.RestoreV2 tf.Timestamp "
     "tf.ReadVariableOp tf.ResourceGather tf.ResourceGatherNd "
     "tf.VarIsInitializedOp tf.VariableShape tt.load vector.gather vector.load vector.maskedload vector.transfer_read",
     Effect::kReads},
    {"builtin.unrealized_conversion_cast llvm.bitcast llvm.getelementptr llvm.insertvalue llvm.ptrtoint memref.cast "
     "memref.collapse_shape memref.dim memref.expand_shape memref.reinterpret_cast memref.subview memref.view "
     "sdy.sharding_group tf.Cast tf.Identity tf.IdentityN tf.NoOp tt.addptr tt.broadcast tt.splat",
     Effect::kPure},
    {"func.call_indirect llvm.call llvm.call_intrinsic llvm.inline_asm llvm.invoke tf.CollectiveBcastRecvV2 "
     "tf.CollectiveBcastSendV2 tf.CollectiveGatherV2 tf.CollectiveReduceV2 tf.EagerPyFunc tf.InfeedDequeue "
     "tf.InfeedDequeueTuple tf.Print tf.PyFunc tf.Recv tf.XlaHostCompute tf.XlaRecv tf.XlaRecvFromHost tf._HostRecv "
     "tf._Recv tf._XlaHostComputeMlir tf._XlaRecvAtHost tf._XlaRecvAtHostV2 tt.elementwise_inline_asm "
     "tt.extern_elementwise vhlo.rng_v1",
     Effect::kWrites},
});

// By the names that kTraits uses.
constexpr auto kLaws = std::to_array<NameRow<Law>>({
    {"convert copy", Law::kIdentity},
    {"optimization_barrier", Law::kBarrier},
    {"send", Law::kSends},
    {"recv", Law::kReceives},
    {"reshape", Law::kReshape},
    {"slice", Law::kSlice},
    {"broadcast_in_dim", Law::kBroadcast},
    {"transpose", Law::kTranspose},
    {"add arith.addf arith.addi", Law::kSum},
    {"multiply arith.mulf arith.muli", Law::kProduct},
    {"subtract", Law::kDifference},
    {"reduce", Law::kReduction},
    {"dynamic_slice", Law::kDynamicSlice},
    {"dynamic_update_slice", Law::kDynamicUpdate},
});

// Of the HLO ops that are not total, collectives aside.
constexpr auto kHloPurities = std::to_array<NameRow<Purity>>({
    {"async_done async_start async_update custom_call optimization_barrier", Purity::kPartial},
    {"infeed outfeed recv send", Purity::kWrites},
});

// Their ops compute values from values.
constexpr auto kValueDialects = std::to_array<std::string_view>(
    {"arith", "chlo", "complex", "index", "math", "mhlo", "sdy", "stablehlo", "tensor", "tosa"});
// Their ops reach state only through references, or are listed above. Those of any other dialect may do anything.
constexpr auto kReferenceDialects =
    std::to_array<std::string_view>({"affine",      "bufferization", "builtin", "cf",  "func",  "linalg", "llvm",
                                     "memref",      "ml_program",    "quant",   "scf", "shape", "tf",     "tf_device",
                                     "tf_executor", "tfg",           "tfl",     "tt",  "ttg",   "ub",     "vector",
                                     "vhlo"});
// How the names of terminators end, in any dialect.
constexpr auto kTerminatorEndings = std::to_array<std::string_view>(
    {"return", "yield", "Yield", "terminator", ".condition", ".fetch", ".br", ".cond_br", ".switch"});

using Form = OwnAttribute::Form;

constexpr auto kOwnAttributes = std::to_array<NameRow<OwnAttribute>>({
    {"broadcast_dimensions broadcast_sizes called_computations collapsed_slice_dims dimensions edge_padding_high "
     "edge_padding_low exponent_bits fft_length index input_batching_dims input_spatial_dimensions "
     "inserted_window_dims interior_padding kernel_spatial_dimensions known_expanding_dimensions "
     "known_nonexpanding_dimensions layout lhs_batching_dimensions lhs_contracting_dimensions limit_indices "
     "mantissa_bits offset_dims operand_batching_dims operand_layouts output_operand_aliases "
     "output_spatial_dimensions permutation replica_groups result_layouts result_tilings rhs_batching_dimensions "
     "rhs_contracting_dimensions scatter_dims_to_operand_dims scatter_indices_batching_dims slice_sizes "
     "source_target_pairs start_index_map start_indices start_indices_batching_dims strides update_window_dims",
     {}},
    {"algorithm channel_handle dimension_numbers dot_dimension_numbers scatter_dimension_numbers",
     {.form = Form::kRecord}},
    {"channel_id channel_type index_vector_dim input_batch_dimension input_feature_dimension "
     "kernel_input_feature_dimension kernel_output_feature_dimension output_batch_dimension output_feature_dimension "
     "version",
     {"0"}},
    {"api_version batch_group_count feature_group_count", {"1"}},
    {"dimension", {"-1"}},
    {"allow_imprecise_accumulation has_dynamic_root has_side_effect indices_are_sorted is_host_transfer is_reverse "
     "is_stable lower unique_indices use_global_device_ids",
     {"false"}},
    {"largest", {"true"}},
    {"backend_config infeed_config outfeed_config", {"\"\""}},
    {"composite_attributes", {"{}"}},
    {"compare_type", {"NOTYPE"}},
    {"custom_call_schedule", {"NONE"}},
    {"result_accuracy", {"result_accuracy<mode = DEFAULT>"}},
    {"base_dilations lhs_dilation rhs_dilation window_dilations window_dimensions window_strides", {"1", Form::kEach}},
    {"padding", {"0", Form::kEach}},
    {"window_reversal", {"false", Form::kEach}},
    {"precision_config", {"DEFAULT", Form::kEach}},
});

constexpr auto kShardyAttributes = std::to_array<NameRow<OwnAttribute>>({
    {"reduction_op", {.usual = "sum", .enumerators = "sum max min"}},
    {"allowed_direction", {.enumerators = "NONE FORWARD BACKWARD BOTH"}},
});

// A name is metadata here. Those that count are written again, under "interface.*".
constexpr auto kFacets = std::to_array<NameRow<Facet>>({
    {"jax.arg_info jax.result_info mhlo.original_value sym_visibility tf._user_specified_name tf.versions "
     "_user_specified_name _output_shapes _class tf.entry_function tf._construction_context "
     "tf._input_shapes tf._original_func_name generated_gradient _has_manual_control_dependencies",
     Facet::kMetadata},
    {"interface.name interface.module interface.entry tf_saved_model.index_path export.in_tree export.out_tree "
     "export.in_avals export.out_avals export.disabled_safety_checks",
     Facet::kInterface},
    {"channel_id", Facet::kIdentifier},
    {"mhlo.layout_mode operand_layouts result_layouts layout result_layout xla_shape", Facet::kLayout},
    {"mhlo.sharding mhlo.spmd_output_sharding mhlo.spmd_parameters_shardings sdy.sharding sdy.sharding_rule sharding "
     "in_shardings out_shardings out_sharding _XlaSharding export.in_shardings export.out_shardings "
     "export.in_shardings_hlo export.out_shardings_hlo",
     Facet::kSharding},
    {"backend_config mhlo.backend_config", Facet::kBackendConfig},
    {"jax.buffer_donor tf.aliasing_output mhlo.input_output_alias", Facet::kDonation},
});

Purity purityOf(const OpName& op) {
  if (const Purity* listed = op.isHlo ? findByName<kHloPurities>(op.mnemonic()) : nullptr) return *listed;
  if (op.isTerminator || op.traits.opClass == OpClass::kConstant || op.full == "func.call") return Purity::kTotal;
  if (op.isHlo && op.traits.opClass != OpClass::kCollective) return Purity::kTotal;
  return op.mayFollowReferences ? Purity::kWrites : Purity::kPartial;
}

}  // namespace

OpName::OpName(std::string name) : full(std::move(name)) {
  isHlo = dialect() == "stablehlo" || dialect() == "mhlo" || dialect() == "chlo";
  isTerminator = std::ranges::any_of(kTerminatorEndings, [this](std::string_view end) { return full.ends_with(end); });
  isDataflow = dialect() == "tfg" || (dialect() == "tf_executor" && mnemonic() != "graph");
  mayFollowReferences = std::ranges::count(kValueDialects, dialect()) == 0;
  if (!isHlo && dialect() == full) return;
  if (const OpTraits* found = findByName<kTraits>(isHlo ? mnemonic() : full)) traits = *found;
  if (const Effect* found = findByName<kEffects>(full)) traits.effect = *found;
  const bool isForeign = mayFollowReferences && std::ranges::count(kReferenceDialects, dialect()) == 0;
  if (isForeign && !mnemonic().starts_with("const")) traits.effect = Effect::kWrites;
  if (isTerminator) traits.effect = Effect::kPure;
  if (const Law* found = findByName<kLaws>(isHlo ? mnemonic() : full)) traits.law = *found;
  if (isDataflow) traits.law = Law::kSteers;
  traits.purity = purityOf(*this);
}

Callee OpName::regionBinding(std::size_t index) const {
  if (isHlo && mnemonic() == "while") return {.binding = index == 0 ? Binding::kLoopCondition : Binding::kLoopBody};
  if ((isHlo && (mnemonic() == "case" || mnemonic() == "if")) || full == "scf.if")
    return {.binding = Binding::kBranch, .firstOperand = 1};
  return {.binding = traits.opClass == OpClass::kFusion || full == "sdy.named_computation" ? Binding::kCall
                                                                                           : Binding::kOpaque};
}

std::string OpName::regionRole(std::size_t index, std::size_t regionCount) const {
  std::string_view roles = traits.roles;
  for (std::size_t i = 0; i < index && !roles.empty(); ++i) takeWord(roles);
  if (!roles.empty()) return std::string(takeWord(roles));
  if (mnemonic() == "case") return "branch " + std::to_string(index);
  return regionCount == 1 ? "body" : "region " + std::to_string(index);
}

bool OwnAttribute::isDefault(std::string_view plainText) const {
  if (plainText == "[]") return true;
  if (form != Form::kEach) return plainText == usual;
  constexpr std::string_view kBetween = "[], ";
  while (true) {
    plainText.remove_prefix(std::min(plainText.find_first_not_of(kBetween), plainText.size()));
    if (plainText.empty()) return true;
    if (plainText.substr(0, plainText.find_first_of(kBetween)) != usual) return false;
    plainText.remove_prefix(usual.size());
  }
}

const OwnAttribute* findOwnAttribute(const OpName& op, std::string_view key) {
  static constexpr OwnAttribute kTrueByDefault{"true"};
  if (!op.isHlo && op.dialect() != "sdy") return nullptr;
  if (key == "is_stable" && (op.mnemonic() == "top_k" || op.mnemonic() == "topk")) return &kTrueByDefault;
  return op.isHlo ? findByName<kOwnAttributes>(key) : findByName<kShardyAttributes>(key);
}

Facet facetOf(std::string_view key) {
  const Facet* found = findByName<kFacets>(key);
  return found == nullptr ? Facet::kMeaning : *found;
}

std::string_view takeWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

std::string enumerator(std::string_view words, std::int64_t index) {
  for (std::int64_t i = 0; i < index && !words.empty(); ++i) takeWord(words);
  return words.empty() || index < 0 ? std::to_string(index) : std::string(takeWord(words));
}

}  // namespace opdiff::mlir

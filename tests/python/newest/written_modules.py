"""HLO modules that between them have the opcodes and attributes which JAX programs on a CPU lack. Model-written.

XLA must parse them, but does not check their shapes.
"""

PRELUDE = """
sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }
step { e = f32[] parameter(0) f = f32[] parameter(1) ROOT g = (f32[], f32[]) tuple(e, f) }
twice { h = f32[8] parameter(0) ROOT i = f32[8] add(h, h) }
fused { j = f32[8] parameter(0) ROOT l = f32[8] negate(j) }
ENTRY main {
  v = f32[8] parameter(0)
  m = f32[8,8] parameter(1)
  n = s32[8] parameter(2)
  image = f32[1,8,8] parameter(3)
  zero = f32[] constant(0)
  t = token[] after-all()
"""
CONVOLUTION = "f32[1,8,8] convolution(image, image), window={size=1}, dim_labels=b0f_0io->b0f"
REDUCE = "f32[8] all-reduce(v), to_apply=sum, channel_id=1, use_global_device_ids=true, replica_groups="
CALL = 'f32[8] custom-call(v), custom_call_target="f"'
DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"
START = "((f32[8]), f32[8], s32[])"
SHARDINGS = [
    "replicated",
    "manual",
    "unreduced",
    "maximal device=2",
    "unknown shard_as 1",
    "devices=[2,2]0,2,1,3",
    "devices=[2,2]3,0,1,2 shard_like 4",
    "devices=[2,2]<=[2,2]T(0,1)",
    'devices=[2,1,2]<=[2,2]T(1,0) last_tile_dim_replicate metadata={op_name="p"}',
    "devices=[2,1,2,2]<=[8] last_tile_dims={manual, replicated}",
    "maximal_mesh[device_id=3]",
    "mesh[], replicated",
    "mesh['a'=2,'b'=1], manual",
    "mesh['a'=2,'b'=2], device_ids=(0,2,3,1), unreduced",
    "mesh['a'=2,'b'=2], [{}, {}]",
    "mesh['a'=2,'b'=2], [{'a', 'b'}, {}], metadata={op_name=\"p\"}",
    "mesh['a'=2,'b'=2], device_ids=([2,2]T(1,0)), [{'a', ?}, {}], manual={'b'}",
    "mesh['a'=2,'b'=4], [{'a'}, {?}], replicated={'b':(1)2}, unreduced={'b':(2)2}",
]
GROUPS = [
    "{{0,1},{2,3}}",
    "{{0,3,1},{2}}",
    "[2,2]<=[2,2]T(1,0)",
    "[8,8]<=[4,4,4]T(2,0,1)",
    "mesh['a'=2,'b'=2] {'a'}",
    "mesh['a'=2,'b'=2], device_ids=(0,2,3,1) {'b'}",
    "mesh['a'=4,'b'=8], device_ids=([8,4]T(1,0)) {'b':(2)4,'a'}",
]
ELEMENTS = "s2 s4 s8 s16 s64 u2 u4 u8 u16 u32 u64 f16 bf16 f64 f4e2m1fn f8e3m4 f8e4m3 f8e4m3fn f8e5m2 f8e8m0fnu"

# Each is the right-hand side of an instruction, which is named x, and any further instructions.
INSTRUCTIONS = {
    "convolution": [
        CONVOLUTION,
        CONVOLUTION + ", convolution_kind=wgrad",
        CONVOLUTION + ", sparsity_config={rhs={sparsity=1x4 dimension=1 stride=1}}",
        CONVOLUTION + ", sparsity_config={lhs={sparsity=2x4 dimension=0 stride=2}}",
        CONVOLUTION + ", batch_group_count=2, operand_precision={high,highest}",
        CONVOLUTION.replace("size=1", "size=3 stride=2 pad=-1_2 lhs_dilate=2 rhs_dilate=3 rhs_reversal=1"),
    ],
    "dot": [
        f"f32[8,8] dot(m, m), {DOT}, algorithm=dot_bf16_bf16_f32_x9",
        f"f32[8,8] scaled-dot(m, m, m, m), {DOT}",
        f"f32[8,8] ragged-dot(m, image, n), {DOT}, lhs_ragged_dims={{0}}, rhs_group_dims={{0}}",
    ],
    "arithmetic": [
        "s32[8] mulhi(n, n)",
        "s8[8] stochastic-convert(v, n)",
        "f32[8] logistic(v), result_accuracy={mode=highest}",
        "f32[8] tanh(v), result_accuracy={tolerance={atol=0.123456789,rtol=1e-9,ulps=2}}",
        "f32[8] reduce-precision(v), exponent_bits=5, mantissa_bits=0",
        "pred[8] compare(v, v), direction=LT, type=TOTALORDER",
        "pred[8] compare(n, n), direction=GE, type=SIGNED",
        "f32[8] map(v, v), dimensions={0}, to_apply=sum",
    ],
    "normalisation": [
        "f32[8,8] batch-norm-inference(m, v, v, v, v), epsilon=1.2345679e-5, feature_index=0",
        "(f32[8,8], f32[8], f32[8]) batch-norm-training(m, v, v), epsilon=0.001, feature_index=1",
        "(f32[8,8], f32[8], f32[8]) batch-norm-grad(m, v, v, v, m), epsilon=0, feature_index=1",
    ],
    "linear_algebra": [
        "f32[8,8] cholesky(m)",
        "f32[8,8] cholesky(m), lower=true",
        "f32[8,8] triangular-solve(m, m), left_side=true, unit_diagonal=true, transpose_a=ADJOINT",
        "c64[5] fft(v), fft_type=RFFT, fft_length={8}",
    ],
    "ordering": [
        "(f32[2], s32[2]) topk(v), k=2, largest=true",
        "(f32[2], s32[2]) topk(v), k=2, largest=false",
        "(f32[8], f32[]) scan(v, zero), dimensions={0}, num_carries=1, to_apply=step",
        "(f32[8], f32[8]) scan(v, v), dimensions={0}, num_carries=0, is_reverse=true, is_associative=true,"
        " to_apply=step",
    ],
    "shapes": [
        "f32[2,4] reshape(v), inferred_dimension=0",
        "f32[10] pad(v, zero), padding=1_1",
        "f32[] slice(zero), slice={}",
        "f32[<=8] set-dimension-size(v, n), dimensions={0}",
        "s32[] get-dimension-size(v), dimensions={0}",
        "f32[<=8] dynamic-reshape(v, n)",
        "f32[?,8] bitcast(m)",
        "bf16[8,8]{0,1:T(8,128)(2,1)L(4)E(16)S(1)SC(0:4)} copy(m)",
        'b(f32[8,8]{0,1}) custom-call(m), custom_call_target="Pin"',
    ],
    "random": [
        "f32[8] rng(zero, zero), distribution=rng_normal",
        "(s32[8], u32[8]) rng-bit-generator(n), algorithm=rng_default",
        "u64[2] rng-get-and-update-state(), delta=0",
    ],
    "custom_call": [
        CALL + ", operand_layout_constraints={f32[8]{0}}, api_version=API_VERSION_TYPED_FFI",
        CALL + ', backend_config={"b": [1, 2], "a": "}"}, custom_call_has_side_effect=true, schedule=SCHEDULE_LATEST',
        CALL + ', backend_config="\\001\\n", output_to_operand_aliasing={{}: (0, {})}',
        CALL + ", window={size=2}, dim_labels=b?f_io?->bf?, feature_group_count=2, padding_type=PADDING_SAME",
        CALL + ", called_computations={sum, twice}",
        CALL + ", literal=s32[2]{0} {1, 2}",
        CALL + ", literal=( f32[2]{0} {1, 2.5}, ( s32[] 3, pred[] true ) )",
    ],
    "collectives": [
        *(REDUCE + groups for groups in GROUPS),
        "f32[8] all-reduce(v), to_apply=sum, replica_groups={{0,1}}, constrain_layout=true",
        "f32[8] collective-broadcast(v), replica_groups={{1,0}}, channel_id=2",
        "f32[8] ragged-all-to-all(v, v, n, n, n, n), replica_groups={{0,1}}",
        "f32[8,8] collective-permute(m, m, tuple(zero, zero), tuple(zero, zero)), source_target_pairs={{0,1}},"
        " slice_sizes={{4,8}}",
        "u32[] replica-id()",
    ],
    "asynchronous": [
        "f32[8] all-reduce-start(v), to_apply=sum, replica_groups={{0,1}}\n y = f32[8] all-reduce-done(x)",
        "(f32[8], f32[16]) all-gather-start(v), dimensions={0}, replica_groups={{0,1}}\n"
        " y = f32[16] all-gather-done(x)",
        "(f32[8], f32[8]) collective-permute-start(v), source_target_pairs={{0,1}}\n"
        " y = f32[8] collective-permute-done(x)",
        "(f32[8], f32[8], u32[]) copy-start(v), cross_program_prefetch_index=0\n y = f32[8] copy-done(x)",
        f"{START} async-start(v), calls=fused\n y = {START} async-update(x)\n z = f32[8] async-done(y)",
        f"{START} reduce-scatter-start(v), dimensions={{0}}, replica_groups={{{{0,1}}}}, to_apply=sum\n"
        " y = f32[8] reduce-scatter-done(x)",
        f'{START} custom-call-start(v), custom_call_target="f", backend_config="c", frontend_attributes={{a="1"}}\n'
        f" y = {START} custom-call-update(x)\n z = f32[8] custom-call-done(y)",
        f"{START} fusion-start(v), kind=kLoop, calls=fused\n y = f32[8] fusion-done(x)",
        f"{START} slice-start(v), slice={{[0:8]}}\n y = f32[8] slice-done(x), control-predecessors={{m}}",
        f'{START} negate-start(v), async_execution_thread="host"\n y = f32[8] negate-done(x)',
    ],
    "transfers": [
        '(f32[8], token[]) infeed(t), infeed_config="a"',
        'token[] outfeed(v, t), outfeed_shape=f32[8]{0}, outfeed_config="\\002"',
        "(f32[8], u32[], token[]) send(v, t), channel_id=1\n y = token[] send-done(x), channel_id=1",
        "(f32[8], u32[], token[]) recv(t), channel_id=2, is_host_transfer=true\n"
        " y = (f32[8], token[]) recv-done(x), channel_id=2, is_host_transfer=true",
        "f32[8] add-dependency(v, t)",
    ],
    "annotations": [
        *(f"f32[8,8] copy(m), sharding={{{sharding}}}" for sharding in SHARDINGS),
        "(f32[8], f32[8]) tuple(v, v), sharding={{replicated}, {devices=[4]0,1,2,3}}",
        'f32[8] domain(v), domain={kind="sharding", entry={maximal device=0}, exit={devices=[2]0,1}}',
        "(f32[8], f32[8]) parameter(4), parameter_replication={true,false}",
        'f32[8] copy(v), origin={{"old"}}, statistics={visualizing_index=0,load=0.5}',
        'f32[8] copy(v), frontend_attributes={a="1",b={"c":2}}, metadata={op_name="a" scheduling_name="b"}',
        "f32[8] fusion(v), kind=kCustom, calls=fused, output_to_operand_aliasing={{}: (0, {})}",
        'f32[8] call(v), to_apply=twice, is_composite=true, frontend_attributes={composite.name="a.b"}',
    ],
    "constants": [
        *(f"{element}[2] constant({{1, 1}})" for element in ELEMENTS.split()),
        "c64[2] constant({(1, -2), (inf, 0.1)})",
        "f32[2,2]{0,1} constant({{1, 2}, {-0.0, nan}})",
    ],
}

HEADERS = [
    "is_scheduled=true",
    "input_output_alias={ {}: (0, {}, must-alias) }",
    "buffer_donor={ (1, {}), (0, {}) }",
    'frontend_attributes={a="1"}',
    'origin_recovery_table={ {"a"} : {"b"}, "ENTRY r { p = f32[8] parameter(0) ROOT q = f32[8] negate(p) }" }',
]


def module(instruction, header=""):
    return f"HloModule m{header and ', '}{header}\n{PRELUDE}  x = {instruction}\n}}\n"


MODULES = {
    **{f"{kind}-{i}": module(each) for kind, some in INSTRUCTIONS.items() for i, each in enumerate(some)},
    **{f"header-{i}": module("f32[8] negate(v)", header) for i, header in enumerate(HEADERS)},
}

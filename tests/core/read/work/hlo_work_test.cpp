#include "core/base/saturating.h"
#include "tests/core/read/hlo/hlo_support.h"
#include "tests/core/read/work/work_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Hlo hloAround(const std::string& instructions, const std::string& computations = "") {
  return Hlo(R"(HloModule m
    plus { p = f32[] parameter(0) q = f32[] parameter(1) ROOT s = f32[] add(p, q) }
    )" + computations +
             R"(
    ENTRY main {
      a = f32[4,8] parameter(0)
      b = f32[8,2] parameter(1)
      square = f32[8,8] parameter(2)
      i = s32[] parameter(3)
      zero = f32[] constant(0)
      )" + instructions +
             "\n}");
}

// Of the instruction named x.
std::string hloWorkOf(const std::string& instructions, const std::string& computations = "") {
  const Hlo hlo = hloAround(instructions, computations);
  return workText(hlo.module(), hlo.id("x"));
}

TEST_CASE("HLO's arithmetic is counted as XLA counts it", "[work]") {
  CHECK(hloWorkOf("x = f32[4,8] add(a, a)") == "32 flops, 384 bytes");
  CHECK(hloWorkOf("x = f32[4,8] tanh(a)") == "32 transcendentals, 256 bytes");
  CHECK(hloWorkOf("x = s4[4,8]{1,0:E(4)} convert(a)") == "32 flops, 144 bytes");
  CHECK(hloWorkOf("x = f32[<=4,8] negate(a)") == "32 flops, 256 bytes");
  CHECK(hloWorkOf("x = f32[4,2] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}") ==
        "128 flops, 224 bytes");
  CHECK(hloWorkOf("x = f32[4,8] sort(a), dimensions={1}, to_apply=plus") == "160 flops, 256 bytes");
  CHECK(hloWorkOf("x = c64[4,5] fft(a), fft_type=RFFT, fft_length={8}") == "768 flops, 288 bytes");
  CHECK(hloWorkOf("x = f32[8,8] cholesky(square)") == "170 flops, 256 bytes");
  CHECK(hloWorkOf("x = f32[8,2] triangular-solve(square, b), left_side=true") == "256 flops, 256 bytes");
  CHECK(hloWorkOf("x = f32[5] rng(zero, zero), distribution=rng_uniform") == "5 transcendentals, 28 bytes");
}

TEST_CASE("a ragged dot meets one group for each row, whichever axis is ragged", "[work]") {
  CHECK(hloWorkOf(R"(r = f32[3,8,2] parameter(4) g = s32[3] parameter(5)
    x = f32[4,2] ragged-dot(a, r, g), lhs_contracting_dims={1}, rhs_contracting_dims={1}, lhs_ragged_dims={0},
      rhs_group_dims={0})") == "128 flops, 364 bytes");
  CHECK(hloWorkOf(R"(g = s32[3] parameter(4)
    x = f32[3,4,2] ragged-dot(a, b, g), lhs_contracting_dims={1}, rhs_contracting_dims={0}, lhs_ragged_dims={1})") ==
        "128 flops, 300 bytes");
}

TEST_CASE("a reducer is counted by its applications", "[work]") {
  CHECK(hloWorkOf("x = f32[4] reduce(a, zero), dimensions={1}, to_apply=plus") == "148 bytes, 28 applications");
  CHECK(hloWorkOf("x = f32[4,8] map(a, a), to_apply=plus") == "384 bytes, 32 applications");
  CHECK(hloWorkOf("x = f32[2,4] reduce-window(a, zero), window={size=2x2 stride=2x2}, to_apply=plus") ==
        "164 bytes, 24 applications");
  CHECK(hloWorkOf("x = f32[4,8] reduce-window(a, zero), window={size=1x15 pad=0_0x7_7}, to_apply=plus") ==
        "260 bytes, 11 applications");
  CHECK(hloWorkOf(R"(s = f32[2,4] parameter(4)
    x = f32[4,8] select-and-scatter(a, s, zero), window={size=2x2 stride=2x2}, select=plus, scatter=plus)") ==
        "292 bytes, 24 applications, 8 of the second");
  CHECK(hloWorkOf("at = s32[4,1] parameter(4) x = f32[8,8] scatter(square, at, a), to_apply=plus") ==
        "400 bytes, 32 applications");
}

TEST_CASE("HLO's moves cost the bytes that they touch", "[work]") {
  CHECK(hloWorkOf("x = f32[32] bitcast(a)").empty());
  CHECK(hloWorkOf("x = (f32[4,8], f32[8,2]) tuple(a, b)") == "16 bytes");
  CHECK(hloWorkOf("x = f32[8,4]{1,0} transpose(a), dimensions={1,0}") == "256 bytes");
  CHECK(hloWorkOf("x = f32[8,4]{0,1} transpose(a), dimensions={1,0}").empty());
  CHECK(hloWorkOf("x = f32[1,8] slice(a), slice={[0:1],[0:8]}") == "64 bytes");
  CHECK(hloWorkOf("x = f32[1,8] dynamic-slice(a, i, i), dynamic_slice_sizes={1,8}") == "68 bytes");
  CHECK(hloWorkOf("x = f32[8,8] dynamic-update-slice(square, b, i, i)") == "132 bytes");
  CHECK(hloWorkOf("t = (f32[4,8], f32[8,2]) tuple(a, b) x = (f32[4,8], f32[8,2]) opt-barrier(t)") == "208 bytes");
}

TEST_CASE("a fusion costs the bytes at its border", "[work]") {
  // One shared read of 128, a slice of 32, a reshape's own read of 128, a table of 8, and results of 128 and 32.
  CHECK(hloWorkOf("x = (f32[4,8], f32[1,8]) fusion(a), kind=kLoop, calls=f", R"(f {
    u = f32[4,8] parameter(0) n = f32[4,8] negate(u) m = f32[4,8] multiply(n, u) r = f32[32] reshape(u)
    table = f32[2] constant({1, 2}) one = f32[] constant(1) row = f32[1,8] slice(u), slice={[0:1],[0:8]}
    ROOT t = (f32[4,8], f32[1,8]) tuple(m, row) })") == "456 bytes");
  const std::string update = R"(f { u = f32[8,8] parameter(0) v = f32[8,2] parameter(1) j = s32[] parameter(2)
    ROOT d = f32[8,8] dynamic-update-slice(u, v, j, j) })";
  const Hlo hlo = hloAround("x = f32[8,8] fusion(square, b, i), kind=kLoop, calls=f", update);
  CHECK(workText(hlo.module(), hlo.id("x")) == "132 bytes");
  CHECK(habitsOf(hlo.module(), hlo.id("x")).updatesInPlace);
  CHECK_FALSE(habitsOf(hlo.module(), hlo.id("x")).isElementwise);
  // The inner fusion is looked through, to the slice.
  CHECK(hloWorkOf("x = f32[1,8] fusion(a), kind=kLoop, calls=f", R"(
    g { w = f32[4,8] parameter(0) ROOT n = f32[4,8] negate(w) }
    f { u = f32[4,8] parameter(0) inner = f32[4,8] fusion(u), kind=kLoop, calls=g
        ROOT row = f32[1,8] slice(inner), slice={[0:1],[0:8]} })") == "64 bytes");
}

TEST_CASE("an asynchronous collective is counted once, by its start", "[work]") {
  const Hlo hlo =
      hloAround(R"(
    gather = f32[8,8] all-gather(a), dimensions={0}
    gs = (f32[4,8], f32[8,8]) all-gather-start(a), dimensions={0}
    gd = f32[8,8] all-gather-done(gs)
    rs = f32[4,8] all-reduce-start(a), to_apply=plus
    ss = ((f32[4,8]), f32[2,8]) reduce-scatter-start(a), dimensions={0}, to_apply=plus
    ps = (f32[4,8], f32[4,8], u32[], u32[]) collective-permute-start(a), source_target_pairs={{0,1}}
    ws = ((f32[4,8]), f32[4,8]) async-start(a), calls=wrapped
    wd = f32[4,8] async-done(ws)
    k = token[] after-all()
    out = (f32[4,8], u32[], token[]) send(a, k), channel_id=1
    in = (f32[8,2], u32[], token[]) recv(k), channel_id=2
    host = (f32[8,2], u32[], token[]) recv(k), channel_id=3, is_host_transfer=true)",
                "wrapped { u = f32[4,8] parameter(0) ROOT inner = f32[4,8] all-to-all(u), dimensions={0} }");
  std::vector<std::int64_t> sent;
  for (const char* name : {"gather", "gs", "gd", "rs", "ss.wrapped", "ps", "ws", "inner", "wd", "out", "in", "host"})
    sent.push_back(workOf(hlo.module(), hlo.id(name)).collectiveBytes);
  CHECK(sent == std::vector<std::int64_t>{256, 256, 0, 128, 128, 128, 0, 128, 0, 128, 64, 0});
  CHECK(workOf(hlo.module(), hlo.id("ss")).collectiveBytes == 0);
  CHECK(workOf(hlo.module(), hlo.id("rs")).flops == 32);
  Lines starts;
  Lines ends;
  for (const NodeId id : hlo.entry().nodes) {
    if (habitsOf(hlo.module(), id).startsAsync) starts.push_back(hlo.module().node(id).name.str());
    if (habitsOf(hlo.module(), id).endsAsync) ends.push_back(hlo.module().node(id).name.str());
  }
  CHECK(starts == Lines{"gs", "rs", "ss", "ps", "ws", "out", "in", "host"});
  CHECK(ends == Lines{"gd", "wd"});
}

TEST_CASE("a convolution costs the same in cuDNN, forwards and backwards", "[work]") {
  // 2 × batch 2 × 3 × 5 features × 13 pairs: five windows of three, less one at each end.
  const auto flopsOf = [](const std::string& call, const std::string& target) {
    const Hlo hlo =
        hloAround("in = f32[2,9,3] parameter(4) k = f32[3,3,5] parameter(5) out = f32[2,5,5] parameter(6) x = " + call +
                  ", window={size=3 stride=2 pad=1_1}, dim_labels=b0f_0io->b0f" +
                  (target.empty() ? "" : ", custom_call_target=\"__cudnn$conv" + target + "\""));
    return workOf(hlo.module(), hlo.id("x")).flops;
  };
  CHECK(flopsOf("f32[2,5,5] convolution(in, k)", "") == 780);
  CHECK(flopsOf("(f32[2,5,5], u8[0]) custom-call(in, k)", "Forward") == 780);
  CHECK(flopsOf("(f32[2,9,3], u8[0]) custom-call(out, k)", "BackwardInput") == 780);
  CHECK(flopsOf("(f32[3,3,5], u8[0]) custom-call(in, out)", "BackwardFilter") == 780);
}

TEST_CASE("library calls are decoded, markers are free, and other calls are unknown", "[work]") {
  CHECK(hloWorkOf(R"(x = (f32[4,2], s8[4096]) custom-call(a, b), custom_call_target="__cublas$lt$matmul",
    backend_config={"gemm_backend_config": {"dot_dimension_numbers": {"lhs_contracting_dimensions": ["1"],
      "rhs_contracting_dimensions": ["0"]}}})") == "128 flops, 224 bytes");
  CHECK(hloWorkOf(R"(x = f32[4,2] custom-call(a, b), custom_call_target="__cublas$gemm")") == "224 bytes, unknown");
  CHECK(hloWorkOf(R"(x = f32[2,8] custom-call(b, square), custom_call_target="__onednn$matmul",
    backend_config={"onednn_matmul_config": {"transpose_a": true}})") == "256 flops, 384 bytes");
  CHECK(hloWorkOf(R"(x = f32[4,8] custom-call(a), custom_call_target="tpu_custom_call", backend_config={
    "custom_call_config": {"cost_estimate": {"flops": 7, "transcendentals": 5, "bytes_accessed": 3}}})") ==
        "7 flops, 5 transcendentals, 3 bytes");
  CHECK(hloWorkOf(R"(x = f32[4,8] custom-call(a), custom_call_target="Sharding")").empty());
  CHECK(hloWorkOf(R"(x = f32[4,8] custom-call(a), custom_call_target="xla.sdy.FuncResultSharding")").empty());
  CHECK(hloWorkOf(R"(x = f32[4,8] custom-call(a), custom_call_target="my_kernel")") == "unknown");
  CHECK(hloWorkOf("x = f32[4,8] new-op(a)") == "unknown");
}

TEST_CASE("HLO that makes no sense has unknown work, and huge work saturates", "[work]") {
  for (const char* instruction :
       {"f32[4,2] dot(a, b), lhs_contracting_dims={2}", "f32[4,2] dot(a, b), lhs_contracting_dims={-1}",
        "f32[4,2] dot(a, b), lhs_contracting_dims={one}",
        "f32[4,2] dot(a, b), lhs_contracting_dims={99999999999999999999}", "f32[4,2] dot()", "f32[?,8] negate(a)",
        "f32[4,2] convolution(a, b)", "f32[4,2] convolution(a, b), dim_labels=b0f_0io->b0f",
        "f32[4,8] reduce-window(a, zero), window={size=0x-3}", "c64[4,8] fft(a), fft_length={-8}",
        "f32[] cholesky(zero)", "f32[4,8] scatter()", "f32[4,8] fusion(a)", "f32[8,8] all-gather-start(a)"}) {
    CAPTURE(instruction);
    const Hlo hlo = hloAround(std::string("x = ") + instruction);
    const OpWork work = workOf(hlo.module(), hlo.id("x"));
    CHECK(work.isUnknown);
    CHECK(work.flops == 0);
    CHECK(work.applications[0] == 0);
  }
  const Hlo huge = hloAround(
      "h = f32[1000000000,1000000000] parameter(4) "
      "x = f32[1000000000,1000000000] dot(h, h), lhs_contracting_dims={1}");
  CHECK(workOf(huge.module(), huge.id("x")).flops == kSaturated);
  CHECK(workOf(huge.module(), huge.id("x")).bytesAccessed == kSaturated);
}

TEST_CASE("HLO's aliases and donors are its donations", "[work]") {
  const Hlo hlo(R"(HloModule m, input_output_alias={ {0}: (2, {0}, may-alias), {1}: (0, {}, must-alias), {2}: (7, {}) },
      buffer_donor={ (2, {1,1}), (0, {}) }
    ENTRY main {
      a = f32[4] parameter(0)
      kept = f32[4] parameter(1)
      t = (f32[2], (f32[100], s8[3])) parameter(2)
    })");
  CHECK(donatedIn(hlo.module()) == Donated{{0, 16}, {2, 11}});
  CHECK(donatedIn(hloAround("").module()).empty());
}

}  // namespace
}  // namespace opdiff::test

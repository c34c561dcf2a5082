#include "core/view/outline/telling_ops.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"

namespace opdiff {
namespace {

struct OpSpelling {
  // In lower case, without a dialect, dashes and underscores.
  std::string_view text;
  TellingOp kind;
  bool isWholeName = false;
};

// The first that fits counts.
constexpr std::array kOpSpellings{
    OpSpelling{"attention", TellingOp::kAttention},
    OpSpelling{"attn", TellingOp::kAttention},
    OpSpelling{"fmha", TellingOp::kAttention},
    OpSpelling{"conver", TellingOp::kOther},
    OpSpelling{"conv", TellingOp::kConvolution},
    OpSpelling{"dot", TellingOp::kDot, true},
    OpSpelling{"dotgeneral", TellingOp::kDot},
    OpSpelling{"matmul", TellingOp::kDot},
    OpSpelling{"gemm", TellingOp::kDot},
    OpSpelling{"fullyconnected", TellingOp::kDot},
    OpSpelling{"einsum", TellingOp::kDot},
    OpSpelling{"done", TellingOp::kOther},
    OpSpelling{"allgather", TellingOp::kAllGather},
    OpSpelling{"allreduce", TellingOp::kAllReduce},
    OpSpelling{"reducescatter", TellingOp::kReduceScatter},
    OpSpelling{"alltoall", TellingOp::kAllToAll},
    OpSpelling{"collectivepermute", TellingOp::kPermute},
    OpSpelling{"topk", TellingOp::kTopK},
    OpSpelling{"concat", TellingOp::kConcatenation},
    OpSpelling{"pool", TellingOp::kPooling},
    OpSpelling{"selectandscatter", TellingOp::kPooling},
    OpSpelling{"gather", TellingOp::kGather},
    OpSpelling{"embeddinglookup", TellingOp::kGather},
    OpSpelling{"scatter", TellingOp::kScatter},
    OpSpelling{"apply", TellingOp::kUpdate},
    OpSpelling{"assignsub", TellingOp::kUpdate},
    OpSpelling{"softmax", TellingOp::kSoftmax},
    OpSpelling{"log", TellingOp::kLogarithm, true},
    OpSpelling{"rsqrt", TellingOp::kInverseRoot, true},
    OpSpelling{"batchnorm", TellingOp::kInverseRoot},
    OpSpelling{"reduce", TellingOp::kReduction, true},
    OpSpelling{"sum", TellingOp::kReduction, true},
    OpSpelling{"mean", TellingOp::kReduction, true},
    OpSpelling{"exp", TellingOp::kExponential, true},
    OpSpelling{"exponential", TellingOp::kExponential, true},
};

struct OpWords {
  // Empty where it is not worth a count, or names no part.
  std::string_view noun;
  std::string_view part;
};

constexpr std::array<OpWords, OpTally().size()> kOpWords{{
    {"", "attention gradient"},
    {"", "attention"},
    {"", "mixture-of-experts"},
    {"", "weight gradients"},
    {"", "embedding"},
    {"convolution", "convolution"},
    {"dot", "dense"},
    {"all-gather", ""},
    {"all-reduce", ""},
    {"reduce-scatter", ""},
    {"all-to-all", ""},
    {"collective-permute", ""},
    {"gather", "embedding"},
    {"scatter", "scatter"},
    {"update", "weight updates"},
    {"pooling op", "pooling"},
    {"", "top-k"},
    {"", "log-softmax"},
    {"", "softmax"},
    {"", "normalisation"},
    {"", "gather"},
    {"reduction", "reduction"},
    {},
    {},
    {},
}};

constexpr std::size_t kMostOpsCounted = 2;

std::int32_t countOf(const OpTally& tally, TellingOp kind) { return tally[static_cast<std::size_t>(kind)]; }

// Whether a name leaves these ops out, where `isFirst` says that it has no word yet.
bool goesUnsaid(const OpTally& tally, TellingOp kind, bool isFirst) {
  using enum TellingOp;
  const bool isLogSoftmax = countOf(tally, kLogarithm) > 0 && countOf(tally, kSoftmax) > 0;
  const auto coversProducts = [&](TellingOp purpose) {
    return countOf(tally, purpose) >= countOf(tally, kDot) + countOf(tally, kConvolution);
  };
  switch (kind) {
    case kWeightGradient:
    case kOneHotProduct: return !coversProducts(kind);
    case kConvolution: return std::ranges::any_of(kPurposesOfProducts, coversProducts);
    case kDot:
      return std::ranges::any_of(kPurposesOfProducts, coversProducts) ||
             countOf(tally, kAttention) + countOf(tally, kAttentionGradient) + countOf(tally, kRouter) > 0;
    case kLogarithm: return !isLogSoftmax;
    case kSoftmax: return isLogSoftmax;
    default: return !isFirst && (kind == kAttention || kind > kSoftmax);
  }
}

}  // namespace

TellingOp tellingOpOf(const Node& node) {
  std::string_view written = node.op.view();
  written = node.needsDetail && !node.detail.empty() ? node.detail.view() : written.substr(written.rfind('.') + 1);
  std::string name = absl::AsciiStrToLower(toAbsl(written));
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  const auto* found = std::ranges::find_if(kOpSpellings, [&](const OpSpelling& spelling) {
    return spelling.isWholeName ? name == spelling.text : name.find(spelling.text) != std::string::npos;
  });
  if (found == kOpSpellings.end()) return TellingOp::kOther;
  const bool isGradient = name.find("backward") != std::string::npos || name.find("bwd") != std::string::npos;
  return found->kind == TellingOp::kAttention && isGradient ? TellingOp::kAttentionGradient : found->kind;
}

TellingOps kindsIn(const OpTally& tally) {
  TellingOps kinds = 0;
  for (std::size_t kind = 0; kind < tally.size(); ++kind) {
    if (tally[kind] > 0) kinds |= setOf(static_cast<TellingOp>(kind));
  }
  return kinds;
}

bool holdsAny(const OpTally& tally, TellingOps kinds) { return (kindsIn(tally) & kinds) != 0; }

std::string describeOps(const OpTally& tally) {
  std::vector<std::string> counts;
  bool listsCollectives = false;
  for (std::size_t kind = 0; kind < tally.size(); ++kind) {
    const auto op = static_cast<TellingOp>(kind);
    const bool isCollective = op >= TellingOp::kAllGather && op <= TellingOp::kPermute;
    // A list of some collectives would read as all of them.
    if (counts.size() >= kMostOpsCounted && (!isCollective || !listsCollectives)) break;
    listsCollectives |= isCollective && tally[kind] > 0;
    const bool isFiller = op == TellingOp::kReduction && !counts.empty();
    if (tally[kind] > 0 && !kOpWords[kind].noun.empty() && !isFiller)
      counts.push_back(counted(tally[kind], kOpWords[kind].noun));
  }
  return absl::StrJoin(counts, ", ");
}

std::string nameByOps(const OpTally& tally, std::size_t mostWords) {
  std::vector<std::string> words;
  for (std::size_t index = 0; index < tally.size() && words.size() < mostWords; ++index) {
    const auto kind = static_cast<TellingOp>(index);
    if (tally[index] > 0 && !kOpWords[index].part.empty() && !goesUnsaid(tally, kind, words.empty()))
      words.emplace_back(kOpWords[index].part);
  }
  return words.empty() ? "elementwise" : absl::StrJoin(words, " + ");
}

}  // namespace opdiff

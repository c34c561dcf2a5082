#include "core/summary/rewrite_words.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestRewriteTitle = 160;
constexpr std::size_t kLongestWholeTitle = 44;
// Fewer are told better by their own names.
constexpr std::ptrdiff_t kFewestOpsOfLonePart = 4;

// The part that this patch adds or removes, or kNone. It holds all the patch's ops, and they are most of its own.
PartId lonePartOf(const SummarySubject& subject, Side side, std::span<const NodePair> patch) {
  const Outline& outline = subject.outline();
  const auto computes = [&](NodeId id) { return !isPlumbing(subject.viewed.node({side, id})); };
  PartId id = kNone;
  std::ptrdiff_t ops = 0;
  for (const NodePair& pair : patch) {
    if (pair[otherSide(side)] != kNone || !computes(pair[side])) continue;
    const PartId inner = outline.partOf({side, pair[side]});
    if (ops++ == 0) id = inner;
    while (!outline.holds(id, inner)) id = outline.part(id).parent;
  }
  if (ops < kFewestOpsOfLonePart || id == kWholeModel) return kNone;
  const Part& part = outline.part(id);
  const bool isNamed = part.kind == PartKind::kScope || outline.part(part.parent).kind == PartKind::kRepeat;
  const bool isLone = isNamed && part.sides == maskOf(side);
  return isLone && 2 * ops > std::ranges::count_if(outline.nodesOf(id, side), computes) ? id : kNone;
}

// "dot → custom-call(gemm)" if an op of the patch went to a library, or else empty.
std::string libraryCallIn(const SummarySubject& subject, std::span<const NodePair> patch) {
  for (const NodePair& pair : patch) {
    if (sidesOf(pair) != kBothSides) continue;
    const Node& before = subject.viewed.node({kBefore, pair[kBefore]});
    const Node& after = subject.viewed.node({kAfter, pair[kAfter]});
    if (after.needsDetail && before.op != after.op) return opWithTarget(before) + " → " + opWithTarget(after);
  }
  return "";
}

// A long one goes without what its fusions hold, and then without what else happened. The drawing shows those.
std::string briefTitleOf(std::string title) {
  constexpr std::string_view kFusion = "fusion(";
  while (title.size() > kLongestWholeTitle) {
    const std::size_t start = title.rfind(kFusion);
    const std::size_t end = title.find(')', start);
    if (end == std::string::npos) break;
    title.erase(start + kFusion.size() - 1, end - start - kFusion.size() + 2);
  }
  return title.size() > kLongestWholeTitle ? title.substr(0, title.find(", and ")) : title;
}

}  // namespace

RewriteWords wordsOfRewrite(const SummarySubject& subject, const LeadingRewrite& leading) {
  const Rewrite& rewrite = *leading.rewrite;
  const bool isSingle = rewrite.patches.size() == 1;
  RewriteWords words{.title = withoutDialect(rewrite.title), .place = placeOfPatch(subject, leading.instance)};
  words.briefTitle = briefTitleOf(words.title);
  if (const std::string call = libraryCallIn(subject, leading.instance);
      !call.empty() && words.briefTitle.size() > kLongestWholeTitle)
    words.briefTitle = withoutDialect(call) + ", with other ops";
  for (std::string* text : {&words.title, &words.briefTitle}) *text = printable(shortened(*text, kLongestRewriteTitle));

  const bool isAdded = rewrite.kind == RewriteKind::kAdded;
  const PartId part = isAdded || rewrite.kind == RewriteKind::kRemoved
                          ? lonePartOf(subject, isAdded ? kAfter : kBefore, leading.instance)
                          : kNone;
  if (part != kNone) {
    const std::string& name = subject.outline().part(part).title;
    words.place.scope = isSingle ? "" : name;
    if (isSingle) words.title = words.briefTitle = name + (isAdded ? " added" : " removed");
  }
  words.countedTitle = (isSingle ? "" : withCommas(std::ssize(rewrite.patches)) + " × ") + words.briefTitle;
  return words;
}

std::string withoutDialect(std::string_view ops) {
  return absl::StrReplaceAll(toAbsl(ops), {{"stablehlo.", ""}, {"mhlo.", ""}, {"chlo.", ""}});
}

}  // namespace opdiff

#include "core/diff/form/normal_module.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

#include "core/graph/borders.h"
#include "core/graph/module_builder.h"

namespace opdiff {
namespace {

class NormalWriter {
 public:
  NormalWriter(const Module& module, const TermLabels& labels, const TermGraph& terms)
      : module_(module),
        labels_(labels),
        terms_(terms),
        builder_(ModuleBuilder::withTablesOf(module)),
        nodes_(terms.size(), kNone) {}

  NormalModule run() && {
    builder_.addGraph({.name = module_.graph(module_.entry()).name, .kind = GraphKind::kTopLevel, .isUnfolded = true});
    std::vector<TermId> live = terms_.live();
    std::ranges::sort(live);
    for (const TermId id : live) {
      if (!isLiteral(id)) nodes_[id] = addNode(id);
    }
    for (const TermId id : live) {
      if (nodes_[id] != kNone) addEdges(id, nodes_[id]);
    }
    builder_.graph(0).roots = {nodes_[terms_.top]};
    return {std::make_shared<const Module>(std::move(builder_).finish()), std::move(written_)};
  }

 private:
  bool isEntry(GraphId graph) const {
    return graph == module_.entry() && module_.graph(graph).kind == GraphKind::kTopLevel;
  }

  // Each use of one gets a copy, so that a constant that was edited in one place reads as changed, and not as added.
  bool isLiteral(TermId id) const {
    if (terms_[id].kind == TermKind::kView) id = terms_.operand(id, 0).term;
    return terms_[id].kind == TermKind::kOp && terms_.uses(id).empty() && !terms_[id].isDistinct &&
           module_.node(terms_[id].origin).opClass == OpClass::kConstant;
  }

  void addEdges(TermId id, NodeId node) {
    for (const Use& use : terms_.uses(id)) {
      const TermValue value = terms_.resolved(use.value);
      NodeId source = nodes_[value.term];
      if (source == kNone) {
        const Term& written = terms_[use.value.term];
        const TermId literal =
            written.hasDuplicate && written.label == terms_[value.term].label && isLiteral(use.value.term)
                ? use.value.term
                : value.term;
        addEdges(literal, source = addNode(literal));
      }
      if (use.role == Use::kPrecedes) {
        builder_.addControlInput(source, node);
      } else if (use.isConstraint() || use.role == Use::kDeclared) {
        builder_.addControlInput(node, source);
      } else {
        builder_.addInput(node, source, value.port);
      }
    }
  }

  NodeId addNode(TermId id) {
    const Term& term = terms_[id];
    written_.push_back(term);
    const bool isOp = term.kind == TermKind::kOp || term.kind == TermKind::kInput;
    const Node origin = term.origin == kNone ? Node() : module_.node(term.origin);
    Node node = isOp ? origin : Node{.name = origin.name, .origin = origin.origin, .isNameless = origin.isNameless};
    node.graph = 0;
    node.captured = kNone;
    node.effect = Effect::kPure;
    node.isTerminator = false;
    node.hasFixedNumbers = true;
    node.commutative =
        std::ranges::any_of(terms_.uses(id), [](const Use& use) { return use.role == Use::kUnordered; }) &&
        (term.kind != TermKind::kEnd || module_.graph(term.graph).roots.empty());
    const NodeId added = builder_.addNode(node);
    if (isOp) addWord(added, "name", labels_.anchors().nameOfInput(module_.node(term.origin)).view());
    if (term.kind == TermKind::kNamed || (term.kind == TermKind::kEnd && term.graph == kNone))
      addWord(added, "name", labels_.anchors().nameOfOutput(module_.node(term.origin)).view());
    if (isOp) {
      describeOp(added, term);
    } else if (term.kind == TermKind::kView) {
      describeView(added, terms_.views[term.number]);
    } else {
      describeBorder(added, term);
    }
    return added;
  }

  void addWord(NodeId node, std::string_view key, std::string_view value, bool applies = true) {
    if (applies && !value.empty()) builder_.addAttribute(node, builder_.attribute(key, value));
  }
  void addNumber(NodeId node, std::string_view key, std::int64_t number) {
    addWord(node, key, std::to_string(number), number > 0);
  }

  void addAttributes(NodeId node, std::span<const Attribute> attributes, bool isUnfolded) {
    for (const Attribute& attribute : attributes) {
      const bool isPosition = attribute.facet == Facet::kPosition;
      const bool isImplied = isUnfolded ? attribute.isSpelling || isPosition : attribute.isSpelling && isPosition;
      if (!isImplied) builder_.addAttribute(node, attribute);
    }
  }

  void addRoles(NodeId node, NodeId caller) {
    addWord(node, "callees", absl::StrJoin(module_.callees(caller), ", ", [](std::string* text, const Callee& callee) {
              text->append(callee.role.view());
            }));
  }

  // With row-major order for a free layout. To leave that out would be to match any other, even a tiled one.
  const Type* levelled(const Type* type) {
    if (type->text == type->shape || !labels_.hasFreeLayout(type)) return type;
    if (type->isTuple) {
      std::vector<const Type*> members = type->members;
      for (const Type*& member : members) member = levelled(member);
      return builder_.tupleType(members);
    }
    std::vector<std::int64_t> order(std::ranges::count(type->layout.view(), ',') + 1);
    std::iota(order.rbegin(), order.rend(), 0);
    return builder_.arrayType(type->element.view(), type->dimensions.view(), "{" + absl::StrJoin(order, ",") + "}",
                              type->bytes);
  }

  void describeOp(NodeId id, const Term& term) {
    Node& node = builder_.node(id);
    const Node& origin = module_.node(term.origin);
    const bool isAnnotation =
        term.kind == TermKind::kOp && origin.opClass == OpClass::kParameter && origin.position >= 0;
    node.hasFixedNumbers = origin.hasFixedNumbers || origin.opClass == OpClass::kTuple;
    if (term.law != Law::kNothing && module_.graph(origin.graph).isDataflow)
      node.op = builder_.intern(term.law == Law::kSum ? "sum" : "product");
    if (node.opClass == OpClass::kCall || node.opClass == OpClass::kFusion || node.opClass == OpClass::kResult ||
        isAnnotation)
      node.opClass = OpClass::kCompute;
    if (!isOrdering(node.law) && node.law != Law::kSends && node.law != Law::kReceives) node.law = Law::kNothing;
    if (origin.opClass == OpClass::kParameter && !isEntry(origin.graph)) {
      addNumber(id, "parameter", isAnnotation ? 0 : origin.position + 1);
      node.position = -1;
    }
    for (const Type* type : module_.types(term.origin))
      builder_.addType(id, fixesLayouts(origin) ? type : levelled(type));
    addAttributes(id, module_.attributes(term.origin), term.law != Law::kNothing || isAnnotation);
    addNumber(id, term.kind == TermKind::kInput ? "depth" : "earlier draws", term.number);
    addRoles(id, term.origin);
    if (const std::string layouts = labels_.layoutsSeenBy(module_, term.origin); !layouts.empty())
      builder_.addAttribute(id, builder_.attribute("operand types", layouts, Facet::kLayout));
  }

  void describeView(NodeId id, const ElementView& view) {
    Node& node = builder_.node(id);
    node.op = builder_.intern(view.keepsOrder() ? "reshape" : view.repeats() ? "broadcast" : "transpose");
    node.opClass = view.keepsOrder() || view.repeats() ? OpClass::kAdapter : OpClass::kCompute;
    node.device = view.device;
    const Type& type = *view.result;
    builder_.addType(
        id, view.hasLayout ? &type : builder_.arrayType(type.element.view(), type.dimensions.view(), "", type.bytes));
    addWord(id, "steps",
            absl::StrJoin(view.runs, ", ",
                          [](std::string* text, const ElementView::Run& run) {
                            absl::StrAppend(text, run.size, " of ", run.stride);
                          }),
            !view.keepsOrder());
  }

  std::string_view opOf(const Term& term) const {
    switch (term.kind) {
      case TermKind::kTuple: return "tuple";
      case TermKind::kMember: return "element";
      case TermKind::kBarrier: return "barrier";
      case TermKind::kNamed: return "named value";
      case TermKind::kCarried: return "carry";
      case TermKind::kExit: return "loop result";
      case TermKind::kChoice: return "branch result";
      case TermKind::kEnd: return "results";
      case TermKind::kFrame: break;
      default: return "group";
    }
    const Binding binding = module_.callees(term.origin)[0].binding;
    return binding == Binding::kBranch                                ? "branch"
           : binding == Binding::kCall || binding == Binding::kOpaque ? "call"
                                                                      : "loop";
  }

  void describeBorder(NodeId id, const Term& term) {
    Node& node = builder_.node(id);
    const bool hasOwner = term.kind == TermKind::kFrame || term.kind == TermKind::kChoice;
    node.op = builder_.intern(opOf(term));
    // Titles leave these out, unless nothing else has changed.
    node.synthetic = term.kind != TermKind::kBarrier;
    if (term.kind == TermKind::kCarried || node.op == "loop") node.opClass = OpClass::kLoopBack;
    if (term.kind == TermKind::kMember) node.opClass = OpClass::kElement;
    addNumber(id,
              term.kind == TermKind::kMember  ? "index"
              : term.kind == TermKind::kFrame ? "part"
                                              : "depth",
              term.number);
    if (hasOwner) {
      addAttributes(id, module_.attributes(term.origin), /*isUnfolded=*/true);
      addRoles(id, term.origin);
    }
    if (term.graph == kNone) return;
    if (fixesRootLayout(module_, term.graph)) {
      for (const Type* type : module_.types(term.origin)) builder_.addType(id, type);
    }
    addAttributes(id, module_.graph(term.graph).attributes, /*isUnfolded=*/false);
    if (term.origin != kNone && module_.node(term.origin).isTerminator)
      addAttributes(id, module_.attributes(term.origin), /*isUnfolded=*/true);
    const std::span<const NodeId> parameters = module_.graph(term.graph).parameters;
    addNumber(id, "parameters", std::ranges::count_if(parameters, [this](NodeId each) {
                return module_.node(each).captured == kNone && module_.node(each).law != Law::kCaptured;
              }));
    addWord(id, "entry", "true", isEntry(term.graph));
  }

  const Module& module_;
  const TermLabels& labels_;
  const TermGraph& terms_;
  ModuleBuilder builder_;
  // By term.
  std::vector<NodeId> nodes_;
  std::vector<Term> written_;
};

}  // namespace

NormalModule normalModuleOf(const Module& module, const TermLabels& labels, const TermGraph& terms) {
  return NormalWriter(module, labels, terms).run();
}

}  // namespace opdiff

#include "core/read/mlir/lowering.h"
#include "core/graph/exported_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/mlir/callbacks.h"
#include "core/read/mlir/interface.h"
#include "core/read/mlir/module_names.h"
#include "core/read/mlir/node_writer.h"
#include "core/read/mlir/wiring.h"
#include "core/read/tensorflow/op_traits.h"

namespace opdiff::mlir {
namespace {

// A region is named after its owner, and this keeps the names of deep ones short.
constexpr int kDeepestPath = 3;

// Any other op becomes a node, which has a place for its operands, its results and all its regions.
bool onlyDefines(const Operation& operation) {
  return operation.operands.empty() && operation.results.empty() && operation.regions.size() <= 1;
}

bool isModule(const Operation& operation) {
  return operation.name->full == "builtin.module" && onlyDefines(operation) &&
         (operation.regions.empty() || operation.regions[0].size() <= 1);
}

bool isFunction(const Operation& operation) {
  const Attr* name = operation.find("sym_name");
  return name != nullptr && name->known && operation.find("function_type") != nullptr && onlyDefines(operation);
}

// A global, say. In the pretty form of an unknown op, its name looks like a reference.
bool definesSymbol(const Operation& operation) {
  if (!operation.results.empty()) return false;
  if (operation.find("sym_name") != nullptr) return true;
  const bool isCall = operation.name->mnemonic().find("call") != std::string_view::npos;
  return operation.operands.empty() && !isCall && operation.find("symbol 0") != nullptr;
}

// Without counters such as "_0" and ".167".
std::string_view stemOf(std::string_view name) {
  while (true) {
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == 0 || last >= name.size() - 1 || (name[last] != '_' && name[last] != '.')) return name;
    name = name.substr(0, last);
  }
}

bool isPublic(const Operation& function) {
  const std::string_view visibility = function.textOf("sym_visibility");
  const std::string_view linkage = function.textOf("linkage");
  return (visibility.empty() || visibility == "public") && linkage != "internal" && linkage != "private";
}

// Without the counter that TensorFlow, or JAX for a private function, gives anew in each trace.
std::string_view lastingNameOf(const Operation& function) {
  const std::string_view name = function.textOf("sym_name");
  return name.starts_with("__inference_") || !isPublic(function) ? stemOf(name) : name;
}

// The mnemonic of the one commutative op that a region applies to its two arguments, if that is all it does.
std::string_view shorthandOf(const Region& region) {
  if (region.size() != 1 || region[0].arguments.size() != 2 || region[0].operations.size() != 2) return {};
  const Operation& applied = *region[0].operations[0];
  const bool isTrivial = applied.name->traits.commutative && applied.results.size() == 1 &&
                         std::ranges::is_permutation(applied.operands, region[0].arguments) &&
                         region[0].operations[1]->operands.size() == 1 &&
                         region[0].operations[1]->operands[0] == applied.results[0];
  return isTrivial ? applied.name->mnemonic() : std::string_view();
}

bool isModuleDefault(const Field& field) {
  if (field.key == "mhlo.num_replicas" || field.key == "mhlo.num_partitions") return field.value->plain() == "1";
  return field.key == "jax.uses_shape_polymorphism" && field.value->plain() == "false";
}

// Whether its arguments and what it returns have other types than it declares, as after an edit by hand.
bool contradictsItsType(const Operation& function, Terms& terms) {
  const Block& body = function.regions[0].front();
  if (body.operations.empty() || body.operations.back()->name->mnemonic() != "return") return false;
  const auto typesOf = [](const auto& values) {
    std::vector<const IrType*> types;
    types.reserve(values.size());
    for (const Value* value : values) types.push_back(value->definition().type);
    return types;
  };
  const std::vector<const IrType*> inputs = typesOf(body.arguments);
  const std::vector<const IrType*> results = typesOf(body.operations.back()->operands);
  if (std::ranges::count(inputs, nullptr) + std::ranges::count(results, nullptr) > 0) return false;
  const IrType* actual = terms.function(inputs, results);
  return actual->known && terms.word(actual->text)->text != function.find("function_type")->text;
}

// What a module holds, sorted by kind.
struct Members {
  std::vector<const Operation*> functions;
  // Functions without a body.
  std::vector<const Operation*> declarations;
  std::vector<const Operation*> modules;
  std::vector<const Operation*> meshes;
  Region others{1};

  explicit Members(const Block& block) {
    for (Operation* operation : block.operations) {
      if (isModule(*operation)) {
        modules.push_back(operation);
      } else if (isFunction(*operation)) {
        (operation->body() != nullptr ? functions : declarations).push_back(operation);
      } else if (operation->name->full == "sdy.mesh" && operation->find("mesh") != nullptr &&
                 operation->regions.empty() && onlyDefines(*operation)) {
        meshes.push_back(operation);
      } else {
        others[0].operations.push_back(operation);
      }
    }
  }

  // `main`, or else the first public function, or else the first.
  std::size_t entryIndex() const {
    const auto rank = [](const Operation* function) {
      return std::pair(function->textOf("sym_name") != "main", function->textOf("sym_visibility") == "private");
    };
    return std::ranges::min_element(functions, {}, rank) - functions.begin();
  }
};

class Lowering {
 public:
  Lowering(const Source& source, Program& program, ModuleBuilder& builder,
           std::optional<std::string_view> embeddedPrefix)
      : source_(source), program_(program), builder_(builder), embeddedPrefix_(embeddedPrefix) {}

  absl::StatusOr<GraphId> run() && {
    const auto first = static_cast<NodeId>(builder_.nodeCount());
    for (const std::string& warning : program_.warnings) builder_.warn(warning);
    for (const Lack lack : program_.lostParts) builder_.addLostPart(gapOf(lack));
    for (const Section& section : program_.sections) {
      title_ = section.title;
      OPDIFF_RETURN_IF_ERROR(addModule(section.block, nullptr, ""));
    }
    nameMentionedFunctions();
    tellModulesApart(std::move(modules_), builder_);
    builder_.spreadEffects(first);
    for (const NodeId node : unordered_) builder_.node(node).effect = Effect::kPure;
    return entry_ == kNone ? addEntry("module") : entry_;
  }

 private:
  // `module` is null for the implicit one around a section. One without a name goes by that of the module around it.
  absl::Status addModule(const Block& block, const Operation* module, std::string_view moduleName) {
    const Members members(block);
    if (module != nullptr && module->find("sym_name") != nullptr) moduleName = module->textOf("sym_name");

    // Every module has a `main`, so those after the first are told apart by their module's name.
    qualifier_ = title_.empty() && entry_ != kNone && module != nullptr ? module->textOf("sym_name") : title_;
    Functions functions;
    std::vector<GraphId> graphs;
    const std::size_t entryIndex = members.entryIndex();
    for (const Operation* function : members.functions) {
      const std::string_view name = function->textOf("sym_name");
      graphs.push_back(graphs.size() == entryIndex ? addEntry(name) : addTopGraph(name));
      functionNames_.emplace_back(graphs.back(), name);
      if (!functions.emplace(name, graphs.back()).second) builder_.warn("two functions are named " + std::string(name));
    }
    writer_.prototypes().setFunctions(std::move(functions));
    const auto publicCount = std::ranges::count_if(members.functions, [](const auto* each) { return isPublic(*each); });
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      const Operation& function = *members.functions[i];
      // Callers outside the module choose among its public functions by name, so that name is no noise.
      if (isPublic(function) && (i != entryIndex || publicCount > 1)) {
        const std::string_view name = lastingNameOf(function);
        addGraphWord(builder_, graphs[i], kPublicName, name).isDefault = name == "main";
      }
      OPDIFF_RETURN_IF_ERROR(addFunction(graphs[i], function, members));
    }

    GraphId entry = graphs.empty() ? kNone : graphs[entryIndex];
    const bool hasAttributes = module != nullptr || !members.declarations.empty() || !members.meshes.empty();
    if (!members.others[0].operations.empty() || (entry == kNone && hasAttributes && members.modules.empty())) {
      const GraphId graph = entry == kNone ? (entry = addEntry("module")) : addTopGraph("module");
      OPDIFF_RETURN_IF_ERROR(addBody(graph, members.others, nullptr));
    }
    if (entry != kNone) {
      addModuleAttributes(entry, "", members, module);
      modules_.push_back(
          {entry, moduleName, graphs.empty() ? "" : lastingNameOf(*members.functions[entryIndex]), title_});
    }

    const auto firstNested = static_cast<GraphId>(builder_.graphCount());
    for (const Operation* nested : members.modules) {
      const Block* inner = nested->body();
      OPDIFF_RETURN_IF_ERROR(addModule(inner != nullptr ? *inner : Block(), nested, moduleName));
    }
    if (entry == kNone && firstNested < builder_.graphCount())
      addModuleAttributes(firstNested, "outer ", members, module);
    return absl::OkStatus();
  }

  // Otherwise two such functions could trade bodies unseen.
  void nameMentionedFunctions() {
    for (const auto& [graph, name] : functionNames_)
      writer_.prototypes().noteMentions(builder_.graph(graph).attributes);
    for (const auto& [graph, name] : functionNames_) {
      if (!writer_.prototypes().isMentioned(name)) continue;
      addGraphWord(builder_, graph, "referenced as", name);
      builder_.graph(graph).isVisible = true;
    }
  }

  void addModuleAttributes(GraphId graph, const std::string& prefix, const Members& members, const Operation* module) {
    for (const Operation* mesh : members.meshes) {
      Attribute& axes =
          addGraphField(builder_, graph, prefix + "mesh @", {mesh->textOf("sym_name"), mesh->find("mesh")});
      axes.facet = Facet::kSharding;
      const std::string name = axes.key.str() + " ";
      for (const Field& field : mesh->attributes) {
        // A portable artifact repeats the mesh as `stablehlo.mesh`.
        if (field.key == "mesh" || field.key == "stablehlo.mesh" || (field.key == "sym_name" && field.value->known))
          continue;
        addGraphField(builder_, graph, name, field).facet = Facet::kSharding;
      }
    }
    for (const Operation* declaration : members.declarations) {
      const std::string name = absl::StrCat(prefix, "@", toAbsl(declaration->textOf("sym_name")));
      addGraphField(builder_, graph, name, {"", declaration->find("function_type")});
      addAttributeLists(graph, name + " argument ", declaration->find("arg_attrs"));
      addAttributeLists(graph, name + " result ", declaration->find("res_attrs"));
      addFunctionAttributes(graph, name + " ", *declaration);
    }
    if (module == nullptr) return;
    for (const Field& field : module->attributes) {
      const bool isName = field.key == "sym_name";
      Attribute& added = addGraphField(builder_, graph, prefix, {isName ? "module_name" : field.key, field.value});
      if (isName) added.facet = Facet::kMetadata;
      added.isDefault = isModuleDefault(field);
    }
  }

  // `lists` has a dictionary for each argument or result, or is null.
  void addAttributeLists(GraphId graph, const std::string& prefix, const Attr* lists) {
    if (lists != nullptr && lists->kind != Attr::Kind::kList) {
      addGraphField(builder_, graph, prefix, {"attributes", lists});
      return;
    }
    for (std::size_t i = 0; const Attr* item = itemOf(lists, i); ++i) {
      for (const Field& field : fieldsOf(*item))
        addGraphField(builder_, graph, prefix + std::to_string(i) + " ", field);
    }
  }

  // Without those of its arguments and results.
  void addFunctionAttributes(GraphId graph, const std::string& prefix, const Operation& function) {
    if (function.name->full != "func.func") addGraphWord(builder_, graph, prefix + "op", function.name->full);
    for (const Field& field : function.attributes) {
      const auto& [key, value] = field;
      if (key == "sym_name" || key == "function_type" || key == "arg_attrs" || key == "res_attrs") continue;
      if (key == "sym_visibility" && (value->contents == "public" || value->contents.empty())) continue;
      addGraphField(builder_, graph, prefix, field);
    }
  }

  absl::Status addFunction(GraphId graph, const Operation& function, const Members& members) {
    // What embeds a module calls it by position.
    const auto [arguments, results] = isPublic(function) && !embeddedPrefix_
                                          ? withInterfaceNames(function, members.functions, program_.terms)
                                          : SignatureAttributes{function.find("arg_attrs"), function.find("res_attrs")};
    addFunctionAttributes(graph, "", function);
    if (contradictsItsType(function, program_.terms)) {
      addGraphField(builder_, graph, "", {"function_type", function.find("function_type")});
    }
    const std::size_t ownCount = builder_.graph(graph).attributes.size();
    addAttributeLists(graph, "result ", results);
    builder_.graph(graph).isVisible = isPublic(function) || builder_.graph(graph).attributes.size() > ownCount;
    if (arguments != nullptr && arguments->kind != Attr::Kind::kList) addAttributeLists(graph, "argument ", arguments);
    return addBody(graph, function.regions[0], arguments);
  }

  absl::Status addBody(GraphId graph, const Region& region, const Attr* argumentAttributes) {
    nextArgument_ = nextValue_ = 0;
    root_ = graph;
    OPDIFF_RETURN_IF_ERROR(addBlocks(graph, region, argumentAttributes, 0));
    return wiring_.connect() ? absl::OkStatus() : source_.error(kTooManyNodes);
  }

  absl::Status addBlocks(GraphId graph, const Region& region, const Attr* argumentAttributes, int depth) {
    if (!region.empty()) builder_.graph(graph).nodes.reserve(region[0].arguments.size() + region[0].operations.size());
    for (std::size_t block = 0; block < region.size(); ++block) addArguments(graph, region, block, argumentAttributes);
    absl::flat_hash_map<const OpName*, int> unnamed;
    std::vector<std::pair<NodeId, const Operation*>> owners;
    for (std::size_t block = 0; block < region.size(); ++block) {
      for (const Operation* operation : region[block].operations) {
        if (builder_.nodeCount() > kMostNodes) return source_.error(kTooManyNodes);
        OPDIFF_RETURN_IF_ERROR(source_.checkStop());
        const NodeId node = writer_.addOperation(graph, nameOf(*operation, unnamed), *operation);
        wiring_.addOperation(graph, node, *operation);
        if (operation->name->isDataflow || definesSymbol(*operation)) unordered_.push_back(node);
        if (block > 0) writer_.addPlain(node, "block", std::to_string(block));
        if (block > 0) builder_.node(node).law = Law::kSteers;
        if (!program_.successors.empty()) addSuccessors(node, *operation, region);
        if (!operation->regions.empty()) owners.emplace_back(node, operation);
        if (operation == region[block].operations.back() && builder_.node(node).isTerminator)
          builder_.graph(graph).roots.push_back(node);
      }
    }
    for (const auto& [node, operation] : owners) OPDIFF_RETURN_IF_ERROR(addRegions(node, *operation, depth + 1));
    return absl::OkStatus();
  }

  void addArguments(GraphId graph, const Region& region, std::size_t block, const Attr* attributes) {
    for (std::size_t i = 0; i < region[block].arguments.size(); ++i) {
      Value& argument = *region[block].arguments[i];
      const Symbol name = argument.name.empty() ? numbered("%arg", nextArgument_++) : builder_.intern(argument.name);
      const NodeId node = writer_.addArgument(graph, name, argument, block == 0 ? itemOf(attributes, i) : nullptr);
      if (block == 0) {
        builder_.node(node).position = static_cast<std::int32_t>(i);
      } else {
        writer_.addPlain(node, "block", std::to_string(block));
        writer_.addPlain(node, "argument", std::to_string(i));
      }
    }
  }

  // A branch's operands stay its own. A control edge to the first argument of its target shows where it leads.
  void addSuccessors(NodeId node, const Operation& operation, const Region& region) {
    const auto found = program_.successors.find(&operation);
    if (found == program_.successors.end()) return;
    writer_.addPlain(node, "successors", "[" + absl::StrJoin(found->second, ", ") + "]");
    for (const std::uint32_t target : found->second) {
      if (target == 0 || target >= region.size() || region[target].arguments.empty()) continue;
      builder_.addControlInput(region[target].arguments[0]->node, node);
    }
  }

  absl::Status addRegions(NodeId owner, const Operation& operation, int depth) {
    for (std::size_t i = 0; i < operation.regions.size(); ++i) {
      const Region& region = operation.regions[i];
      if (region.empty()) continue;
      const std::string role = operation.name->regionRole(i, operation.regions.size());
      const std::string_view path =
          builder_.graph(depth <= kDeepestPath ? builder_.node(owner).graph : root_).name.view();
      const GraphId graph =
          addGraph(absl::StrCat(toAbsl(path), "/", toAbsl(builder_.node(owner).name.view()), "/", role),
                   std::string(operation.name->mnemonic()) + " " + role, GraphKind::kRegion);
      if (operation.name->traits.reduces) builder_.graph(graph).shorthand = builder_.intern(shorthandOf(region));
      Callee callee = operation.name->regionBinding(i);
      callee.role = builder_.intern(role);
      callee.graph = graph;
      builder_.addCallee(owner, callee);
      wiring_.addRegion(graph, owner, callee.role, region);
      OPDIFF_RETURN_IF_ERROR(addBlocks(graph, region, nullptr, depth));
    }
    return absl::OkStatus();
  }

  // Its first result's name, which bytecode lacks, or else its mnemonic.
  Symbol nameOf(const Operation& operation, absl::flat_hash_map<const OpName*, int>& unnamed) {
    if (!operation.results.empty()) {
      const std::string_view written = operation.results[0]->name;
      return written.empty() ? numbered("%", nextValue_++) : builder_.keep(written);
    }
    if (const std::string_view symbol = operation.textOf("sym_name"); !symbol.empty())
      return builder_.intern("@" + std::string(symbol));
    const int count = ++unnamed[operation.name];
    return builder_.intern(std::string(operation.name->mnemonic()) + (count > 1 ? "#" + std::to_string(count) : ""));
  }

  // `prefix` is a few characters long.
  Symbol numbered(std::string_view prefix, int number) {
    std::array<char, 24> text{};
    char* digits = std::ranges::copy(prefix, text.data()).out;
    return builder_.keep({text.data(), std::to_chars(digits, text.data() + text.size(), number).ptr});
  }

  GraphId addEntry(std::string_view name) {
    const GraphId graph = addTopGraph(name);
    if (!embeddedPrefix_) builder_.graph(graph).kind = GraphKind::kTopLevel;
    if (entry_ == kNone) entry_ = graph;
    return graph;
  }

  GraphId addTopGraph(std::string_view name) {
    std::string shown = std::string(embeddedPrefix_.value_or("")).append(name.empty() ? "?" : name);
    if (!qualifier_.empty()) shown.append(" (").append(qualifier_).append(")");
    const GraphId graph = addGraph(shown, stemOf(name), GraphKind::kFunction);
    builder_.graph(graph).aliases = {builder_.intern(tf::withoutTracerPrefix(stemOf(name)))};
    return graph;
  }

  GraphId addGraph(const std::string& name, std::string_view stem, GraphKind kind) {
    Symbol unique = builder_.keep(name);
    if (const int count = ++nameCounts_[unique]; count > 1) unique = builder_.keep(name + "#" + std::to_string(count));
    return builder_.addGraph(
        {.name = unique, .stem = builder_.intern(stem), .kind = kind, .embedded = embeddedPrefix_.has_value()});
  }

  const Source& source_;
  Program& program_;
  ModuleBuilder& builder_;
  std::optional<std::string_view> embeddedPrefix_;
  NodeWriter writer_{builder_};
  Wiring wiring_{builder_, writer_};
  // Their place means nothing, whatever they do. Their callers still have their effects.
  std::vector<NodeId> unordered_;
  absl::flat_hash_map<Symbol, int> nameCounts_;
  GraphId entry_ = kNone;
  std::vector<ModuleNames> modules_;
  std::vector<std::pair<GraphId, std::string_view>> functionNames_;

  // Of the section, the module and the function in hand.
  std::string_view title_;
  std::string_view qualifier_;

  GraphId root_ = kNone;
  int nextArgument_ = 0;
  int nextValue_ = 0;
};

}  // namespace

absl::StatusOr<GraphId> lower(const Source& source, Program& program, ModuleBuilder& builder,
                              std::optional<std::string_view> embeddedPrefix) {
  renumberCallbacks(program);
  return Lowering(source, program, builder, embeddedPrefix).run();
}

}  // namespace opdiff::mlir

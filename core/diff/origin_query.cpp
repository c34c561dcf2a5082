#include "core/diff/origin_query.h"

#include <re2/re2.h>

#include "core/graph/provenance.h"

namespace opdiff {
namespace {

bool endsInParts(std::string_view path, std::string_view end) {
  if (end.empty() || !path.ends_with(end)) return false;
  return path.size() == end.size() || path[path.size() - end.size() - 1] == '/' ||
         path[path.size() - end.size() - 1] == '\\';
}

std::vector<NodeId> nodesFromLine(const Module& module, std::string_view line) {
  if (line.starts_with("./")) line.remove_prefix(2);
  if (const std::string_view noColumn = line.substr(0, line.rfind(':')); isSourceLine(noColumn)) line = noColumn;
  const FrameTree& frames = module.frames();
  std::vector<bool> passesLine(frames.size());
  for (FrameId id = 1; id < frames.size(); ++id) {
    const std::string_view location = frames[id].location.view();
    passesLine[id] = passesLine[frames[id].caller] || endsInParts(location, line) || endsInParts(line, location);
  }
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Origin& origin = module.node(id).origin;
    if (passesLine[origin.frame] || passesLine[origin.forward]) nodes.push_back(id);
  }
  return nodes;
}

std::string_view leafOf(std::string_view name) { return name.substr(name.rfind('/') + 1); }

// "f/mlp/dot" for "jit(f)/transpose(jvp(mlp))/dot": the scopes as their author wrote them.
std::string withoutTransforms(std::string name) {
  static const RE2 transform(R"(\w+\(|\))", RE2::Latin1);
  RE2::GlobalReplace(&name, transform, "");
  return name;
}

std::vector<NodeId> nodesWithOpName(const Module& module, std::string_view name) {
  const std::string_view withoutType = name.substr(0, name.rfind(':'));
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const auto isSought = [&](std::string_view sought) {
      if (sought.empty() || leafOf(module.node(id).origin.opName.view()) != leafOf(sought)) return false;
      const std::string whole = wholeOpName(module, id);
      return endsInParts(whole, sought) || endsInParts(withoutTransforms(whole), sought);
    };
    if (isSought(name) || isSought(withoutType)) nodes.push_back(id);
  }
  return nodes;
}

std::vector<NodeId> nodesInScope(const Module& module, std::string_view scope) {
  const ScopeTree& scopes = module.scopes();
  std::vector<bool> isInside(scopes.size());
  for (ScopeId id = 1; id < scopes.size(); ++id) {
    const std::string path = scopes[id].path.str();
    isInside[id] =
        isInside[scopes[id].parent] || endsInParts(path, scope) || endsInParts(withoutTransforms(path), scope);
  }
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    if (isInside[module.node(id).origin.scope]) nodes.push_back(id);
  }
  return nodes;
}

}  // namespace

bool isSourceLine(std::string_view text) {
  static const RE2 pattern(R"((?s).+(\.[A-Za-z]+|>):[0-9]+(:[0-9]+)?)", RE2::Latin1);
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

std::vector<NodeId> nodesFrom(const Module& module, std::string_view origin) {
  if (isSourceLine(origin)) return nodesFromLine(module, origin);
  std::vector<NodeId> named = nodesWithOpName(module, origin);
  return named.empty() ? nodesInScope(module, origin) : named;
}

}  // namespace opdiff

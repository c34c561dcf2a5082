// Decides what the inspector says of a node, a fold, a graph and the files.
//
//   const Page page = PageBuilder(viewed, patches, {}).nodePage(node);
#pragma once

#include <functional>
#include <limits>
#include <map>

#include "core/graph/provenance.h"
#include "core/view/inspect/node_facts.h"
#include "core/view/inspect/page.h"
#include "core/view/outline/outline.h"
#include "core/view/view.h"

namespace opdiff {

struct PageOptions {
  // In bytes, besides those that are only counted.
  std::size_t longestValue = 2000;
  std::size_t mostListed = std::numeric_limits<std::size_t>::max();
  // For writing every node's page: a pair's tables are on its later node's alone, and the nodes of a large patch on its
  // result's.
  bool avoidsRepeats = false;
  // Both are set for an excerpt, whose pages tell nothing of the other nodes and graphs.
  std::function<bool(NodeRef)> mayNameNode;
  std::function<bool(GraphRef)> mayNameGraph;
};

class PageBuilder {
 public:
  // The first two must outlive it. `patches` is as indexPatches gives it, less any that an excerpt holds only in part.
  PageBuilder(const ViewedModules& viewed, const Sided<std::vector<PatchRef>>& patches, PageOptions options);

  // The node beside its partner, then its callees, edges, rewrite and origin.
  Page nodePage(NodeRef ref) const;
  Page edgePage(Side side, EdgeId id) const;
  Page foldPage(const Fold& fold, const ViewBox& box) const;
  // The modules must have their outline.
  Page partPage(PartId id) const;
  Page graphPage(const GraphEntry& entry) const;
  // What follows any graph's page: the weights that differ, what lies outside the graphs, and the files. It has no
  // title.
  Page filesPage() const;

  // "12 nodes, 6 changes"
  std::string summaryOf(const GraphEntry& entry) const;
  // Those of the graph itself. An excerpt has none.
  std::vector<const Change*> changesOf(const Sided<GraphId>& graphs) const;

 private:
  bool isExcerpt() const { return options_.mayNameNode != nullptr; }
  bool mayName(NodeRef ref) const { return ref.node != kNone && (!isExcerpt() || options_.mayNameNode(ref)); }
  // The node, with its partner if that may be named.
  NodePair pairOf(NodeRef ref) const;
  TextSpan linkTo(NodeRef ref) const;
  TextSpan linkTo(GraphRef ref) const;

  void addTable(Page& page, std::span<const DetailRow> rows, SideMask sides, std::string title = {},
                std::string collapsedId = {}) const;
  void addList(Page& page, std::string title, std::size_t count,
               const std::function<PageItem(std::size_t)>& item) const;
  void addNodes(Page& page, std::string title, std::vector<NodeRef> nodes) const;

  RichText statusOf(NodeRef ref) const;
  void hideOtherNodes(NodeRef ref, NodeRows& rows) const;
  void addProperties(Page& page, NodeRef ref) const;
  PageItem farEndOf(NodeRef ref, const Edge& edge, bool isInput) const;
  void addNeighbours(Page& page, NodeRef ref) const;
  void addRewrite(Page& page, NodeRef ref) const;
  Provenance provenanceShown(NodeRef ref) const;
  void addOrigin(Page& page, NodeRef ref) const;

  const ViewedModules& viewed_;
  const Sided<std::vector<PatchRef>>& patches_;
  PageOptions options_;
  // By the graph on the latest side that has it.
  std::multimap<std::pair<Side, GraphId>, const Change*> graphChanges_;
};

}  // namespace opdiff

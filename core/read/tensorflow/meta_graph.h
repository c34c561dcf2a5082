// What a MetaGraph says beside its graph: signatures, collections, its saver, assets and objects.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/module.h"
#include "core/read/tensorflow/container_file.h"
#include "core/read/tensorflow/module_draft.h"
#include "core/read/tensorflow/object_graph.h"
#include "core/read/tensorflow/saver.h"

namespace opdiff::tf {

// What can be tied to its nodes only once the whole module stands; see model.h.
struct MetaGraph {
  struct Asset {
    // Of the node that is fed its path.
    std::string node;
    // Within the folder `assets`.
    std::string file;
  };
  struct SignatureType {
    std::string tensor;
    DeclaredType type;
    // `tensor` then has only its values.
    bool isSparse = false;
  };

  // Its graphs are those from `top` up to `end`.
  GraphId top = kNone;
  GraphId end = kNone;
  // Only TensorFlow 2 writes them.
  bool hasObjects = false;
  ObjectGraph objects;
  std::vector<Asset> assets;
  // The checkpoint's keys or slices that each constant lists, by the name of its function, if it has one, and its own.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> saverLists;
  SaverChoices saver;
  std::vector<SignatureType> signatureTypes;
  // The nodes that its signatures take and give, and that run when it is loaded.
  std::vector<std::string> servingNodes;
  // What the names of a TensorFlow 1 saver's nodes start with: "save/".
  std::string saverScope;
};

// Comes before its graph is read.
MetaGraph outlineMetaGraph(ContainerFile& file, const MetaGraphDef& message);

// Comes after its graph, which must be the draft's last. Returns the graph that holds the model.
GraphId attachInterface(const MetaGraphDef& message, MetaGraph& metaGraph, ModuleDraft& draft);

}  // namespace opdiff::tf

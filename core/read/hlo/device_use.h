// What a module's instructions say about replica_count and num_partitions, for files that may not give them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>

#include "core/graph/module.h"

namespace opdiff::hlo {

inline constexpr std::string_view kReplicaCount = "replica_count";
inline constexpr std::string_view kPartitionCount = "num_partitions";

class DeviceUse {
 public:
  void addInstruction(NodeId node, std::string_view opcode);
  // In its canonical form.
  void addAttribute(NodeId node, const Attribute& attribute);

  // Whether an instruction refers to more devices than one.
  bool namesSeveral() const { return namesSeveral_; }
  // Whether a collective's members are not listed, but follow from the count with that key.
  bool dependsOn(std::string_view key) const;

 private:
  struct Collective {
    // With a channel and without global ids, it spans every partition of the replicas that it lists.
    bool spansPartitions = false;
    bool hasGroups = false;
    bool hasChannel = false;
    bool hasGlobalIds = false;
  };

  absl::flat_hash_map<NodeId, Collective> collectives_;
  bool namesSeveral_ = false;
};

}  // namespace opdiff::hlo

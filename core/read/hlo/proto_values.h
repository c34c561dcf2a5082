// The values in an HLO proto, spelled as XLA spells them in text.
#pragma once

#include <string>

#include "core/read/hlo/hlo.pb.h"

namespace opdiff::hlo {

std::string textOf(const proto::Shape& shape);
std::string textOf(const proto::Sharding& sharding);
std::string textOf(const proto::Window& window);
std::string textOf(const proto::ConvolutionDimensions& dimensions);
std::string textOf(const proto::Slice& slice);
std::string textOf(const proto::Padding& padding);
std::string textOf(const proto::ReplicaGroup& group);
std::string textOf(const proto::IotaGroups& groups);
std::string textOf(const proto::DeviceList& list);
std::string textOf(const proto::MeshGroups& groups);
std::string textOf(const proto::SourceTarget& pair);
std::string textOf(const proto::OperandAlias& alias);
std::string textOf(const proto::Aliases& aliases);
std::string textOf(const proto::Donors& donors);
std::string textOf(const proto::FrontendAttributes& attributes);
std::string textOf(const proto::Accuracy& accuracy);

// Any field of any message. A repeated one is a list in braces, and a message without a spelling above lists its
// fields.
std::string fieldText(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field);

}  // namespace opdiff::hlo

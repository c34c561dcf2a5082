#include "core/read/tflite/model_file.h"

#include <absl/strings/str_format.h>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/flatbuffer_verifier.h"
#include "core/read/stored_tensor.h"
#include "core/read/tflite/lite_model_bfbs_generated.h"

namespace opdiff::tflite {
namespace {

std::string qualified(std::string_view name) { return "opdiff.tflite.schema." + std::string(name); }

}  // namespace

const reflection::Schema& binarySchema() {
  // The generated array is not aligned.
  static const std::vector<std::uint8_t> kBytes(schema::ModelBinarySchema::data(),
                                                schema::ModelBinarySchema::data() + schema::ModelBinarySchema::size());
  return *reflection::GetSchema(kBytes.data());
}

const reflection::Object& tableNamed(std::string_view name) {
  return *binarySchema().objects()->LookupByKey(qualified(name).c_str());
}

const reflection::Enum& enumNamed(std::string_view name) {
  return *binarySchema().enums()->LookupByKey(qualified(name).c_str());
}

bool holdsModel(std::string_view bytes) {
  flatbuffers::Verifier verifier = verifierOf(bytes);
  return schema::VerifyModelBuffer(verifier);
}

Attribute unknownAttribute(ModuleBuilder& builder, std::string_view key) {
  return builder.attribute(key, "{?}", Facet::kMeaning,
                           builder.gap({"unknown field",
                                        "the model is damaged or from a TensorFlow Lite that is newer than this "
                                        "opdiff; convert it again, or update opdiff"}));
}

absl::Status ModelFile::errorAt(const void* place, std::string_view what) const {
  return source_.errorAtByte(source_.offsetOf({static_cast<const char*>(place), 1}),
                             std::string(what) + "; copy or convert the model again");
}

absl::Status ModelFile::outOfRange(std::int64_t index, std::int64_t count, std::string_view what,
                                   const void* referrer) const {
  return errorAt(referrer, absl::StrFormat("this refers to %s %d, in a list of %d", what, index, count));
}

absl::StatusOr<StoredBytes> ModelFile::dataOf(const flatbuffers::Vector<std::uint8_t>* list, std::uint64_t offset,
                                              std::uint64_t size, const void* referrer) const {
  // The runtime, too, takes the list first.
  if (offset <= 1 || flatbuffers::VectorLength(list) > 0) return keptBytes(source_.name, bytesOf(list));
  const std::uint64_t end = whole_ ? whole_->size() : source_.bytes.size();
  if (offset > end || size > end - offset) {
    return errorAt(referrer,
                   absl::StrFormat("the file is cut short: it ends at byte %d, before the end of the %d bytes "
                                   "of data that start at byte %d",
                                   end, size, offset));
  }
  Allowance::spend(size);
  if (whole_) return whole_->part(offset, size);
  return keptBytes(source_.name, source_.bytes.substr(offset, size));
}

absl::StatusOr<StoredBytes> ModelFile::buffer(std::uint32_t index, const void* referrer) const {
  if (index == 0) return keptBytes(source_.name, {});
  OPDIFF_ASSIGN_OR_RETURN(const schema::Buffer* found, at(model().buffers(), index, "buffer", referrer));
  return dataOf(found->data(), found->offset(), found->size(), found);
}

void ModelFile::noteUnknownFields(const void* table, const reflection::Object* type, std::string_view prefix,
                                  ModuleBuilder& builder, std::vector<Attribute>& attributes) const {
  if (table == nullptr) return;
  const auto& fields = *static_cast<const flatbuffers::Table*>(table);
  flatbuffers::Verifier verifier = verifierOf(source_.bytes);
  if (type == nullptr && !fields.VerifyTableStart(verifier))
    return attributes.push_back(unknownAttribute(builder, std::string(prefix) + "fields"));
  // A vtable has its own size, the table's size, and then the place of each field.
  const std::size_t entries = flatbuffers::ReadScalar<flatbuffers::voffset_t>(fields.GetVTable()) / 2;
  Allowance::spend(entries);
  for (std::size_t number = type == nullptr ? 0 : type->fields()->size(); number + 2 < entries; ++number) {
    if (fields.CheckField(static_cast<flatbuffers::voffset_t>(2 * (number + 2))))
      attributes.push_back(unknownAttribute(builder, absl::StrFormat("%sfield %d", prefix, number)));
  }
}

}  // namespace opdiff::tflite

// A model that has passed the verifier, with the checks that no verifier makes: of indices, of ranges in the file, and
// of fields that the schema lacks.
//
//   OPDIFF_ASSIGN_OR_RETURN(const schema::Buffer* buffer, file.at(file.model().buffers(), index, "buffer"));
#pragma once

#include <absl/status/statusor.h>
#include <flatbuffers/reflection.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/allowance.h"
#include "core/graph/module_builder.h"
#include "core/read/source.h"
#include "core/read/stored_bytes.h"
#include "core/read/tflite/lite_model_generated.h"

namespace opdiff::tflite {

template <typename Item>
using TableList = flatbuffers::Vector<flatbuffers::Offset<Item>>;

// These three take what may be absent. A file can refer to one list any number of times, so each use pays.
template <typename Number>
std::string_view bytesOf(const flatbuffers::Vector<Number>* list) {
  if (list == nullptr) return {};
  Allowance::spend(list->size() * sizeof(Number));
  return {reinterpret_cast<const char*>(list->Data()), list->size() * sizeof(Number)};
}

template <typename Number>
std::vector<std::int64_t> numbersOf(const flatbuffers::Vector<Number>* list) {
  if (bytesOf(list).empty()) return {};
  return {list->data(), list->data() + list->size()};
}

template <typename Item>
std::vector<const Item*> itemsOf(const TableList<Item>* list) {
  std::vector<const Item*> items(flatbuffers::VectorLength(list));
  for (flatbuffers::uoffset_t i = 0; i < items.size(); ++i) items[i] = list->Get(i);
  return items;
}

// The binary form of lite_model.fbs.
const reflection::Schema& binarySchema();
// These take a name without its namespace, which the schema must have.
const reflection::Object& tableNamed(std::string_view name);
const reflection::Enum& enumNamed(std::string_view name);

// Whether the bytes start with a whole flatbuffer of a model.
bool holdsModel(std::string_view bytes);

// For a value that the schema says nothing of.
Attribute unknownAttribute(ModuleBuilder& builder, std::string_view key);

class ModelFile {
 public:
  // holdsModel must be true of source.bytes. If those are only the start of the file, `whole` is all of it.
  ModelFile(const Source& source, std::optional<StoredBytes> whole) : source_(source), whole_(std::move(whole)) {}

  const Source& source() const { return source_; }
  const schema::Model& model() const { return *schema::GetModel(source_.bytes.data()); }

  // An error at a table or a list of the model.
  absl::Status errorAt(const void* place, std::string_view what) const;
  // `referrer` holds the index, and `what` is one of the items: "tensor".
  template <typename Item>
  absl::StatusOr<const Item*> at(const TableList<Item>* list, std::int64_t index, std::string_view what,
                                 const void* referrer) const {
    const std::int64_t count = flatbuffers::VectorLength(list);
    if (index < 0 || index >= count) return outOfRange(index, count, what, referrer);
    return list->Get(static_cast<flatbuffers::uoffset_t>(index));
  }

  // The bytes in a list or, if `offset` is above 1, in a range of the file. They outlast the reading.
  absl::StatusOr<StoredBytes> dataOf(const flatbuffers::Vector<std::uint8_t>* list, std::uint64_t offset,
                                     std::uint64_t size, const void* referrer) const;
  // Empty for buffer 0, whether or not the file has one.
  absl::StatusOr<StoredBytes> buffer(std::uint32_t index, const void* referrer) const;

  // Adds a withheld attribute for each field that the table has and its `type` lacks. The table may be null. Without a
  // type, it need not have been verified.
  void noteUnknownFields(const void* table, const reflection::Object* type, std::string_view prefix,
                         ModuleBuilder& builder, std::vector<Attribute>& attributes) const;

 private:
  absl::Status outOfRange(std::int64_t index, std::int64_t count, std::string_view what, const void* referrer) const;

  const Source& source_;
  std::optional<StoredBytes> whole_;
};

}  // namespace opdiff::tflite

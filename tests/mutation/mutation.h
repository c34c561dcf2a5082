// Edits to every part of a file. The parts are found by walking its encoding, never with opdiff's schemas, so a field
// that the readers have forgotten is edited like any other.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace opdiff::test {

struct Mutation {
  // What was done to which field, for people and for the lists of harmless fields. Each mutator states its form.
  std::string subject;
  std::string file;
};

using Random = std::mt19937;
using Visit = std::function<void(const Mutation&)>;
using Mutator = std::function<void(std::string_view file, Random& random, const Visit& visit)>;

// These drop each field, change each scalar, and give it the value of another field of its kind:
//   drop library.function.node_def(MatMul).attr.transpose_a = false
//   change node(Const).name = kernel
// `type` is one of field_names.cpp's, and only serves to name the fields.
Mutator binaryProto(std::string type);
void textProto(std::string_view file, Random& random, const Visit& visit);
void json(std::string_view file, Random& random, const Visit& visit);
// As binaryProto in each event, with the checksums put right. The framing is changed too.
void eventFile(std::string_view file, Random& random, const Visit& visit);

// Changes each word, number and string of a text, and drops each attribute and line. The subject holds the line:
//   change   x = f32[«4»] parameter(0) → 5
void tokens(std::string_view file, Random& random, const Visit& visit);

// Flips a bit in each byte: "flip padding, byte 12 ^ 0x40". `describe` gives the name of each byte's field.
using ByteNames = std::vector<std::string>;
Mutator everyByte(std::function<ByteNames(std::string_view file)> describe = nullptr);

// With one of its letters or digits changed to another, or else with a letter more.
std::string misspelled(std::string_view text, Random& random);

}  // namespace opdiff::test

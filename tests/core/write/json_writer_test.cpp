#include "core/write/json_writer.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string writtenAs(JsonWriter::Layout layout) {
  JsonWriter json(layout);
  json.beginObject({{"a\"", "é\n"}, {"on", true}}).key("list").beginArray().value(-1).value({}).object({}).end();
  return json.key("none").beginArray().end().end().take();
}

TEST_CASE("the JSON writer's layouts differ only in white space") {
  const std::string compact = writtenAs(JsonWriter::Layout::kCompact);
  CHECK(compact == R"({"a\"":"é\n","on":true,"list":[-1,null,{}],"none":[]})");
  CHECK(writtenAs(JsonWriter::Layout::kSpaced) == R"({"a\"": "é\n", "on": true, "list": [-1, null, {}], "none": []})"
                                                  "\n");
  CHECK(writtenAs(JsonWriter::Layout::kIndented) == nlohmann::ordered_json::parse(compact).dump(1) + "\n");
}

TEST_CASE("JSON can be taken in pieces, and stays valid whatever the values") {
  JsonWriter json;
  CHECK(json.beginArray().line(2).value("").take() == "[\n  \"\"");
  CHECK(json.value("a\xff").value({1.0 / 3, 3}).line(0).value({INFINITY, 3}).end().take() ==
        ", \"a\uFFFD\", 0.333,\nnull]\n");
}

}  // namespace
}  // namespace opdiff::test

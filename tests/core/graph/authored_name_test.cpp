#include "core/graph/authored_name.h"

#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("a scope's authored names are those that no framework added") {
  using Names = std::vector<std::string_view>;
  CHECK(authoredPartOf("transpose(jvp(layers))") == "layers");
  CHECK(authoredPartOf("jvp(jit(relu))").empty());
  CHECK(authoredPartOf("gradient_tape").empty());
  CHECK(authoredScopesOf("jit(a/b)/jvp(net/net)/while/body/vmap(jit(f))/attn/ij,jk->ik") == Names{"net", "attn"});
  CHECK(authoredScopesOf("jit(cut").empty());
}

TEST_CASE("only a framework's own marks make a scope backward") {
  CHECK(marksBackward("jit(f)/transpose(jvp(dense))"));
  CHECK(marksBackward("training/gradients_1/dense"));
  CHECK(marksBackward("gradient_tape"));
  CHECK_FALSE(marksBackward("jvp(dense)/transpose"));
  CHECK_FALSE(marksBackward("sobel/gradient"));
  CHECK_FALSE(marksBackward("image_gradients/dx"));
}

}  // namespace
}  // namespace opdiff::test

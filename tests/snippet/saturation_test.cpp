// Stores of values that a binding's integers cannot hold.

#include <ossicle/snippet.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SnippetStores : public OnFirstSetup {
 protected:
  /// What the snippet leaves in two bytes, or nothing if it fails.
  static std::vector<int> stored(const char* source, double value, bool saturates) {
    Vector<uchar> bytes{7, 7};
    Bindings table;
    table["x"].attribute(bytes).saturate(saturates);
    table["v"].set(value);
    Snippet(source, "x")(table);
    try {
      return table["x"].read<int>();
    } catch (const Error&) {
      return {};
    }
  }
};

TEST_F(SnippetStores, MustFitUnlessTheBindingSaturates) {
  for (const char* source :
       {"real func(real v) { return v; }", "void func(integer* x, integer v) { *x = v; }",
        "void func(Index i, real_attribute x, real v) { set(x, i, v); }"}) {
    SCOPED_TRACE(source);
    EXPECT_EQ(stored(source, 255, false), (std::vector{255, 255}));
    EXPECT_EQ(stored(source, 300, false), std::vector<int>());
    EXPECT_EQ(stored(source, -1, false), std::vector<int>());
    EXPECT_EQ(stored(source, 300, true), (std::vector{255, 255}));
    EXPECT_EQ(stored(source, -1, true), (std::vector{0, 0}));
  }
}

TEST_F(SnippetStores, RoundFirst) {
  const char* source = "real func(real v) { return v; }";
  EXPECT_EQ(stored(source, 255.4, false), (std::vector{255, 255}));
  EXPECT_EQ(stored(source, -0.5, false), (std::vector{0, 0}));
  EXPECT_EQ(stored(source, 255.5, false), std::vector<int>());
  EXPECT_EQ(stored(source, std::nan(""), false), std::vector<int>());
  EXPECT_EQ(stored(source, std::nan(""), true), (std::vector{0, 0}));
}

TEST_F(SnippetStores, AcceptALaneThatWasOnlyRoundedOnItsWayIn) {
  constexpr int largest = std::numeric_limits<int>::max();
  Vector<int2> pairs{int2{largest, 1}};
  Bindings table;
  table["x"].attribute(pairs);
  Snippet("void func(real2* x) { x->y += 1; }", "x")(table);
  EXPECT_EQ(table["x"].read<int>(), (std::vector{largest, 2}));
}

}  // namespace
}  // namespace ossicle::test

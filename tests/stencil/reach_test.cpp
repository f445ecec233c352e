#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

using IntStencil = Stencil<int(int)>;

/// The body is line 2.
std::string function_of(const std::string& body, const std::string& before = "") {
  return before + " int func(int_window w, int n) { int s = 0;\n" + body + "\nreturn s; }";
}

Sides inferred(const std::string& body, const std::string& before = "") {
  return sides_of(IntStencil(function_of(body, before)).reach());
}

/// Either the construction asks for a reach, or what it infers covers `least`.
testing::AssertionResult is_safe(const std::string& body, Sides least,
                                 const std::string& before = "") {
  try {
    const Sides found = inferred(body, before);
    if (std::ranges::equal(found, least, std::greater_equal())) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "inferred " << testing::PrintToString(found);
  } catch (const SourceError& error) {
    return mentions(error.what(), {".reach"});
  }
}

TEST(StencilReach, FollowsConstantOffsets) {
  EXPECT_EQ(inferred("s = at(w, 0);"), Sides{});
  EXPECT_EQ(inferred("s = at(w, -2) + at(w, 5);"), (Sides{2, 5}));
  EXPECT_EQ(inferred("s = at(w, 3, -1);"), (Sides{0, 3, 1, 0}));
  EXPECT_EQ(inferred("s = at(w, -1, 2, -3) + at(w, 4, -5, 6);"), (Sides{1, 4, 5, 2, 3, 6}));
  EXPECT_EQ(inferred("const int r = 2 * R; s = at(w, r - 1, -R);", "enum { R = 2 };"),
            (Sides{0, 3, 2, 0}));
}

TEST(StencilReach, FollowsConstantLoops) {
  EXPECT_EQ(inferred("for (int i = -2; i <= 3; ++i) s += at(w, i);"), (Sides{2, 3}));
  EXPECT_EQ(inferred("for (int i = 0; i < 5; i++) s += at(w, i - 2);"), (Sides{2, 2}));
  EXPECT_EQ(inferred("for (int i = 4; i > 0; --i) s += at(w, -2 * i, i);"), (Sides{8, 0, 0, 4}));
  EXPECT_EQ(inferred("for (int i = 0; i < 9; ++i) s += at(w, i % 3 - 1, i / 3 - 1);"),
            (Sides{1, 1, 1, 1}));
  EXPECT_EQ(
      inferred("for (int y = 0; y <= 2; ++y) for (int x = -y; x <= y; ++x) s += at(w, x, y);"),
      (Sides{2, 2, 0, 2}));
}

TEST(StencilReach, FollowsTablesChoicesAndHelpers) {
  EXPECT_EQ(inferred("s = at(w, dx[n]);", "__constant int dx[] = {1, -4, 2};"), (Sides{4, 2}));
  EXPECT_EQ(inferred("s = at(w, n > 0 ? 3 : -1);"), (Sides{1, 3}));
  EXPECT_EQ(inferred("s = at(w, clamp(n, -2, 6));"), (Sides{2, 6}));
  EXPECT_EQ(inferred("s = pair(w, 1) + pair(w, 3);",
                     "int pair(int_window v, int d) { return at(v, d, 0) + at(v, 0, -d); }"),
            (Sides{0, 3, 3, 0}));
}

TEST(StencilReach, IsNeverTooSmall) {
  EXPECT_TRUE(is_safe("int d = 1; if (n) d = 5; s = at(w, d);", {0, 5}));
  EXPECT_TRUE(is_safe("int d = 1; int* p = &d; *p = 5; s = at(w, d);", {0, 5}));
  EXPECT_TRUE(
      is_safe("int d = 1; grow(&d); s = at(w, d);", {0, 5}, "void grow(int* d) { *d = 5; }"));
  EXPECT_TRUE(is_safe("int d = 0; for (int i = 0; i < 4; ++i) s += at(w, d), d += 2;", {0, 6}));
  EXPECT_TRUE(is_safe("for (int i = 0; i < 2; ++i) { i += 6; s += at(w, i); }", {0, 6}));
  EXPECT_TRUE(is_safe("int i; for (i = 0; i < 3; ++i) {} s = at(w, i);", {0, 3}));
  EXPECT_TRUE(is_safe("for (int i = 0; i < 3; s += at(w, i)) ++i;", {0, 3}));
  EXPECT_TRUE(is_safe("for (int i = 0; i < 3; ++i, s += at(w, i)) {}", {0, 3}));
  EXPECT_TRUE(is_safe("for (int i = 0; s += at(w, i), i < 3; ++i) {}", {0, 3}));
  EXPECT_TRUE(is_safe("for (int i = 0; i < 3; --i) { s += at(w, i); if (i == -4) break; }", {4}));
  EXPECT_TRUE(is_safe("for (int i = 1; i < 9; i *= 2) s += at(w, i);", {0, 8}));
  EXPECT_TRUE(is_safe("int d = 0; again: s += at(w, d); if (++d < 4) goto again;", {0, 3}));
  EXPECT_TRUE(is_safe("int d[] = {1, 2}; d[n] = 7; s = at(w, d[0]);", {0, 7}));
  EXPECT_TRUE(is_safe("int2 d = (int2)(1, 1); d.x = 4; s = at(w, d.x);", {0, 4}));
  EXPECT_TRUE(is_safe("for (int i = 0; i < 2; ++i) s += at(w, (uchar)(i - 1));", {0, 255}));
  EXPECT_TRUE(is_safe("for (uint i = 0; i < 3; ++i) s += at(w, i - 2);", {2, 0}));
  EXPECT_TRUE(is_safe("s = at(w, n % 3);", {2, 2}));
  EXPECT_TRUE(is_safe("int_window copy = w; s = at(copy, -3);", {3, 0}));
  EXPECT_TRUE(is_safe("s = far(w, 1);", {0, 4},
                      "int far(int_window v, int d) { d *= 4; return at(v, d); }"));
}

TEST(StencilReach, MustBeGivenWhereItIsUnknown) {
  for (const char* body :
       {"s = at(w, n);", "for (int i = 0; i < n; ++i) s += at(w, 0, i);", "s = at(w, at(w, 0));"}) {
    EXPECT_TRUE(fails_at_line(2, [&] { IntStencil{function_of(body)}; }, {".reach"})) << body;
  }
  EXPECT_EQ(sides_of(IntStencil(function_of("s = at(w, n);"), {.reach = Reach{{1, 4}}}).reach()),
            (Sides{1, 4}));
}

TEST(StencilReach, RefusesAKnownOffsetBeyondTheGivenOne) {
  for (const char* body : {"s = at(w, 3);", "s = at(w, n, -3);", "s = at(w, n) + at(w, -3);",
                           "for (int i = 0; i <= 3; ++i) s += at(w, 0, 0, i);"}) {
    EXPECT_TRUE(fails_at_line(2, [&] { IntStencil(function_of(body), {.reach = 2}); }, {"reach"}))
        << body;
  }
  const auto lopsided = [] { IntStencil(function_of("s = at(w, -1);"), {.reach = Reach{{0, 2}}}); };
  EXPECT_TRUE(fails_at_line(2, lopsided, {"reach"}));
}

TEST(StencilReach, IsTheInferredOneWhereThatIsSmaller) {
  EXPECT_EQ(sides_of(IntStencil(function_of("s = at(w, 1, -2);"), {.reach = 5}).reach()),
            (Sides{0, 1, 2, 0}));
}

TEST(StencilSources, RefuseAWrongWindow) {
  EXPECT_TRUE(fails_at_line(1, [] { IntStencil{"int func(float_window w) { return at(w, 0); }"}; },
                            {"int", "float_window"}));
  EXPECT_TRUE(throws<SourceError>([] { IntStencil{function_of("s = at(w, 1) + at(w, 1, 1);")}; }));
  EXPECT_TRUE(throws<SourceError>([] { Map<int(int)>{function_of("s = at(w, 1);")}; }));
}

}  // namespace
}  // namespace ossicle::test

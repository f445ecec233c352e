// Where one device must not compute a cell for another, and offsets that are easily misjudged.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class StencilHalos : public OnFirstSetup {
 protected:
  Context two = first_device(2);
  Context::Scope use{two};
};

TEST_F(StencilHalos, SeeTheirOwnersPartOfAnExtra) {
  const Stencil<int(int)> spread{
      "int func(int_window w, __global const int* own) { return at(w, -1) + at(w, 1) + *own; }"};
  Vector<int> sources{1, 100};
  sources.distribute(Distribution::block());
  Vector<int> x(8);
  spread.iterate(x, 3, sources);
  EXPECT_TRUE(holds(x, {7, 7, 106, 205, 502, 601, 700, 700}));
}

TEST_F(StencilHalos, OfAFusedInputAreWhatTheirOwnerComputes) {
  const Map<int(int)> mark{"int func(int v) { return v + OSSICLE_DEVICE_INDEX; }"};
  const Stencil<int(int)> next{"int func(int_window w) { return at(w, 1); }"};
  EXPECT_TRUE(holds(next(mark(Vector<int>(8))), {0, 0, 0, 1, 1, 1, 1, 1}));
}

TEST(StencilOffsets, ThatCannotBeEvaluatedSurelyNeedAReach) {
  for (const char* source :
       {R"(constant char t[] = {"\1\5"}; int func(int_window w) { return at(w, t[1]); })",
        "int func(int_window w) { int2 d = ((int2)(1) && (int2)(1)) * 3; return at(w, d.x); }",
        "int func(int_window w) { return at(w, ((int2)(1) && (int2)(1)).x); }"}) {
    EXPECT_TRUE(throws<SourceError>([&] { Stencil<int(int)>{source}; }, {"reach must be given"}));
  }
}

TEST(StencilOffsets, InALoopWithABoundAtRunTimeAreHeldToTheReach) {
  const Stencil<int(int)> ahead{R"(int func(int_window w, int radius) {
    int sum = 0;
    for (int d = 0; d <= min(radius, 16); ++d) sum += at(w, d);
    return sum;
  })",
                                {.reach = 4}};
  EXPECT_EQ(ahead.reach(), Reach({0, 4}, {0, 0}));
}

}  // namespace
}  // namespace ossicle::test

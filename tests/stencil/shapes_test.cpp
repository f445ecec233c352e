// Each of Stencil's kernels at a small size, for Oclgrind.

#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(StencilKernelShapes);

TEST_P(StencilKernelShapes, SmallReach) {
  const Box box(2, {1, 1, 1, 1}, Border::wrap);
  for (const Extents extents : {Extents{1, 2}, {37, 9}, {136, 13}}) EXPECT_TRUE(box.calls(extents));
}

TEST_P(StencilKernelShapes, SeveralSteps) {
  const Box box(2, {1, 1, 1, 1}, Border::mirror);
  for (const Extents extents : {Extents{1, 2}, {37, 30}}) EXPECT_TRUE(box.iterates(extents, 5));
}

TEST_P(StencilKernelShapes, EveryRank) {
  EXPECT_TRUE(Box::random(1).iterates({1031}, 3));
  EXPECT_TRUE(Box::random(3).calls({12, 5, 7}));
}

TEST_P(StencilKernelShapes, LargeReach) {
  EXPECT_TRUE(Box(2, {11, 7, 3, 15}, Border::mirror, 9).calls({37, 9}));
  EXPECT_TRUE(Box(2, {700, 300, 100, 900}, Border::wrap, 500).calls({37, 9}));
}

}  // namespace
}  // namespace ossicle::test

// Small parts of SkelCL's interface that its own tests use.

#include <SkelCL/Map.h>
#include <SkelCL/Matrix.h>
#include <SkelCL/detail/Padding.h>

#include "skelcl/fixtures.hpp"

namespace ossicle::test {
namespace {

SKELCL_SUITE(SkelclExtras, one_shape());

TEST_P(SkelclExtras, VectorsAssignACountAndIterateBackwards) {
  skelcl::Vector<int> values(2, 7);
  values.assign(3);
  EXPECT_EQ(contents(values), (std::vector{0, 0, 0}));
  const skelcl::Vector<int>::reverse_iterator last = values.rbegin();
  std::iota(last, values.rend(), 1);
  const skelcl::Vector<int> scaled = skelcl::Map<int(int)>(scale_source, "scale")(values, 2, 1);
  EXPECT_EQ(std::vector(scaled.rbegin(), scaled.rend()), (std::vector{3, 5, 7}));
}

TEST_P(SkelclExtras, MatricesTakeElementsInBraces) {
  const skelcl::Matrix<int> listed({1, 2, 3, 4, 5}, 2), sized({2, 3}, 5);
  EXPECT_EQ(listed.size(), skelcl::MatrixSize(3, 2));
  EXPECT_EQ(contents(listed), (std::vector{1, 2, 3, 4, 5, 0}));
  EXPECT_EQ(contents(sized), std::vector(6, 5));
  EXPECT_EQ(contents(skelcl::Matrix<float>({1, 2.5, 3, 4}, 2)),
            (std::vector{1.0f, 2.5f, 3.0f, 4.0f}));
}

TEST_P(SkelclExtras, AnIndexPointIsAPair) {
  const skelcl::IndexPoint point = skelcl::IndexMatrix({4, 6}).back();
  const std::pair<skelcl::Index, skelcl::Index> indices = point;
  const std::pair<std::size_t, std::size_t> numbers = point;
  EXPECT_EQ(indices, point.get());
  EXPECT_EQ(numbers, std::pair(3UL, 5UL));
  EXPECT_TRUE(point == std::pair(3, 5));
}

TEST_P(SkelclExtras, DevicesDescribeThemselvesAndWait) {
  const auto& device = *skelcl::detail::globalDeviceList.back();
  const DeviceInfo& info = context.devices().back();
  EXPECT_EQ(device.vendorName(), info.vendor);
  EXPECT_EQ(device.maxWorkGroupSize(), info.max_work_group_size);
  EXPECT_EQ(device.maxComputeUnits(), info.compute_units);

  const auto scaled = skelcl::Map<int(int)>(scale_source, "scale")(skelcl::Vector<int>(9, 1), 2, 1);
  device.wait();
  const std::uint64_t launches = context.stats().launches;
  EXPECT_EQ(contents(scaled), std::vector(9, 3));
  EXPECT_EQ(context.stats().launches, launches);
}

}  // namespace
}  // namespace ossicle::test

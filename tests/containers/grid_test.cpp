// Matrix and Volume.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

TEST(GridOnHost, AMatrixIsRowMajor) {
  Matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(m.rows(), 2U);
  EXPECT_EQ(m.columns(), 3U);
  EXPECT_EQ(m.get(1, 0), 4);
  m(0, 2) = 30;
  m.set(1, 1, 50);
  m.row(1)[2] = 60;
  EXPECT_TRUE(holds(m, {1, 2, 30, 4, 50, 60}));
  EXPECT_FALSE(Matrix<int>(2, 3) == Matrix<int>(3, 2));
}

TEST(GridOnHost, AVolumeIsStoredPlaneByPlane) {
  std::vector<int> data = numbers(24);
  Volume<int> g(2, 3, 4, data);
  for (std::size_t i = 0; i < data.size(); ++i) EXPECT_EQ(g(i / 12, i / 4 % 3, i % 4), data[i]);
  g.set(1, 0, 2, data[14] = 7);
  EXPECT_EQ(g.get(1, 2, 3), data[23]);
  EXPECT_TRUE(holds(g, data));
}

TEST(GridOnHost, TakesOverAStdVectorWithoutACopy) {
  std::vector<int> data = numbers(6);
  const int* memory = data.data();
  const Matrix<int> m(2, 3, std::move(data));
  EXPECT_EQ(m.data(), memory);
}

TEST(GridOnHost, ChecksEachCoordinate) {
  Matrix<int> m(2, 3);
  Volume<int> g(2, 3, 4);
  EXPECT_TRUE(throws<ArgumentError>([&] { m.at(2, 0); }, {"row"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { m.get(0, 3); }, {"column"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { g.set(2, 0, 0, 1); }, {"plane"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { g.at(0, 3, 0); }, {"row"}));
}

TEST(GridOnHost, RefusesImpossibleShapes) {
  const std::size_t huge = std::size_t{1} << 32;
  EXPECT_TRUE(throws<ArgumentError>([] { const Matrix<int> m{{1, 2}, {3}}; }));
  EXPECT_TRUE(throws<ArgumentError>([] { const Matrix<int> m(2, 3, numbers(5)); }, {"6", "5"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { const Matrix<int> m(huge, huge); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { const Volume<int> g(huge, 2, huge, unfilled); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { indices(huge, huge); }));
}

SUITE_ON_EVERY_SETUP(GridOnDevices);

TEST_P(GridOnDevices, MatricesOfAnyShapeGoThroughEverySkeleton) {
  for (const auto& [rows, columns] : std::initializer_list<std::pair<std::size_t, std::size_t>>{
           {1, 1}, {2, 1001}, {1001, 2}, {17, 33}, {0, 5}, {5, 0}}) {
    SCOPED_TRACE(testing::Message() << rows << " x " << columns);
    const std::vector<int> a = numbers(rows * columns, 1);
    const std::vector<int> b = numbers(rows * columns, 2);
    const Matrix<int> result =
        subtract(Matrix<int>(rows, columns, a), Matrix<int>(rows, columns, b));
    EXPECT_EQ(result.rows(), rows);
    EXPECT_EQ(result.columns(), columns);
    EXPECT_TRUE(holds(result, host::subtract(a, b)));
    EXPECT_EQ(sum(result).value(), host::sum(host::subtract(a, b)));
  }
}

TEST_P(GridOnDevices, VolumesTakeEveryDistribution) {
  const std::vector<int> data = numbers(std::size_t{5} * 7 * 11);
  for (const Distribution& distribution : distributions()) {
    SCOPED_TRACE(describe(distribution));
    Volume<int> g(5, 7, 11, data);
    g.distribute(distribution);
    const Volume<int> result = affine(g, 2, 1);
    EXPECT_TRUE(result.planes() == 5 && result.rows() == 7 && result.columns() == 11);
    EXPECT_TRUE(holds(result, host::affine(data, 2, 1)));
    EXPECT_EQ(compose(g).value(), host::compose(data));
  }
}

TEST_P(GridOnDevices, ResizingKeepsEachElementAtItsPlace) {
  Matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  affine(out(m), m, 10, 0);
  m.resize(3, 2, 7);
  EXPECT_TRUE(holds(affine(m, 1, 0), {10, 20, 40, 50, 7, 7}));

  Volume<int> g(2, 2, 2, std::vector<int>{1, 2, 3, 4, 5, 6, 7, 8});
  affine(out(g), g, 10, 0);
  g.resize(3, 1, 3, 9);
  EXPECT_TRUE(holds(affine(g, 1, 0), {10, 20, 9, 50, 60, 9, 9, 9, 9}));
}

TEST_P(GridOnDevices, ALeadingOutTakesTheShapeOfTheInput) {
  const std::vector<int> data = numbers(12);
  Matrix<int> target(4, 3);
  affine(out(target), Matrix<int>(2, 6, data), 1, 0);
  EXPECT_TRUE(target.rows() == 2 && target.columns() == 6);
  EXPECT_EQ(target(1, 2), data[8]);
  EXPECT_TRUE(holds(target, data));
}

}  // namespace
}  // namespace ossicle::test

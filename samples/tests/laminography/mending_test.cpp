#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace laminography::test {
namespace {

using Mending = Program;

/// Of the eight around a pixel that is not at the edge.
template <class Value>
double mean_around(int row, int column, const Value& value) {
  double sum = -value(row, column);
  for (int k = 0; k < 9; ++k) sum += value(row - 1 + k / 3, column - 1 + k % 3);
  return sum / 8;
}

TEST_F(Mending, APixelThatIsNotFiniteGetsItsNeighboursMean) {
  Stack clean = random_stack(4, 13, 18, 500), dirty = clean;
  dirty(0, 6, 4) = NAN;
  dirty(3, 7, 9) = INFINITY;
  dirty(2, 0, 0) = NAN;
  clean(0, 6, 4) = mean_around(6, 4, [&](int r, int c) { return clean(0, r, c); });
  clean(3, 7, 9) = mean_around(7, 9, [&](int r, int c) { return clean(3, r, c); });
  clean(2, 0, 0) = (clean(2, 0, 1) + clean(2, 1, 0) + clean(2, 1, 1)) / 3;
  write("clean.tif", clean);
  write("dirty.tif", dirty);
  const Stack expected = run("--input clean.tif");
  EXPECT_FALSE(printed("mended"));
  EXPECT_TRUE(agree(run("--input dirty.tif"), expected));
  EXPECT_TRUE(printed("mended 3 pixels"));
}

TEST_F(Mending, APatchIsTheSameWhicheverRowsAreRead) {
  Stack stack = random_stack(4, 41, 18, 500);
  std::fill(&stack(1, 12, 0), &stack(1, 27, 0), NAN);
  write("in.tif", stack);
  const Stack whole = run("--input in.tif");
  EXPECT_TRUE(printed("mended 270 pixels"));
  for (const int z : {-7, -1, 0, 5}) {
    const std::string region = std::to_string(z) + ',' + std::to_string(z);
    EXPECT_TRUE(agree(run("--input in.tif --z-region " + region), whole.page(20 + z), 1e-5)) << z;
  }
  std::fill(&stack(1, 0, 0), &stack(2, 0, 0), NAN);
  write("in.tif", stack);
  EXPECT_TRUE(refuses("--input in.tif --z-region 0,0", "no pixel of page 2 is a finite number"));
}

TEST_F(Mending, DeadAndUnlitPixelsGetTheirNeighboursTransmission) {
  Stack stack = random_stack(4, 13, 18, 500), flat = random_stack(1, 13, 18, 1000), clean = stack;
  const Stack dark(1, 13, 18, 100);
  write("dark.tif", dark);
  write("flat.tif", flat);
  const auto mend = [&](int page, int row, int column) {
    const double transmission = mean_around(row, column, [&](int r, int c) {
      return (stack(page, r, c) - 100) / (flat(0, r, c) - 100);
    });
    clean(page, row, column) = 100 + transmission * (flat(0, row, column) - 100);
  };
  for (int page = 0; page < 4; ++page) mend(page, 6, 7);
  mend(2, 3, 12);
  write("in.tif", clean);
  const std::string arguments = "--input in.tif --flat flat.tif --dark dark.tif";
  const Stack expected = run(arguments);

  flat(0, 6, 7) = 100;
  stack(2, 3, 12) = 90;
  write("flat.tif", flat);
  write("in.tif", stack);
  EXPECT_TRUE(agree(run(arguments), expected, 1e-4));
  EXPECT_TRUE(printed("mended 5 pixels"));
}

}  // namespace
}  // namespace laminography::test

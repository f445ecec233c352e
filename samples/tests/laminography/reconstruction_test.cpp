#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <ossicle/context.hpp>

#include "support.hpp"

namespace laminography::test {
namespace {

using ossicle::Context;
using std::to_string;
using std::numbers::pi;

constexpr double degree = pi / 180;
constexpr double rounding = 5e-5;
// A texture's weights are off by up to 1 / 256.
constexpr double texture_rounding = 1e-2;

struct Setting {
  double column, row, tilt, roll = 0, overall = 360;

  std::string options() const {
    return " --axis " + to_string(column) + "," + to_string(row) + " --tilt " + to_string(tilt) +
           " --roll " + to_string(roll) + " --overall-angle " + to_string(overall);
  }

  std::array<double, 2> project(double share, double x, double y, double z) const {
    const double phi = share * overall * degree;
    const double a = x * std::cos(phi) + y * std::sin(phi);
    const double b = std::cos(tilt * degree) * (x * std::sin(phi) - y * std::cos(phi)) +
                     z * std::sin(tilt * degree);
    return {column + a * std::cos(roll * degree) - b * std::sin(roll * degree),
            row + a * std::sin(roll * degree) + b * std::cos(roll * degree)};
  }
};

struct Ball {
  double x, y, z, radius, density;
};

Stack scan(const std::vector<Ball>& balls, const Setting& setting, int count, int rows,
           int columns) {
  Stack stack(count, rows, columns);
  for (int n = 0; n < count; ++n) {
    for (const Ball& ball : balls) {
      const auto [u, v] = setting.project(1.0 * n / count, ball.x, ball.y, ball.z);
      for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
          const double du = column + 0.5 - u, dv = row + 0.5 - v;
          const double square = ball.radius * ball.radius - du * du - dv * dv;
          if (square > 0) stack(n, row, column) += 2 * ball.density * std::sqrt(square);
        }
      }
    }
  }
  return stack;
}

double bilinear(const Stack& stack, int n, double u, double v, bool edge) {
  double sum = 0;
  for (const double row : {std::floor(v - 0.5), std::floor(v + 0.5)}) {
    for (const double column : {std::floor(u - 0.5), std::floor(u + 0.5)}) {
      const int r = std::clamp(static_cast<int>(row), 0, stack.rows - 1);
      const int c = std::clamp(static_cast<int>(column), 0, stack.columns - 1);
      if (!edge && (r != row || c != column)) continue;
      sum += stack(n, r, c) * (1 - std::abs(u - 0.5 - column)) * (1 - std::abs(v - 0.5 - row));
    }
  }
  return sum;
}

// Into the default volume.
Stack backprojected(const Stack& stack, const Setting& setting, bool edge = false) {
  Stack volume(stack.rows, stack.columns, stack.columns);
  for (int z = 0; z < volume.pages; ++z) {
    for (int y = 0; y < volume.rows; ++y) {
      for (int x = 0; x < volume.columns; ++x) {
        for (int n = 0; n < stack.pages; ++n) {
          const auto [u, v] =
              setting.project(1.0 * n / stack.pages, x + 0.5 - stack.columns / 2.0,
                              y + 0.5 - stack.columns / 2.0, z + 0.5 - stack.rows / 2.0);
          volume(z, y, x) +=
              pi / stack.pages * std::sin(setting.tilt * degree) * bilinear(stack, n, u, v, edge);
        }
      }
    }
  }
  return volume;
}

// The odd taps beyond `reach` add up to 1 / (2 pi^2 reach), closely enough.
Stack ram_lak(const Stack& stack) {
  constexpr int reach = 400;
  Stack filtered = stack;
  for (int n = 0; n < stack.pages; ++n) {
    for (int row = 0; row < stack.rows; ++row) {
      const auto at = [&](int column) {
        return stack(n, row, std::clamp(column, 0, stack.columns - 1));
      };
      for (int column = 0; column < stack.columns; ++column) {
        double sum = at(column) / 4 - (at(0) + at(stack.columns)) / (2 * pi * pi * reach);
        for (int k = 1; k < reach; k += 2)
          sum -= (at(column - k) + at(column + k)) / (pi * k * pi * k);
        filtered(n, row, column) = sum;
      }
    }
  }
  return filtered;
}

Context logical_devices(int count, const ossicle::ContextOptions& options = {}) {
  std::string list = Context::current().devices()[0].selector;
  for (const std::string first = list; count > 1; --count) list += "," + first;
  return Context(list, options);
}

class Reconstruction : public Program {
 protected:
  // A short burst is built sooner.
  Stack exact(const std::string& arguments) {
    return run("--input in.tif --burst 2 --interpolation exact " + arguments);
  }
  Stack textured(const std::string& arguments) {
    return exact("--interpolation texture " + arguments);
  }

  const Setting askew{9.3, 6.6, 55, 7, 300};
};

TEST_F(Reconstruction, FollowsTheGeometryTable) {
  struct Line {
    int angle;
    double tilt, roll, column, row;
  };
  for (const Line& line : {Line{0, 90, 0, 74, 53}, Line{90, 60, 0, 84, 57.3301},
                           Line{30, 60, 0, 82.6603, 46.1699}, Line{30, 60, 10, 82.6946, 49.4380}}) {
    for (const bool columns : {true, false}) {
      // One projection holds each pixel's own place, and the others nothing.
      Stack ramps(12, 64, 96);
      for (int row = 0; row < 64; ++row) {
        for (int column = 0; column < 96; ++column)
          ramps(line.angle / 30, row, column) = (columns ? column : row) + 0.5;
      }
      write("in.tif", ramps);
      const std::string voxel = "--filter none --x-region 10,10 --y-region 20,20" +
                                Setting{64, 48, line.tilt, line.roll}.options();
      const double weight = pi / 12 * std::sin(line.tilt * degree);
      const double expected = columns ? line.column : line.row;
      const auto place = [&](const char* options) {
        return exact(voxel + options).values.at(0) / weight;
      };
      EXPECT_NEAR(place(" --z-region 5,5"), expected, 1e-4);
      EXPECT_NEAR(place(" --z-region 5,5 --interpolation texture"), expected, 1.0 / 256);
      EXPECT_NEAR(place(" --sweep axis --range 64,64 --slice 5"), expected, 1e-4);
    }
  }
}

TEST_F(Reconstruction, EqualsAPlainLoop) {
  const Stack stack = random_stack(35, 13, 18), filtered = ram_lak(stack);
  write("in.tif", stack);
  for (const bool edge : {false, true}) {
    const Stack expected = backprojected(filtered, askew, edge);
    const std::string options = askew.options() + (edge ? " --outside edge" : "");
    EXPECT_TRUE(agree(exact(options), expected, rounding));
    EXPECT_TRUE(agree(textured(options), expected, texture_rounding));
  }
  EXPECT_TRUE(agree(exact(""), backprojected(filtered, {9, 6.5, 90}), rounding));
  EXPECT_TRUE(agree(exact("--filter none --overall-angle -180"),
                    backprojected(stack, {9, 6.5, 90, 0, -180}), rounding));
}

TEST_F(Reconstruction, GivesABallsDensityTimesTheSineOfTheTilt) {
  for (const Setting& setting : {Setting{32, 32, 90}, Setting{32, 32, 90, 0, 180},
                                 Setting{32, 32, 60}, Setting{30.5, 33, 35}}) {
    write("in.tif", scan({{0, 0, 0, 20, 3}}, setting, 40, 64, 64));
    const double expected = 3 * std::sin(setting.tilt * degree);
    for (const std::string filter : {"ram-lak", "hamming", "butterworth"}) {
      const Stack centre =
          run("--input in.tif --x-region 0,0 --y-region 0,0 --z-region 0,0 --filter " + filter +
              setting.options());
      EXPECT_NEAR(centre.values.at(0), expected, 0.02 * expected) << filter << setting.options();
    }
  }
}

TEST_F(Reconstruction, PutsBallsWhereTheyBelong) {
  const std::vector<Ball> balls{{11, -4, 5, 3, 1}, {-7.5, 9, -6, 3, 1}, {-3, -12.3, 0.7, 3, 1}};
  const Setting setting{25.2, 19.1, 60, 4};
  write("in.tif", scan(balls, setting, 90, 40, 48));
  const Stack volume = run("--input in.tif" + setting.options());
  // The sum of the offsets, and the count, of the bright voxels that are nearest to each ball.
  std::vector<std::array<double, 4>> sums(balls.size());
  for (int i = 0; i < std::ssize(volume.values); ++i) {
    if (volume.values[i] < 0.5) continue;
    const int column = i % 48, row = i / 48 % 48, plane = i / 48 / 48;
    const double x = column - 23.5, y = row - 23.5, z = plane - 19.5;
    const auto ball = std::ranges::find_if(balls, [&](const Ball& each) {
      return std::hypot(x - each.x, y - each.y, z - each.z) < 4;
    });
    ASSERT_NE(ball, balls.end()) << "bright at " << x << ", " << y << ", " << z;
    auto& sum = sums[ball - balls.begin()];
    sum = {sum[0] + x - ball->x, sum[1] + y - ball->y, sum[2] + z - ball->z, sum[3] + 1};
  }
  for (const auto& [x, y, z, count] : sums) {
    EXPECT_NEAR(count, 4 * pi * 9, 30);
    EXPECT_LT(std::hypot(x, y, z) / count, 0.2);
  }
}

TEST_F(Reconstruction, IsTheSameForAnyBurstAndDevices) {
  const Context three = logical_devices(3),
                two = logical_devices(2, {.treat_as = ossicle::DeviceKind::gpu});
  for (const int count : {1, 17, 31}) {
    const Stack stack = random_stack(count, 13, 18);
    write("in.tif", stack);
    const Stack expected = backprojected(ram_lak(stack), askew);
    for (const int burst : {0, 1, 2, 16}) {
      EXPECT_TRUE(agree(exact("--burst " + to_string(burst) + askew.options()), expected, rounding))
          << count << " in bursts of " << burst;
    }
    for (const Context& context : {three, two}) {
      const Context::Scope use(context);
      EXPECT_TRUE(agree(exact(askew.options()), expected, rounding))
          << count << " on " << context.device_count();
    }
  }
}

TEST_F(Reconstruction, FiltersHaveTheirGains) {
  for (const double frequency : {0.125, 0.25, 0.375}) {
    Stack wave(1, 1, 401);
    for (int column = 0; column < 401; ++column)
      wave(0, 0, column) = 5 + std::cos(2 * pi * frequency * (column - 200));
    write("in.tif", wave);
    const auto gain = [&](const std::string& filter) {
      return exact("--x-region 0,0 --y-region 0,0 --filter " + filter).values.at(0) / pi /
             frequency;
    };
    EXPECT_NEAR(gain("ram-lak"), 1, 0.005);
    EXPECT_NEAR(gain("hamming"), 0.54 + 0.46 * std::cos(2 * pi * frequency), 0.005);
    EXPECT_NEAR(gain("butterworth"), 1 / (1 + std::pow(frequency / 0.25, 8)), 0.005);
    EXPECT_NEAR(gain("butterworth --cutoff 0.8 --order 1"), 1 / (1 + std::pow(frequency / 0.4, 2)),
                0.005);
  }
}

TEST_F(Reconstruction, CorrectsWithAveragedFlatsAndDarks) {
  const Stack flats = random_stack(3, 13, 18, 1000), darks = random_stack(2, 13, 18);
  Stack stack = random_stack(5, 13, 18, 500), absorbed = stack, without_dark = stack;
  for (std::size_t i = 0, size = flats.page(0).values.size(); i < stack.values.size(); ++i) {
    const double* flat = &flats.values[i % size];
    const double* dark = &darks.values[i % size];
    const double white = (flat[0] + flat[size] + flat[2 * size]) / 3,
                 black = (dark[0] + dark[size]) / 2;
    absorbed.values[i] = -std::log((stack.values[i] - black) / (white - black));
    without_dark.values[i] = -std::log(stack.values[i] / white);
  }
  write("in.tif", stack);
  write("flat.tif", flats);
  write("dark/1.tif", darks.page(0));
  write("dark/2.tif", darks.page(1));
  const Stack expected = backprojected(ram_lak(absorbed), {9, 6.5, 90});
  EXPECT_TRUE(agree(exact("--flat flat.tif --dark dark"), expected, rounding));
  EXPECT_TRUE(
      agree(exact("--flat flat.tif --dark dark --z-region 3,3"), expected.page(9), rounding));
  EXPECT_TRUE(agree(exact("--flat flat.tif"), backprojected(ram_lak(without_dark), {9, 6.5, 90}),
                    rounding));
}

TEST_F(Reconstruction, RegionsArePartsOfTheVolume) {
  write("in.tif", random_stack(7, 41, 18));
  for (const std::string options :
       {"--tilt 70 --roll 5", "--tilt 110 --axis 9,-3 --outside edge"}) {
    const Stack whole = exact(options);
    Stack part(3, 4, 6);
    for (int z = 0; z < 3; ++z) {
      for (int y = 0; y < 4; ++y) {
        for (int x = 0; x < 6; ++x) part(z, y, x) = whole(26 + z, 16 - 3 * y, 1 + 2 * x);
      }
    }
    EXPECT_TRUE(agree(exact(options + " --x-region -7.5,3,2 --y-region 7.5,-1.5,-3 --z-region 6,8"),
                      part, rounding));
  }
  for (const std::string beyond : {"900,901", "-901,-900"}) {
    EXPECT_EQ(exact("--z-region " + beyond).values, Stack(2, 18, 18).values);
  }
}

TEST_F(Reconstruction, GoesInSlabsWhenTheVolumeExceedsTheMemory) {
  write("in.tif", random_stack(9, 70, 64));
  // Either output takes more than 1 MiB.
  for (const std::string options : {"--tilt 80 --roll 3", "--sweep roll --range -35,35"}) {
    const Stack whole = exact(options);
    EXPECT_TRUE(printed("in 1 slab"));
    EXPECT_TRUE(agree(exact(options + " --memory 1"), whole, rounding));
    EXPECT_TRUE(printed(" slabs"));
    const Context::Scope use(logical_devices(3, {.max_memory = 1 << 19}));
    EXPECT_TRUE(agree(exact(options), whole, rounding));
  }
  EXPECT_TRUE(refuses("--input in.tif --memory 1 --x-region 1,4000",
                      "one plane of 4000 x 64 voxels is too large"));
}

TEST_F(Reconstruction, EachPlaneOfASweepIsAPlainReconstruction) {
  write("in.tif", random_stack(11, 23, 18));
  struct Case {
    std::string sweep;
    double Setting::*value;
  };
  for (const auto& [sweep, value] : {Case{"axis", &Setting::column}, Case{"tilt", &Setting::tilt},
                                     Case{"roll", &Setting::roll}}) {
    const std::string options = askew.options() + " --slice 2.5 --range 6,12,1.5 --sweep " + sweep;
    const Stack planes = exact(options), coarse = textured(options);
    ASSERT_EQ(planes.pages, 5);
    EXPECT_TRUE(agree(coarse, planes, texture_rounding));
    for (int plane = 0; plane < 5; ++plane) {
      Setting setting = askew;
      setting.*value = 6 + 1.5 * plane;
      EXPECT_TRUE(
          agree(planes.page(plane), exact(setting.options() + " --z-region 2.5,2.5"), rounding))
          << sweep << plane;
    }
  }
  const Stack planes = exact(askew.options() + " --sweep z --range -2,2,2");
  EXPECT_TRUE(agree(planes.page(2), exact(askew.options() + " --z-region 2,2"), rounding));
}

TEST_F(Reconstruction, ASweepIsSharpestAtTheTrueValue) {
  const std::vector<Ball> balls{
      {17, 3, 4, 2, 1}, {-9, 15, 4, 3, 1}, {-12, -13, 4, 2.5, 1}, {2, -5, 4, 4, 1}};
  const Setting truth{26.5, 22, 60, 4};
  write("in.tif", scan(balls, truth, 90, 44, 52));
  const std::string options = truth.options();
  // The value that is swept is given wrong.
  exact(options + " --slice 4 --axis 20,22 --sweep axis --range 24,31,0.5");
  EXPECT_TRUE(printed("sharpest: axis 26.5\n"));
  exact(options + " --slice 4 --tilt 90 --sweep tilt --range 48,80,2");
  EXPECT_TRUE(printed("sharpest: tilt 60\n"));
  exact(options + " --slice 4 --roll 0 --sweep roll --range -8,12,2");
  EXPECT_TRUE(printed("sharpest: roll 4\n"));
  exact(options + " --sweep z --range -6,8");
  EXPECT_TRUE(printed("sharpest: z 4\n"));
  exact(options + " --slice 4 --sweep axis --range 24,26");
  EXPECT_TRUE(printed("sharpest: axis 26, at the end of the range\n"));

  const Setting half_turn{26.5, 22, 90, 0, 180};
  write("in.tif", scan(balls, half_turn, 90, 44, 52));
  exact("--slice 4 --sweep axis --range 24,31,0.5" + half_turn.options());
  EXPECT_TRUE(printed("sharpest: axis 26.5\n"));
}

TEST_F(Reconstruction, ScansAndSavesThePhantom) {
  const Stack volume =
      run("--phantom --detector 64,56 --projections 50 --tilt 60 --save-phantom in.tif");
  EXPECT_TRUE(printed("50 projections of 64 x 56 into 64 x 64 x 56 voxels"));
  EXPECT_NEAR(volume(28, 31, 28), std::sin(60 * degree), 0.15);
  EXPECT_TRUE(ossicle::test::read_file("volume.png").starts_with("\x89PNG"));
  EXPECT_TRUE(agree(run("--input in.tif --tilt 60"), volume, rounding));
}

}  // namespace
}  // namespace laminography::test

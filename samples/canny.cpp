// Canny's edge detector as four Stencils. It works in integers, so any devices give the same edges.

#include <cstdio>
#include <utility>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"

using namespace ossicle;

// From 0 to 255,000, with the weights of Rec. 601.
const Map<int(ushort3)> luminance{
    "int func(ushort3 c, int white) { return (299L * c.x + 587 * c.y + 114 * c.z) * 255 / white; "
    "}"};

const Stencil<int(int)> smooth{R"(
  __constant int binomial[] = {1, 4, 6, 4, 1};
  int func(int_window w) {
    int sum = 0;
    for (int y = -2; y <= 2; ++y)
      for (int x = -2; x <= 2; ++x) sum += binomial[x + 2] * binomial[y + 2] * at(w, x, y);
    return sum / 256;
  })"};

// The gradient's squared length, and its direction to the nearest neighbour.
const Stencil<std::tuple<std::int64_t, char2>(int)> sobel{R"(
  typedef struct { long strength; char2 direction; } Gradient;
  Gradient func(int_window w) {
    long x = 0, y = 0;
    for (int i = -1; i <= 1; ++i) {
      x += (i == 0 ? 2 : 1) * (at(w, 1, i) - at(w, -1, i));
      y += (i == 0 ? 2 : 1) * (at(w, i, 1) - at(w, i, -1));
    }
    const char dx = 70 * abs(x) <= 29 * abs(y) ? 0 : 1;  // 29 / 70 is the tangent of 22.5 degrees
    const char dy = 70 * abs(y) <= 29 * abs(x) ? 0 : dx && (x < 0) != (y < 0) ? -1 : 1;
    return (Gradient){x * x + y * y, (char2)(dx, dy)};
  })"};

// Keeps the crests: 255 for an edge, and 1 for a weak one. The offsets depend on the data.
const Stencil<uchar(std::int64_t, char2)> thin{R"(
  uchar func(long_window strength, char2 d, long low, long high) {
    const long own = at(strength, 0, 0);
    if (own <= at(strength, -d.x, -d.y) || own < at(strength, d.x, d.y)) return 0;
    return own >= high ? 255 : own >= low ? 1 : 0;
  })",
                                               {.border = Border::constant, .reach = 1}};

// A weak edge that touches an edge becomes one.
const Stencil<uchar(uchar)> spread{R"(
  uchar func(uchar_window w) {
    uchar best = 0;
    for (int y = -1; y <= 1; ++y)
      for (int x = -1; x <= 1; ++x) best = max(best, at(w, x, y));
    return at(w, 0, 0) == 0 ? 0 : best;
  })"};

const Map<uchar(uchar)> drop_weak{"uchar func(uchar v) { return v == 255 ? 255 : 0; }"};
const Map<std::int64_t(uchar)> is_edge{"long func(uchar v) { return v == 255; }"};
const Reduce<std::int64_t(std::int64_t)> sum{"long func(long a, long b) { return a + b; }"};

/// Sobel's operator gives 8 times the slope, in the thousandths of `luminance`.
std::int64_t strength_of(double slope) {
  return static_cast<std::int64_t>(8000 * slope * 8000 * slope);
}

void sample(int argc, char** argv) {
  std::string input, output = "edges.png";
  float low = 3, high = 8;
  samples::parse(
      argc, argv,
      "Draws an image's edges. Slopes are in grey levels (of 255) a pixel, after smoothing.",
      {{"IMAGE", input, "a PNG, JPEG, TIFF or Netpbm file"},
       {"--output", output, "the PNG file to write"},
       {"--high", high, "the slope that starts an edge"},
       {"--low", low, "the slope that continues one"}});
  samples::require(0 <= low && low <= high && high <= 255, "0 <= --low <= --high <= 255 must hold");

  const samples::Image image = samples::read_image(input);
  samples::plan_png(output);
  const auto [strength, direction] = sobel(smooth(luminance(image.pixels, image.white)));
  Matrix<uchar> edges = thin(strength, direction, strength_of(low), strength_of(high));

  std::int64_t count = -1;
  const auto settled = [&](const Matrix<uchar>& now) {
    const std::int64_t before = std::exchange(count, sum(is_edge(now)).value());
    return count == before;
  };
  spread.iterate(edges, until(settled, {.every = 16}));

  samples::write_png(output, drop_weak(edges));
  std::printf("wrote %s, %zu x %zu\nedge pixels: %lld\n", output.c_str(), edges.columns(),
              edges.rows(), static_cast<long long>(count));
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

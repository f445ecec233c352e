// A Map over positions, with no input in memory, and a second Map that colours its result.

#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"

using namespace ossicle;

const Map<int(IndexPoint)> escape_time{R"(
  int func(IndexPoint p, float2 corner, float pixel, int limit) {
    const float2 c = corner + pixel * (float2)(p.x + 0.5f, -p.y - 0.5f);
    float2 z = 0;
    int steps = 0;
    for (; steps < limit && z.x * z.x + z.y * z.y <= 4; ++steps) {
      z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    return steps;
  })"};

const Map<uchar3(int)> shade{R"(
  uchar3 func(int steps, int limit) {
    if (steps == limit) return (uchar3)(0);
    const float3 phase = 0.6f * sqrt((float)steps) - (float3)(1.0f, 0.6f, 0.0f);
    return convert_uchar3_sat(127.5f - 127.5f * cos(phase));
  })"};

void sample(int argc, char** argv) {
  std::string output = "mandelbrot.png";
  std::size_t width = 1200, height = 900, limit = 500;
  float x = -0.7f, y = 0, span = 3.2f;
  samples::parse(argc, argv, "Draws the Mandelbrot set.",
                 {{"--output", output, "the PNG file to write"},
                  {"--width", width, "in pixels"},
                  {"--height", height, "in pixels"},
                  {"--iterations", limit, "steps after which a point counts as inside"},
                  {"--x", x, "real part of the centre"},
                  {"--y", y, "imaginary part of the centre"},
                  {"--span", span, "width of the view in the plane"}});
  samples::plan_png(output);

  const float pixel = span / static_cast<float>(width);
  const float2 corner{x - span / 2, y + pixel * static_cast<float>(height) / 2};
  const Matrix<int> steps = escape_time(indices(height, width), corner, pixel, limit);
  samples::write_png(output, shade(steps, limit));

  const auto inside = std::count(steps.begin(), steps.end(), static_cast<int>(limit));
  std::printf("wrote %s, %zu x %zu\narea of the set in view: %.4g\n", output.c_str(), width, height,
              static_cast<double>(inside) * pixel * pixel);
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

// A separable blur: one Stencil along the rows and one along the columns, from the same source.

#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"

using namespace ossicle;

// The loop's bounds are constants, so Ossicle works out the reach.
Stencil<float3(float3)> blur_along(int dx, int dy, int radius) {
  Source source = R"(
    float3 func(float3_window w, __global const float* weights) {
      float3 sum = 0;
      for (int i = -RADIUS; i <= RADIUS; ++i) sum += weights[RADIUS + i] * at(w, i * DX, i * DY);
      return sum;
    })";
  source.define("RADIUS", radius).define("DX", dx).define("DY", dy);
  return Stencil<float3(float3)>{source, {.border = Border::mirror}};
}

const Map<float3(ushort3)> to_float{
    "float3 func(ushort3 c, float white) { return convert_float3(c) * 255 / white; }"};
const Map<uchar3(float3)> to_colour{"uchar3 func(float3 c) { return convert_uchar3_sat_rte(c); }"};
const Map<uchar(float3)> to_grey{"uchar func(float3 c) { return convert_uchar_sat_rte(c.x); }"};

Vector<float> bell_curve(double sigma, int radius) {
  const auto height = [sigma](int i) { return std::exp(-0.5 * (i / sigma) * (i / sigma)); };
  double total = 0;
  for (int i = -radius; i <= radius; ++i) total += height(i);
  Vector<float> weights;
  for (int i = -radius; i <= radius; ++i) weights.push_back(static_cast<float>(height(i) / total));
  return weights;
}

void sample(int argc, char** argv) {
  std::string input, output = "blurred.png";
  float sigma = 2;
  samples::parse(argc, argv,
                 "Blurs an image, mirrored at its edges. The result has 8 bits and no alpha.",
                 {{"IMAGE", input, "a PNG, JPEG, TIFF or Netpbm file"},
                  {"--output", output, "the PNG file to write"},
                  {"--sigma", sigma, "the standard deviation in pixels"}});
  samples::require(sigma > 0 && sigma <= 1000, "--sigma must be above 0 and at most 1000");

  const samples::Image image = samples::read_image(input);
  samples::plan_png(output);
  const int radius = static_cast<int>(std::ceil(4 * sigma));
  const Vector<float> weights = bell_curve(sigma, radius);

  Matrix<float3> pixels = to_float(image.pixels, image.white);
  pixels = blur_along(1, 0, radius)(pixels, weights);
  pixels = blur_along(0, 1, radius)(pixels, weights);

  if (image.colour) {
    samples::write_png(output, to_colour(pixels));
  } else {
    samples::write_png(output, to_grey(pixels));
  }
  std::printf("wrote %s, %zu x %zu\n", output.c_str(), pixels.columns(), pixels.rows());
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

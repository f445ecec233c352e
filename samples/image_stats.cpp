// Statistics of an image, in integers, so that they are exact on any devices and at any size.

#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"

using namespace ossicle;
using Long = std::int64_t;

// In thousandths, with the weights of Rec. 601.
const Map<Long(ushort3)> luminance{
    "long func(ushort3 c) { return 299 * c.x + 587 * c.y + 114 * c.z; }"};
const Reduce<Long(Long)> sum{"long func(long a, long b) { return a + b; }"};
const Reduce<Long(Long)> least{"long func(long a, long b) { return min(a, b); }"};
const Reduce<Long(Long)> greatest{"long func(long a, long b) { return max(a, b); }"};

// A square can take 52 bits, so its high and low words are added up separately.
const Zip<long2(Long, Long)> squared_error{R"(
  long2 func(long a, long b) {
    const long square = (a - b) * (a - b);
    return (long2)(square >> 32, square & 0xffffffff);
  })"};
const Reduce<long2(long2)> sum_words{"long2 func(long2 a, long2 b) { return a + b; }"};

double mean_squared_error(const samples::Image& a, const samples::Image& b) {
  const long2 words = sum_words(squared_error(luminance(a.pixels), luminance(b.pixels)));
  const double total = static_cast<double>(words.x) * 0x1p32 + static_cast<double>(words.y);
  return total / 1e6 / static_cast<double>(a.pixels.size());
}

std::string size_and_range(const samples::Image& image) {
  return std::to_string(image.pixels.columns()) + " x " + std::to_string(image.pixels.rows()) +
         ", 0 to " + std::to_string(image.white);
}

void sample(int argc, char** argv) {
  std::string path, other_path;
  samples::parse(
      argc, argv,
      "Prints the mean, minimum and maximum of an image's luminance, which is\n"
      "0.299 R + 0.587 G + 0.114 B of the stored values. Alpha is ignored.",
      {{"IMAGE", path, "a PNG, JPEG, TIFF or Netpbm file"},
       {"[OTHER]", other_path, "one of the same size and range, for the luminance's PSNR"}});

  const samples::Image image = samples::read_image(path);
  const samples::Image other =
      other_path.empty() ? samples::Image{} : samples::read_image(other_path);
  if (!other_path.empty() && size_and_range(image) != size_and_range(other)) {
    throw std::runtime_error("the images do not match: " + path + " is " + size_and_range(image) +
                             ", but " + other_path + " is " + size_and_range(other));
  }

  const Matrix<Long> y = luminance(image.pixels);
  const auto units = [](Long thousandths) { return static_cast<double>(thousandths) / 1000; };
  std::printf("%s: %s, %s\n", path.c_str(), size_and_range(image).c_str(),
              image.colour ? "colour" : "grey");
  std::printf("mean: %.3f\nminimum: %.3f\nmaximum: %.3f\n",
              units(sum(y)) / static_cast<double>(y.size()), units(least(y)), units(greatest(y)));
  if (other_path.empty()) return;

  const double error = mean_squared_error(image, other);
  if (error == 0) {
    std::printf("PSNR: infinite (the luminance is the same)\n");
  } else {
    std::printf("PSNR: %.3f dB\n", 20 * std::log10(image.white) - 10 * std::log10(error));
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

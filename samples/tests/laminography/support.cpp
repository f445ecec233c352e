#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <memory>
#include <random>
#include <sstream>

#include "common/files.hpp"
#include "laminography/program.hpp"

namespace laminography::test {
namespace {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

void store(double value, const Form& form, char* to) {
  const auto single = static_cast<float>(value);
  if (form.format == SAMPLEFORMAT_IEEEFP) {
    form.bits == 32 ? std::memcpy(to, &single, 4) : std::memcpy(to, &value, form.bits / 8);
  } else {
    const auto whole = static_cast<std::int64_t>(value);
    std::memcpy(to, &whole, form.bits / 8);  // the low bytes come first
  }
}

void write_page(TIFF* tiff, const Stack& page, const Form& form) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.columns);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.rows);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, form.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, form.bits);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, form.format);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               form.channels == 3   ? PHOTOMETRIC_RGB
               : form.zero_is_white ? PHOTOMETRIC_MINISWHITE
                                    : PHOTOMETRIC_MINISBLACK);
  if (form.orientation != ORIENTATION_TOPLEFT)
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, form.orientation);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, form.compression);
  if (form.predictor != PREDICTOR_NONE) TIFFSetField(tiff, TIFFTAG_PREDICTOR, form.predictor);
  if (form.thumbnail) TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
  if (form.description) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, form.description);
  const int width = form.tiled ? 16 : page.columns, height = form.tiled ? 16 : form.strip_rows;
  if (form.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, width);
  TIFFSetField(tiff, form.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);

  const std::size_t pixel = form.channels * form.bits / 8;
  std::uint32_t index = 0;
  for (int top = 0; top < page.rows; top += height) {
    for (int left = 0; left < page.columns; left += width) {
      const int rows = std::min(height, page.rows - top);
      std::vector<char> block(pixel * width * (form.tiled ? height : rows));
      for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < std::min(width, page.columns - left); ++column) {
          store(page(0, top + row, left + column), form, &block[pixel * (row * width + column)]);
        }
      }
      const auto encode = form.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
      ASSERT_GT(encode(tiff, index++, block.data(), std::ssize(block)), 0);
    }
  }
  ASSERT_TRUE(TIFFWriteDirectory(tiff));
}

testing::AssertionResult holds(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

}  // namespace

Stack Stack::page(int index) const {
  Stack one(1, rows, columns);
  std::copy_n(&values[index * one.values.size()], one.values.size(), one.values.begin());
  return one;
}

Stack random_stack(int pages, int rows, int columns, double least) {
  Stack stack(pages, rows, columns);
  std::mt19937 random(pages);
  for (double& value : stack.values) value = least + static_cast<double>(random() % 100);
  return stack;
}

testing::AssertionResult agree(const Stack& found, const Stack& expected, double share) {
  if (found.pages != expected.pages || found.rows != expected.rows ||
      found.columns != expected.columns) {
    return testing::AssertionFailure()
           << found.columns << " x " << found.rows << " x " << found.pages;
  }
  double largest = 0;
  for (const double value : expected.values) largest = std::max(largest, std::abs(value));
  if (largest == 0) return testing::AssertionFailure() << "all expected values are 0";
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    if (std::abs(found.values[i] - expected.values[i]) <= share * largest) continue;
    return testing::AssertionFailure() << "value " << i << " is " << found.values[i] << ", not "
                                       << expected.values[i] << "; the largest is " << largest;
  }
  return testing::AssertionSuccess();
}

Program::Program() : outer_folder_(std::filesystem::current_path()) {
  std::filesystem::current_path(folder.path());
}

Program::~Program() { std::filesystem::current_path(outer_folder_); }

void Program::write(const std::string& path, const Stack& stack, const Form& form) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  const Tiff tiff(TIFFOpen(path.c_str(), form.mode), TIFFClose);
  ASSERT_TRUE(tiff);
  for (int page = 0; page < stack.pages; ++page) write_page(tiff.get(), stack.page(page), form);
}

Stack Program::read(const std::string& path) {
  const Tiff tiff(TIFFOpen(path.c_str(), "r"), TIFFClose);
  if (!tiff) throw std::runtime_error("cannot read " + path);
  Stack stack(0, 0, 0);
  do {
    std::uint16_t format = 0, bits = 0;
    TIFFGetField(tiff.get(), TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, &bits);
    if (format != SAMPLEFORMAT_IEEEFP || bits != 32) throw std::runtime_error("not floats");
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &stack.rows);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &stack.columns);
    std::vector<float> line(stack.columns);
    for (int row = 0; row < stack.rows; ++row) {
      EXPECT_EQ(TIFFReadScanline(tiff.get(), line.data(), row, 0), 1);
      stack.values.insert(stack.values.end(), line.begin(), line.end());
    }
    ++stack.pages;
  } while (TIFFReadDirectory(tiff.get()));
  return stack;
}

Stack Program::run(const std::string& arguments) {
  const bool has_fields = holds(arguments, "--flat") || holds(arguments, "--dark");
  return run_as_given((has_fields ? "" : "--line-integrals ") + arguments);
}

Stack Program::run_as_given(const std::string& arguments) {
  std::istringstream line("laminography " + arguments);
  std::vector<std::string> words(std::istream_iterator<std::string>(line), {});
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  testing::internal::CaptureStdout();
  try {
    samples::all_or_nothing([&] { program(static_cast<int>(pointers.size()), pointers.data()); });
  } catch (...) {
    printed_ = testing::internal::GetCapturedStdout();
    throw;
  }
  printed_ = testing::internal::GetCapturedStdout();
  return read("volume.tif");
}

testing::AssertionResult Program::refuses(const std::string& arguments, const std::string& part) {
  try {
    run(arguments);
  } catch (const std::exception& error) {
    return holds(error.what(), part);
  }
  return testing::AssertionFailure() << "it ran";
}

testing::AssertionResult Program::printed(const std::string& part) const {
  return holds(printed_, part);
}

}  // namespace laminography::test

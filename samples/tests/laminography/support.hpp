#pragma once

#include <tiffio.h>

#include <cstddef>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace laminography::test {

/// Projections or a volume.
struct Stack {
  Stack(int pages, int rows, int columns, double value = 0)
      : pages(pages),
        rows(rows),
        columns(columns),
        values(static_cast<std::size_t>(pages) * rows * columns, value) {}

  double& operator()(int page, int row, int column) {
    return values[(page * rows + row) * columns + column];
  }
  double operator()(int page, int row, int column) const {
    return values[(page * rows + row) * columns + column];
  }
  Stack page(int index) const;

  int pages, rows, columns;
  std::vector<double> values;
};

/// Whole numbers from `least` to `least + 99`.
Stack random_stack(int pages, int rows, int columns, double least = 0);

/// The same shape, and no difference above `share` of the largest expected value, which is not 0.
testing::AssertionResult agree(const Stack& found, const Stack& expected, double share = 0);

struct Form {
  int format = SAMPLEFORMAT_IEEEFP, bits = 32;
  /// libtiff's: `b` for big-endian, `8` for BigTIFF, `a` to append.
  const char* mode = "w";
  int compression = COMPRESSION_NONE, predictor = PREDICTOR_NONE;
  bool tiled = false;
  int strip_rows = 1000, channels = 1;
  bool thumbnail = false;
  const char* description = nullptr;
  int orientation = ORIENTATION_TOPLEFT;
  bool zero_is_white = false;
};

/// Runs each test in an empty working folder.
class Program : public testing::Test {
 protected:
  Program();
  ~Program() override;

  static void write(const std::string& path, const Stack& stack, const Form& form = {});
  static Stack read(const std::string& path);

  /// Runs the program with the words of `arguments`, and reads its volume.tif.
  Stack run_as_given(const std::string& arguments);
  /// The same, but without flats it vouches that the tests' whole numbers are no raw counts.
  Stack run(const std::string& arguments);
  /// Whether the program fails with a message that holds `part`.
  testing::AssertionResult refuses(const std::string& arguments, const std::string& part);
  testing::AssertionResult printed(const std::string& part) const;

  ossicle::test::TemporaryFolder folder;

 private:
  std::string outer_folder_, printed_;
};

}  // namespace laminography::test

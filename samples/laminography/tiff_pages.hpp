#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "geometry.hpp"

namespace laminography {

struct Page {
  std::string path;
  /// Counted from 1.
  std::size_t number;
  std::uint64_t offset;
  /// Of the picture when it is upright.
  std::size_t rows, columns;

  std::string name() const { return "page " + std::to_string(number); }
  std::string size() const { return std::to_string(columns) + " x " + std::to_string(rows); }
};

/// Appends a file's pages. It checks that they are one series, and whole, grey and of one size with
/// those before. An error names the file and the page.
void list_pages(const std::string& path, std::vector<Page>& pages);

/// Some rows of a page, turned upright and with black as the least value.
void read_page(const Page& page, Rows rows, float* to);

}  // namespace laminography

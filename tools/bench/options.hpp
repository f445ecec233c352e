#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Options {
  bool help = false;
  bool list = false;
  bool json = false;
  bool tuning = false;
  std::string device;
  std::function<bool(const std::string& row)> filter = [](const std::string&) { return true; };
  /// Empty for the device's defaults.
  std::vector<std::size_t> sizes;
  std::size_t rounds = 7;
};

std::string usage();

Options parse_options(int argc, const char* const* argv);

}  // namespace bench

#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

#include <ossicle/context.hpp>

#include "measure.hpp"

namespace bench {

struct Outcome {
  std::string row;
  std::size_t elements = 0;
  std::size_t bytes = 0;
  /// The fastest device copy at this size, in bytes a second; 0 where it is no yardstick.
  double ceiling = 0;
  /// Ossicle first.
  std::vector<Timing> timings = {};
};

void print_heading(std::FILE* file, const ossicle::DeviceInfo& device,
                   const std::vector<std::string>& remarks);
void print_lines(std::FILE* file, const Outcome& outcome);

void print_json(std::FILE* file, const ossicle::DeviceInfo& device,
                const std::vector<std::string>& remarks, const std::vector<Outcome>& outcomes);

}  // namespace bench

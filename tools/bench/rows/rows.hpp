#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "contest.hpp"

namespace bench {

struct Row {
  enum Kind {
    ceiling,     ///< At each size; its fastest peer is the yardstick for `bandwidth` rows.
    bandwidth,   ///< At each size, with its share of the ceiling.
    throughput,  ///< At each size, bound by something other than the device's memory.
    latency,     ///< Once, at `latency_size`.
  };
  static constexpr std::size_t latency_size = 1000;

  const char* name;
  Kind kind;
  const char* description;
  /// Called with the device's context current.
  Contest (*set_up)(Data& data, const Peers& peers);
};

// A family of rows is one file in this folder.
std::vector<Row> elementwise_rows();
std::vector<Row> reduce_rows();
std::vector<Row> scan_rows();
std::vector<Row> conjugate_gradient_rows();
std::vector<Row> transfer_rows();
std::vector<Row> overhead_rows();

/// In the order of the table. The ceiling must come first.
inline constexpr std::array families{elementwise_rows,        reduce_rows,   scan_rows,
                                     conjugate_gradient_rows, transfer_rows, overhead_rows};

}  // namespace bench

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "contest.hpp"

namespace bench {

struct Row {
  enum Kind : std::uint8_t {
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

/// A file in this folder enters its rows by defining one of these. `place` orders the table, in
/// which the ceiling must come first.
struct Family {
  Family(int place, std::vector<Row> rows) { all().emplace(place, std::move(rows)); }

  static std::multimap<int, std::vector<Row>>& all() {
    static std::multimap<int, std::vector<Row>> families;
    return families;
  }
};

}  // namespace bench

#pragma once

#include "common/carry.hpp"
#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// Works on the runs of equal keys in a call's two inputs, keys and values, which are not empty.
///
/// Each group summarises a share of the input, one group joins the summaries of all devices, and
/// each group then writes its share's results. A run may thus span any shares and devices.
class Runs {
 public:
  /// Summarises and joins. Only if they are `counted` can the runs be reduced.
  Runs(const graph::Call& call, const graph::Pipeline& load, const std::string* key_comparison,
       bool commutative, bool counted);

  struct Reduced {
    std::shared_ptr<graph::Value> keys;
    std::shared_ptr<graph::Value> totals;
    std::size_t count = 0;
  };

  /// Each run's first key, and its total from `start`, if that is given. It waits for the devices.
  Reduced reduce(const graph::Extra* start);

  /// Writes running totals within each run: exclusive with a start value, inclusive without.
  void scan(graph::Value& result, const graph::Extra* start);

 private:
  graph::KernelSpec spec(const graph::KernelFile& file, const graph::Extra* start) const;
  /// Adds a launch of one of two kernels. Returns its group size and a size of which
  /// its shares are a multiple.
  std::pair<std::size_t, std::size_t> add(graph::Launches& launches, const storage::Part& part,
                                          graph::KernelSpec spec,
                                          const graph::KernelFile& cpu_file) const;
  graph::Launch& add_writer(graph::Launches& launches, std::size_t part, bool reduces,
                            const graph::Extra* start) const;
  void summarise(bool counted);
  std::shared_ptr<graph::Value> join(const Shares& shares) const;
  std::size_t runs_before(std::size_t summary) const;

  const graph::Call& call_;
  const Type& key_;
  const Type& element_;
  const graph::Pipeline& load_;
  const std::string* key_comparison_;
  bool commutative_;
  std::size_t summary_bytes_;
  /// Their entries are summaries, with room for one of them all.
  Shares shares_;
};

}  // namespace ossicle::skeletons

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ossicle::command::tune {

/// A call with its containers, in the current context. Its arithmetic is exact or has only one
/// order, so all kernel shapes must give the same bits.
struct Job {
  /// Gives the inputs the random contents that belong to a seed.
  std::function<void(std::uint32_t seed)> fill;
  /// Makes the call. The job keeps its results, or reads them, as a dropped one is never computed.
  /// The caller finishes the context before the next run, which would replace them.
  std::function<void()> run;
  /// A hash of the results, which depends on each bit and its place.
  std::function<std::uint64_t()> digest;
};

struct Workload {
  /// Those whose parameters it may depend on.
  std::vector<std::string> skeletons;
  std::string name;
  /// The first skeleton is tuned for it.
  bool leads;
  /// Its largest container takes about the room of `size` floats. A power of two gives aligned
  /// rows, and any other size odd ones.
  Job (*make)(std::size_t size);
};

/// Sums of floats stay exact up to this size.
inline constexpr std::size_t largest_size = std::size_t{1} << 28;

const std::vector<Workload>& all_workloads();

}  // namespace ossicle::command::tune

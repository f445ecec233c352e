#include "common/tiling.hpp"

#include <numeric>

#include "support/text.hpp"

namespace ossicle::skeletons {

std::size_t gpu_pack(std::size_t element_size) {
  const std::size_t bytes = std::lcm(element_size, 16);
  return element_size == 0 || bytes > 64 ? 1 : bytes / element_size;
}

std::size_t cpu_chunk(const storage::Part& part, std::size_t step, std::size_t least,
                      std::size_t chunks_per_core) {
  const std::size_t chunks = part.device->info().compute_units * chunks_per_core;
  return round_up(std::max(divide_up(part.range.size(), chunks), least), step);
}

std::size_t add_grouped(graph::Launches& launches, const storage::Part& part,
                        graph::KernelSpec spec, std::size_t preferred) {
  const DeviceInfo& info = part.device->info();
  const std::size_t fixed = spec.call->work_group_size;
  spec.defines.push_back(
      {"OSC_GROUP", fixed != 0 ? fixed : std::min(preferred, info.max_work_group_size)});
  for (std::size_t& group = spec.defines.back().value;; group /= 2) {
    const std::size_t allowed = launches.emplace_back(part, spec).max_work_group_size();
    if (group <= allowed || group == 1) return group;
    launches.pop_back();
    if (fixed != 0) {
      graph::refuse(*spec.call->function,
                    text("the work-group size is ", fixed, ", but ", info.name, " allows ", allowed,
                         " for this function"));
    }
  }
}

}  // namespace ossicle::skeletons

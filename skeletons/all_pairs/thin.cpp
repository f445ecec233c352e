#include "all_pairs/thin.hpp"

#include <bit>

#include "embedded/all_pairs_fold_cl.hpp"
#include "embedded/all_pairs_thin_cl.hpp"

namespace ossicle::skeletons {
namespace {

constexpr graph::KernelFile thin_kernel{
    "osc_all_pairs",
    {&embedded::all_pairs_fold_cl, &embedded::all_pairs_thin_cl},
    {"right"},
    {"rows", "columns", "depth"}};

constexpr std::size_t largest_element = 16;
constexpr std::size_t least_depth = 64;

/// What one group takes.
struct Band {
  std::size_t group;
  std::size_t rows;
  std::size_t most_columns;
  /// The elements of a row in local memory, and how many of their folds are unrolled.
  std::size_t depth = 0;
  std::size_t unrolled = 1;
};

Band band_for(const runtime::Device& device, std::size_t element_size) {
  if (!device.wants_gpu_shapes()) return {1, 8, 3};
  // Other devices' compilers take seconds over much code with barriers.
  if (device.info().kind != DeviceKind::gpu) return {256, 32, 8, 16};
  return {256, 32, 8, std::bit_floor(512 / std::max<std::size_t>(element_size, 4)), 16};
}

}  // namespace

bool Thin::add(graph::Launches& launches, const storage::Part& part, const Packer& right) {
  const runtime::Device& device = *part.device;
  const Type& right_type = *pairs_.call.inputs[1].type;
  const std::size_t widest = std::max(pairs_.call.inputs[0].type->size, right_type.size);
  const Band band = band_for(device, widest);
  const std::size_t local_bytes =
      (band.rows * (band.depth + 1) + band.most_columns * band.depth + band.group) * widest;
  const std::size_t d = pairs_.depth();
  const std::size_t m = pairs_.columns();
  if (m > band.most_columns || d < least_depth || widest > largest_element ||
      d * m * right_type.size > panel_bytes(device) ||
      band.group > device.info().max_work_group_size || local_bytes > device.info().local_memory) {
    return false;
  }

  graph::KernelSpec spec = pairs_.spec(thin_kernel, part,
                                       {{"OSC_GROUP", band.group},
                                        {"OSC_ROWS", band.rows},
                                        {"OSC_DEPTH", band.depth},
                                        {"OSC_UNROLLED", band.unrolled}});
  spec.load = &left_;
  graph::Launch launch({part.device, pairs_.elements(part, d)}, spec);
  if (launch.max_work_group_size() < band.group) return false;

  graph::Value& panel = *panels_.emplace_back(graph::Value::make(right_type, d * m));
  right.pack(launches, {part.device, {0, d * m}}, {0, m, d, 1, m}, {1, m}, panel);
  launches.emplace_back(std::move(launch))
      .buffer("right", &panel, {0, d * m}, graph::Access::read)
      .number("rows", pairs_.rows(part))
      .number("columns", m)
      .number("depth", d)
      .grid(divide_up(pairs_.rows(part), band.rows), band.group);
  return true;
}

}  // namespace ossicle::skeletons

#include "common/look_back.hpp"

#include "common/scratch.hpp"

namespace ossicle::skeletons {
namespace {

constexpr std::size_t largest_element = 16;
// As in look_back.cl.
constexpr std::size_t state_shift = 62;

}  // namespace

bool LookBack::works(const runtime::Device& device, const Type& element, std::size_t group) {
  return device.wants_gpu_shapes() && device.traits().inline_ptx &&
         element.size <= largest_element && device.info().max_work_group_size >= group;
}

LookBack::LookBack(graph::Launches& launches, const storage::Part& part, graph::KernelSpec spec,
                   const Shape& shape) {
  spec.defines.push_back({"OSC_GROUP", shape.group});
  spec.defines.push_back({"OSC_CELL_STEP", shape.cell_step});
  graph::Launch& launch = launches.emplace_back(part, spec);
  const std::size_t tiles = divide_up(part.range.size(), shape.tile);
  const Range cells{0, 1 + tiles * shape.cell_step};
  last_cell_ = cells.end - shape.cell_step;
  if (tiles > 1 || shape.leaves_count)
    scratch_ = zeros(*part.device, detail::type_of<std::uint64_t>(), cells.end);
  launch.buffer("scratch", scratch_.get(), cells, graph::Access::update).grid(tiles, shape.group);
}

std::size_t LookBack::count() const {
  std::uint64_t cell = 0;
  scratch_->get(last_cell_, &cell);
  return cell % (std::uint64_t{1} << state_shift);
}

}  // namespace ossicle::skeletons

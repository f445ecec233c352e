#include <ossicle/error.hpp>

#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "embedded/count_look_back_cl.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/filter_common_cl.hpp"
#include "embedded/filter_single_pass_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "filter/selection.hpp"
#include "reduce/totals.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Value;
using tuning::Parameter;

constexpr graph::KernelFile kernel{
    "osc_filter",
    {&embedded::shuffle_cl, &embedded::counting_cl, &embedded::count_look_back_cl,
     &embedded::filter_common_cl, &embedded::filter_single_pass_cl}};

struct Constants {
  std::size_t tile_bytes = 40960;
  std::size_t cell_step = 4;
  std::size_t batch_bytes = 64;
  std::size_t largest_element = 16;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "filter.group", "work-items in a group", 128, {64, 128, 256, 512}};
const Parameter gpu_registers{DeviceKind::gpu,
                              "filter.registers",
                              "registers of elements for each work-item",
                              80,
                              {32, 48, 64, 80}};

constexpr std::uint64_t running_count = std::uint64_t{1} << 63;

bool find_room(const storage::Part& part, const Type& type, Sides sides) {
  try {
    for (Picked& side : sides) {
      side.value = Value::make(type, part.range.size());
      side.value->storage.prepare(part.device, part.range, Access::overwrite);
    }
    return true;
  } catch (const OutOfMemory&) {
    std::ranges::fill(sides, Picked());
    return false;
  }
}

}  // namespace

bool select_in_one_pass(const graph::Call& call, Sides sides) {
  if (call.devices->size() > 1 || call.ranks != nullptr) return false;
  const storage::Part& part = call.partition[0];
  runtime::Device& device = *part.device;
  const Type& type = *call.inputs[0].type;
  if (!device.wants_gpu_shapes() || !device.traits().inline_ptx ||
      type.size > fixed.largest_element || device.info().max_work_group_size < gpu_group(device) ||
      !find_room(part, type, sides)) {
    return false;
  }

  const std::size_t group = gpu_group(device);
  const std::size_t pack = gpu_pack(type.size);
  // A row's count takes a byte up to 4 elements a pack, and otherwise two.
  const std::size_t rows =
      std::clamp<std::size_t>(fixed.batch_bytes / (pack * type.size), 1, pack <= 4 ? 4 : 2);
  // Every element takes at least one register, however small it is.
  const std::size_t items = std::min(gpu_registers(device) / divide_up(type.size, 4),
                                     fixed.tile_bytes / (group * type.size));
  const std::size_t batches = std::max<std::size_t>(items / (rows * pack), 1);
  const std::size_t tiles = divide_up(part.range.size(), group * batches * rows * pack);

  const graph::Pipeline pipeline = judging_pipeline(call);
  graph::Launches launches;
  graph::Launch& launch =
      launches.emplace_back(part, graph::KernelSpec{&kernel,
                                                    &call,
                                                    &pipeline,
                                                    pack,
                                                    {small_elements(type),
                                                     {"OSC_UNIQUE", drops_repeats(call) ? 1U : 0U},
                                                     {"OSC_GROUP", group},
                                                     {"OSC_ROWS", rows},
                                                     {"OSC_BATCHES", batches},
                                                     {"OSC_CELL_STEP", fixed.cell_step}}});
  const std::size_t last = 1 + (tiles - 1) * fixed.cell_step;
  const std::shared_ptr<Value> scratch = zeros(device, detail::type_of<std::uint64_t>(), last + 1);
  launch.buffer(scratch.get(), {0, last + 1}, Access::update)
      .buffer(sides[0].value.get(), part.range, Access::overwrite)
      .buffer(sides.size() > 1 ? sides[1].value.get() : nullptr, part.range, Access::overwrite)
      .grid(tiles, group);
  launches.run();
  pipeline.commit();

  std::uint64_t last_cell = 0;
  scratch->storage.get(last, &last_cell);
  sides[0].count = last_cell - running_count;
  if (sides.size() > 1) sides[1].count = part.range.size() - sides[0].count;
  return true;
}

}  // namespace ossicle::skeletons

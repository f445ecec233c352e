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

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Value;

constexpr graph::KernelFile kernel{
    "osc_filter",
    {&embedded::shuffle_cl, &embedded::counting_cl, &embedded::count_look_back_cl,
     &embedded::filter_common_cl, &embedded::filter_single_pass_cl}};

struct Tuning {
  std::size_t group = 128;
  /// For each work-item. A tile then takes up to 40 KiB of local memory.
  std::size_t registers = 80;
  std::size_t cell_step = 4;
  std::size_t batch_bytes = 64;
  std::size_t largest_element = 16;
};
constexpr Tuning tuning;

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
      type.size > tuning.largest_element || device.info().max_work_group_size < tuning.group ||
      !find_room(part, type, sides)) {
    return false;
  }

  const std::size_t pack = gpu_pack(type.size);
  // A row's count takes a byte up to 4 elements a pack, and otherwise two.
  const std::size_t rows =
      std::clamp<std::size_t>(tuning.batch_bytes / (pack * type.size), 1, pack <= 4 ? 4 : 2);
  // Every element takes at least one register, however small it is.
  const std::size_t batches =
      std::max<std::size_t>(tuning.registers / (rows * pack * divide_up(type.size, 4)), 1);
  const std::size_t tiles = divide_up(part.range.size(), tuning.group * batches * rows * pack);

  const graph::Pipeline pipeline = judging_pipeline(call);
  graph::Launches launches;
  graph::Launch& launch =
      launches.emplace_back(part, graph::KernelSpec{&kernel,
                                                    &call,
                                                    &pipeline,
                                                    pack,
                                                    {small_elements(type),
                                                     {"OSC_UNIQUE", drops_repeats(call) ? 1U : 0U},
                                                     {"OSC_GROUP", tuning.group},
                                                     {"OSC_ROWS", rows},
                                                     {"OSC_BATCHES", batches},
                                                     {"OSC_CELL_STEP", tuning.cell_step}}});
  const std::size_t last = 1 + (tiles - 1) * tuning.cell_step;
  const std::shared_ptr<Value> scratch = zeros(device, detail::type_of<std::uint64_t>(), last + 1);
  launch.buffer(scratch.get(), {0, last + 1}, Access::update)
      .buffer(sides[0].value.get(), part.range, Access::overwrite)
      .buffer(sides.size() > 1 ? sides[1].value.get() : nullptr, part.range, Access::overwrite)
      .grid(tiles, tuning.group);
  launches.run();
  pipeline.commit();

  std::uint64_t last_cell = 0;
  scratch->storage.get(last, &last_cell);
  sides[0].count = last_cell - running_count;
  if (sides.size() > 1) sides[1].count = part.range.size() - sides[0].count;
  return true;
}

}  // namespace ossicle::skeletons

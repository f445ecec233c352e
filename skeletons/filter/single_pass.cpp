#include <ossicle/error.hpp>

#include "common/folding.hpp"
#include "common/look_back.hpp"
#include "common/tiling.hpp"
#include "common/totals.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/filter_common_cl.hpp"
#include "embedded/filter_single_pass_cl.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/look_back_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/tile_cl.hpp"
#include "filter/selection.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Value;
using tuning::Parameter;

constexpr graph::KernelFile kernel{
    "osc_filter",
    {&embedded::shuffle_cl, &embedded::counting_cl, &embedded::look_back_cl, &embedded::folds_cl,
     &embedded::tile_cl, &embedded::filter_common_cl, &embedded::filter_single_pass_cl},
    {"scratch", "rest"}};

struct Constants {
  std::size_t tile_bytes = 40960;
  std::size_t cell_step = 4;
  std::size_t batch_bytes = 64;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "filter.group", "work-items in a group", 128, {64, 128, 256, 512}};
const Parameter gpu_registers{DeviceKind::gpu,
                              "filter.registers",
                              "registers of elements for each work-item",
                              80,
                              {32, 48, 64, 80}};

bool find_room(const storage::Part& part, Sides sides) {
  try {
    for (Side& side : sides) {
      side.make_room(part.range.size(), part.range);
      for (const std::shared_ptr<Value>& value : side.made) {
        value->storage.prepare(part.device, part.range, Access::overwrite);
      }
    }
    return true;
  } catch (const OutOfMemory&) {
    for (Side& side : sides) side.make_room(0, {});
    return false;
  }
}

}  // namespace

bool can_select_in_one_pass(const graph::Call& call) {
  const runtime::Device& device = call.first_device();
  return call.devices->size() == 1 && call.partition.size() <= 1 && call.ranks == nullptr &&
         LookBack::works(device, *call.inputs[0].type, gpu_group(device));
}

bool select_in_one_pass(const graph::Call& call, const graph::Pipeline& load, Sides sides) {
  const storage::Part& part = call.partition[0];
  const runtime::Device& device = *part.device;
  const Type& type = *call.inputs[0].type;
  if (!find_room(part, sides)) return false;

  const std::size_t group = gpu_group(device);
  const std::size_t pack = gpu_pack(type.size);
  // A row's count takes a byte up to 4 elements a pack, and otherwise two.
  const std::size_t rows =
      std::clamp<std::size_t>(fixed.batch_bytes / (pack * type.size), 1, pack <= 4 ? 4 : 2);
  // Every element takes at least one register, however small it is.
  const std::size_t items = std::min(gpu_registers(device) / divide_up(type.size, 4),
                                     fixed.tile_bytes / (group * type.size));
  const std::size_t batches = std::max<std::size_t>(items / (rows * pack), 1);

  const graph::KernelSpec spec{.file = &kernel,
                               .call = &call,
                               .load = &load,
                               .pack = pack,
                               .defines = {{"OSC_PASSES_COUNTS", 1},
                                           {"OSC_UNIQUE", drops_repeats(call) ? 1U : 0U},
                                           {"OSC_ROWS", rows},
                                           {"OSC_BATCHES", batches}},
                               .store = {&sides[0].hook, part.range},
                               .passes_input = true};
  graph::Launches launches;
  const LookBack look_back(launches, part, spec,
                           {group, group * batches * rows * pack, fixed.cell_step});
  launches.back().buffer("rest", sides.size() > 1 ? sides[1].made[0].get() : nullptr, part.range,
                         Access::overwrite);
  run_with_folds(launches, sides[0].hook, Groups::some_idle);

  if (!sides[0].made.empty()) sides[0].count = look_back.count();
  if (sides.size() > 1) sides[1].count = part.range.size() - sides[0].count;
  return true;
}

}  // namespace ossicle::skeletons

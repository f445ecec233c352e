#include "common/turning.hpp"

#include <bit>
#include <numeric>

#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/turning_cl.hpp"
#include "embedded/turning_spot_cl.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Chain;
using graph::Pipeline;

constexpr graph::KernelFile turning_kernel{
    "osc_turn",
    {&embedded::shuffle_cl, &embedded::lanes_cl, &embedded::folds_cl, &embedded::turning_cl},
    {},
    {"first_row", "height", "width", "across"},
    &embedded::turning_spot_cl};

struct Constants {
  std::size_t gpu_group = 256;
  std::size_t largest_side = 64;
  std::size_t smallest_side = 16;
  std::size_t local_bytes = 36000;
  std::size_t cpu_pack_bytes = 64;
};
constexpr Constants fixed;

/// The first step puts the transposed leaves into slots, and the second is the hook with those.
Chain with_tiles(const Pipeline& hook) {
  Chain chain;
  Pipeline reading(hook.shape), rest = hook;
  for (Pipeline::Leaf& leaf : rest.leaves) {
    if (leaf.map == nullptr || !graph::transposes(*leaf.map, leaf.type->size) ||
        leaf.map->axes[1].extent != hook.shape.columns) {
      continue;
    }
    const std::uint16_t slot = graph::narrow(chain.slots.size());
    chain.slots.push_back({.type = leaf.type, .is_in_memory = true});
    reading.sinks.push_back({.from = reading.add_leaf(leaf), .value = nullptr, .slot = slot});
    leaf = {.value = nullptr, .type = leaf.type, .slot = slot};
  }
  chain.steps = {{0, Chain::Step::Kind::cells, reading}, {1, Chain::Step::Kind::cells, rest}};
  return chain;
}

/// 0 if there is no room.
std::size_t side_for(const Chain& chain, const runtime::Device& device) {
  std::size_t bytes = 0;
  for (const Chain::Slot& slot : chain.slots) bytes += slot.type->size;
  const std::size_t for_folds =
      device.wants_gpu_shapes()
          ? fixed.gpu_group * local_bytes_of_folds(chain.steps[1].hook, device)
          : 0;
  const std::size_t room = std::min(fixed.local_bytes, device.info().local_memory / 8 * 7);
  std::size_t side = fixed.largest_side;
  while (side >= fixed.smallest_side && side * (side + 1) * bytes + for_folds > room) side /= 2;
  return side >= fixed.smallest_side ? side : 0;
}

const std::string* glue_for(const Chain& chain) {
  std::string slots, each = "#define OSC_EACH_SLOT(X)";
  for (std::size_t k = 0; k < chain.slots.size(); ++k) {
    slots += text("#define OSC_SLOT", k, "(k) OSC_IN_TILE(", k, ", k)\n");
    each += text(" X(", k, ')');
  }
  return graph::intern(slots + each + '\n');
}

}  // namespace

bool run_turning(const graph::Call& call, const Pipeline& hook, const storage::Partition& parts,
                 void (*run)(graph::Launches&, const Pipeline&)) {
  if (std::ranges::none_of(hook.leaves, &Pipeline::Leaf::map) || hook.shape.rank != 2 ||
      hook.has_ordered_folds() || call.runs_item_by_item()) {
    return false;
  }
  const std::size_t width = hook.shape.columns;
  const Chain chain = with_tiles(hook);
  const auto suits = [&](const storage::Part& part) {
    return part.range.begin % width == 0 && part.range.end % width == 0 &&
           side_for(chain, *part.device) > 0;
  };
  if (chain.slots.empty() || !std::ranges::all_of(parts, suits)) return false;

  const std::size_t widest = hook.widest_element();
  graph::Launches launches;
  for (const storage::Part& part : parts) {
    const bool gpu = part.device->wants_gpu_shapes();
    const std::size_t side = side_for(chain, *part.device);
    const std::array<graph::Stored, 2> steps{
        {{&chain.steps[0].hook, part.range}, {&chain.steps[1].hook, part.range}}};
    const std::size_t pack =
        gpu ? std::gcd(gpu_pack(widest), width)
            : std::clamp<std::size_t>(std::bit_floor(fixed.cpu_pack_bytes / widest), 1, side);
    const graph::KernelSpec spec{.file = &turning_kernel,
                                 .call = &call,
                                 .pack = pack,
                                 .defines = {{"OSC_SIDE", side}},
                                 .glue = glue_for(chain),
                                 .chain = &chain,
                                 .steps = steps};
    const std::size_t group = add_grouped(launches, part, spec, gpu ? fixed.gpu_group : 1);
    const std::size_t height = part.range.size() / width;
    launches.back()
        .number("first_row", part.range.begin / width)
        .number("height", height)
        .number("width", width)
        .number("across", divide_up(width, side))
        .grid(divide_up(width, side) * divide_up(height, side), group);
  }
  run(launches, chain.steps[1].hook);
  return true;
}

}  // namespace ossicle::skeletons

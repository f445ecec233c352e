#include "stencil/chain_tile.hpp"

#include <bit>
#include <ranges>

#include "schedule/costs.hpp"
#include "stencil/layout.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Chain;
using graph::Pipeline;

struct Constants {
  std::size_t gpu_group = 256;
  /// For each work-item; with fewer, a group is half as large.
  std::size_t gpu_least_cells = 2;
  std::size_t gpu_local_bytes = 48000;
  std::array<Axes, 3> gpu_tile{{{4096, 1, 1}, {128, 32, 1}, {32, 16, 8}}};
  /// Limits on what is unrolled for one work-item.
  std::size_t gpu_most_packs = 8;
  std::size_t gpu_most_words = 32;
  std::size_t gpu_most_work = 1024;

  std::size_t cpu_local_bytes = 400000;
  std::array<Axes, 3> cpu_tile{{{4096, 1, 1}, {2048, 16, 1}, {256, 16, 16}}};
  std::size_t cpu_pack_bytes = 64;

  /// In simple operations: finding a cell in a level, writing a word to local memory, and moving a
  /// byte of the device's memory.
  std::size_t gpu_level_cost = 10;
  std::size_t cpu_level_cost = 4;
  std::size_t write_cost = 4;
  double work_per_byte = 8;
  /// A GPU's single Stencil does this much work in no time, and more at this weight.
  double gpu_free_work = 8;
  double gpu_apart_weight = 1.5;
};
constexpr Constants fixed;

std::size_t words_of(const Type& type) { return divide_up(type.size, 4); }

/// The simple operations for one cell.
std::size_t work_of(const Chain& chain, const Chain::Joint& joint) {
  const Window& window = window_of(*joint.node);
  const rewriter::Effects& effects = graph::effects_of(*joint.node);
  const std::size_t reads = window.reads.value_or(
      effects.loops ? volume(with_margin({1, 1, 1}, window.reach)) : effects.cost / 4 + 1);
  return effects.cost + reads * words_of(*chain.slots[joint.inputs[0]].type);
}

std::size_t work_of(const Chain& chain, std::size_t level) {
  std::size_t work = chain.steps[level].hook.cost();
  for (const Chain::Joint& joint : chain.joints) {
    if (joint.level + 1 == level) work += work_of(chain, joint);
  }
  for (const Chain::Slot& slot : chain.slots) {
    if (slot.is_in_memory && slot.first == level) work += fixed.write_cost * words_of(*slot.type);
  }
  return work;
}

std::size_t pack_for(const Chain& chain, bool gpu) {
  std::size_t widest = 4;
  for (const Chain::Slot& slot : chain.slots) widest = std::max(widest, slot.type->size);
  for (const Chain::Step& step : chain.steps) widest = std::max(widest, step.hook.widest_element());
  const std::size_t pack =
      std::max<std::size_t>(std::bit_floor((gpu ? 16 : fixed.cpu_pack_bytes) / widest), 1);
  const graph::Shape& shape = chain.steps[0].hook.shape;
  return gpu && shape.rank > 1 && shape.columns % pack != 0 ? 1 : pack;
}

/// A box begins and ends with whole packs.
std::vector<ChainTile::Level> levels_for(const Chain& chain, std::size_t pack) {
  std::vector<ChainTile::Level> levels(chain.last_level + 1);
  for (const auto& joint : std::views::reverse(chain.joints)) {
    const Margin& halo = window_of(*joint.node).halo;
    const Margin& later = levels[joint.level + 1].margin;
    Margin& own = levels[joint.level].margin;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const auto side : {&Margin::before, &Margin::after}) {
        const std::size_t needed = (later.*side)[axis] + (halo.*side)[axis];
        (own.*side)[axis] = std::max((own.*side)[axis], round_up(needed, axis == 0 ? pack : 1));
      }
    }
  }
  return levels;
}

bool fits(const Chain& chain, const ChainTile& tile, std::size_t room) {
  std::size_t bytes = 0;
  for (const Chain::Slot& slot : chain.slots) {
    Axes box = tile.levels[slot.first].box;
    if (tile.pack == 1) box[0] |= 1;
    if (std::ranges::max(box) > room) return false;
    if (slot.is_in_memory) bytes += round_up(volume(box) * slot.type->size, 64);
  }
  return bytes <= room;
}

/// What one cell reads from the device's memory.
std::size_t traffic_of(const Pipeline& hook) {
  std::size_t bytes = 0;
  for (const Pipeline::Leaf& leaf : hook.leaves)
    bytes += leaf.value != nullptr ? leaf.type->size : 0;
  return bytes;
}

/// Cells that are computed together share their reads, but should leave few work-items idle.
Axes block_for(const Chain& chain, const ChainTile& tile, std::size_t level) {
  Axes shared{}, best{1, 1, 1};
  std::size_t words = 1;
  for (const Chain::Joint& joint : chain.joints) {
    if (joint.level + 1 != level) continue;
    const Window& window = window_of(*joint.node);
    if (!window.reads) return best;
    for (const std::size_t axis : {0, 1})
      shared[axis] = std::max(shared[axis], window.reach.both(axis));
    for (const std::uint16_t slot : joint.outputs) {
      words = std::max(words, words_of(*chain.slots[slot].type));
    }
  }
  // Work-items that lie down a column would not suit the device's memory.
  const bool is_local = level < chain.last_level && traffic_of(chain.steps[level].hook) == 0;
  const Axes& box = tile.levels[level].box;
  const std::size_t axis =
      tile.pack == 1 && is_local && shared[0] > shared[1] && box[1] > 1 ? 0 : 1;
  const auto time = [&](std::size_t count) {
    return divide_up(volume(box) / (tile.pack * count), tile.group) *
           (2 * count + shared[axis] + 2);
  };
  for (std::size_t count = 2;
       count <= fixed.gpu_most_packs && count * tile.pack * words <= fixed.gpu_most_words;
       ++count) {
    if (box[axis] % count == 0 &&
        count * tile.pack * work_of(chain, level) <= fixed.gpu_most_work &&
        time(count) <= time(best[axis])) {
      best[axis] = count;
    }
  }
  return best;
}

}  // namespace

Chain window_chain(const Pipeline& all) {
  Chain chain = graph::chain_of(all, [](const graph::Node& a, const graph::Node& b) {
    const Window &first = window_of(a), &second = window_of(b);
    return first.border == second.border && first.border != Border::constant &&
           first.halo.before == second.halo.before && first.halo.after == second.halo.after;
  });
  for (Chain::Slot& slot : chain.slots) slot.is_in_memory = true;
  for (const Chain::Joint& joint : chain.joints) {
    for (const std::uint16_t slot : joint.outputs) chain.slots[slot].is_in_memory = false;
  }
  return chain;
}

std::optional<ChainTile> choose_chain_tile(const Chain& chain, const runtime::Device& device,
                                           std::size_t spare_bytes) {
  const bool gpu = device.wants_gpu_shapes();
  const DeviceInfo& info = device.info();
  ChainTile tile{gpu ? std::bit_floor(std::min(fixed.gpu_group, info.max_work_group_size)) : 1,
                 pack_for(chain, gpu),
                 {}};
  tile.levels = levels_for(chain, tile.pack);
  const std::size_t all =
      std::min(info.local_memory / 16 * 15, gpu ? fixed.gpu_local_bytes : fixed.cpu_local_bytes);
  const std::size_t room = all - std::min(all, gpu ? tile.group * spare_bytes : 0);

  const auto rank = static_cast<std::size_t>(chain.steps[0].hook.shape.rank);
  Axes cells = (gpu ? fixed.gpu_tile : fixed.cpu_tile)[rank - 1];
  for (;;) {
    for (ChainTile::Level& level : tile.levels) level.box = with_margin(cells, level.margin);
    if (fits(chain, tile, room)) break;
    if (!halve(cells) || cells[0] < tile.pack) return std::nullopt;
  }
  if (tile.group > fixed.gpu_group / 2 && volume(cells) < fixed.gpu_least_cells * tile.group)
    tile.group /= 2;
  for (std::size_t level = 0; gpu && level < tile.levels.size(); ++level) {
    tile.levels[level].block = block_for(chain, tile, level);
  }
  return tile;
}

bool is_faster_than_apart(const Chain& chain, const ChainTile& tile, bool gpu) {
  const auto moving = [](std::size_t bytes) {
    return fixed.work_per_byte * static_cast<double>(bytes);
  };
  const auto overlapped = [](double a, double b) { return std::max(a, b) + std::min(a, b) / 3; };
  const auto bytes_of = [&](const auto& slots) {
    std::size_t bytes = 0;
    for (const std::uint16_t slot : slots) bytes += chain.slots[slot].type->size;
    return bytes;
  };

  // Memory and arithmetic overlap in a GPU's chain, and in a CPU's single Stencil. The other way
  // round, each takes turns with a tile.
  double apart = 0;
  for (const Chain::Joint& joint : chain.joints) {
    const double traffic = moving(bytes_of(joint.inputs) + bytes_of(joint.outputs));
    const auto own =
        static_cast<double>(work_of(chain, joint) + chain.steps[joint.level + 1].hook.cost());
    apart += gpu ? traffic + fixed.gpu_apart_weight * std::max(own - fixed.gpu_free_work, 0.0)
                 : overlapped(traffic, own);
  }
  double work = 0;
  for (std::size_t level = 0; level < tile.levels.size(); ++level) {
    const std::size_t own =
        (gpu ? fixed.gpu_level_cost : fixed.cpu_level_cost) + work_of(chain, level);
    work += static_cast<double>(own * volume(tile.levels[level].box)) /
            static_cast<double>(volume(tile.cells()));
  }
  const double traffic =
      moving(traffic_of(chain.steps[0].hook) + bytes_of(chain.joints.back().outputs));
  return (gpu ? overlapped(traffic, work) : traffic + work) < apart;
}

}  // namespace ossicle::skeletons

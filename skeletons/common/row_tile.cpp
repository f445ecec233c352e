#include "common/row_tile.hpp"

#include <bit>
#include <numeric>

#include "common/folding.hpp"
#include "common/tiling.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Chain;

struct Constants {
  /// For packs of 16 bytes, and for narrower ones.
  std::size_t gpu_wide_group = 256;
  std::size_t gpu_narrow_group = 128;
  std::size_t gpu_largest_group = 512;
  std::size_t gpu_least_group = 64;
  /// What a work-item keeps in registers: if it has the choice, before its group grows, and at
  /// most.
  std::size_t gpu_item_bytes = 64;
  std::size_t gpu_more_item_bytes = 96;
  std::size_t gpu_most_item_bytes = 256;
  /// A work-item's registers if two of the largest groups share a compute unit.
  std::uint8_t gpu_shared_registers = 64;
  std::size_t gpu_local_bytes = 48000;
  /// Neighbours take at least this many packs of a row, of 16 bytes or of fewer.
  std::size_t gpu_least_wide_units = 8;
  std::size_t gpu_least_narrow_units = 12;
  /// From here on, a row has whole lines of the cache for each run.
  std::size_t gpu_least_aligned_packs = 200;
  std::size_t line_bytes = 8192;

  std::size_t cpu_local_bytes = 400000;
  std::size_t cpu_pack_bytes = 128;
  /// Short rows are taken together, and long ones in pieces, so as to stay in the nearest cache.
  std::size_t cpu_cells = 2048;
};
constexpr Constants fixed;

/// The bytes that a chain needs for one cell, or for one row.
struct Demands {
  explicit Demands(const Chain& chain) {
    for (const Chain::Slot& slot : chain.slots) {
      (slot.by_row ? of_row : of_cell) += slot.type->size;
      if (!slot.by_row) widest = std::max(widest, slot.type->size);
    }
    for (const Chain::Step& step : chain.steps) {
      if (step.kind != Chain::Step::Kind::cells) continue;
      widest = std::max(widest, step.hook.widest_element());
    }
    const auto in_registers = [](const Chain::Slot& slot) { return round_up(slot.type->size, 4); };
    for (const Chain::Joint& joint : chain.joints) {
      const Chain::Slot& input = chain.slots[joint.inputs[0]];
      const bool scans = joint.link == graph::Link::row_scan;
      operand = std::max(operand, input.type->size);
      keeps_order |= scans || !joint.node->folding().commutative;
      std::size_t kept = scans ? in_registers(input) : 0;
      for (const Chain::Slot& slot : chain.slots) {
        if (!slot.by_row && slot.first <= joint.level && slot.last > joint.level) {
          kept += in_registers(slot);
        }
      }
      live = std::max(live, kept);
    }
  }

  std::size_t of_cell = 0;
  std::size_t of_row = 0;
  /// Of what waits while a joint works.
  std::size_t live = 4;
  std::size_t widest = 1;
  std::size_t operand = 1;
  bool keeps_order = false;
};

class GpuChooser {
 public:
  GpuChooser(const Demands& demands, std::size_t width, std::size_t room, std::size_t largest_group)
      : demands_(demands), width_(width), room_(room), largest_group_(largest_group) {}

  RowTile choose() const {
    RowTile tile = usual();
    const std::size_t cells = tile.group * tile.held;
    if (2 * width_ <= cells) return for_many_rows(tile);
    if (const std::optional<RowTile> whole = for_one_row(tile)) return *whole;
    return alone(tile, std::min(cells, width_));
  }

 private:
  bool fits(std::size_t places) const {
    return (places + places / 32 + 1) * demands_.operand <= room_ / 4 * 3;
  }

  RowTile usual() const {
    const std::size_t wide = gpu_pack(demands_.widest), pack = std::gcd(wide, width_);
    RowTile tile{
        std::min(pack == wide ? fixed.gpu_wide_group : fixed.gpu_narrow_group, largest_group_),
        pack};
    tile.held = std::max(std::bit_floor(fixed.gpu_item_bytes / demands_.live), tile.pack);
    while (!fits(tile.places()) && tile.places() > 2) {
      (tile.held > tile.pack ? tile.held : tile.group) /= 2;
    }
    if (tile.places() < 2) tile.held *= 2;
    return tile;
  }

  RowTile for_many_rows(RowTile tile) const {
    const std::size_t packs = width_ / tile.pack;
    const std::size_t least_units = tile.pack == gpu_pack(demands_.widest)
                                        ? fixed.gpu_least_wide_units
                                        : fixed.gpu_least_narrow_units;
    while (!demands_.keeps_order && 4 * tile.run * tile.pack <= tile.held &&
           divide_up(packs, 4 * tile.run) >= least_units) {
      tile.run *= 4;
    }
    tile.piece = width_;
    tile.units = round_up(divide_up(packs, tile.run),
                          packs >= fixed.gpu_least_aligned_packs && tile.run > 1 ? 8 : 1);
    return with_lines(tile);
  }

  RowTile with_lines(RowTile tile) const {
    const std::size_t fitting =
        std::min(fixed.line_bytes, room_ / 4) / std::max<std::size_t>(demands_.of_row, 1);
    while (tile.group > fixed.gpu_least_group &&
           tile.places() / tile.units > std::max<std::size_t>(fitting, 1) &&
           tile.places() / 2 >= tile.units) {
      tile.group /= 2;
    }
    tile.most_lines = std::clamp<std::size_t>(fitting, 1, tile.places());
    tile.lines = std::min(tile.most_lines, tile.places() / tile.units);
    return tile;
  }

  RowTile alone(RowTile tile, std::size_t piece) const {
    tile.piece = piece;
    tile.run = demands_.keeps_order ? 1 : tile.held / tile.pack;
    tile.units = std::min(tile.places(), divide_up(piece, tile.pack));
    return tile;
  }

  std::optional<RowTile> for_one_row(RowTile tile) const {
    while (width_ * demands_.live > tile.group * fixed.gpu_more_item_bytes &&
           tile.group < std::min(fixed.gpu_largest_group, largest_group_) && fits(2 * tile.group)) {
      tile.group *= 2;
    }
    // Larger packs leave fewer totals to join, even if a row is no whole number of them.
    for (;; tile.pack *= 2) {
      tile.held = round_up(divide_up(width_, tile.group),
                           std::max(tile.pack, std::bit_floor(16 / demands_.live)));
      if (tile.held * demands_.live > fixed.gpu_most_item_bytes) return std::nullopt;
      if (fits(alone(tile, width_).places())) return alone(tile, width_);
    }
  }

  const Demands& demands_;
  std::size_t width_;
  std::size_t room_;
  std::size_t largest_group_;
};

RowTile cpu_tile(const Demands& demands, std::size_t width, std::size_t room) {
  RowTile tile;
  tile.most_lines = std::clamp<std::size_t>(
      std::min(fixed.line_bytes, room / 8) / std::max<std::size_t>(demands.of_row, 1), 1,
      fixed.cpu_cells);
  // A few spare elements keep the slots from falling into the same sets of the cache.
  const std::size_t fitting = std::max<std::size_t>(room / 8 * 7 / demands.of_cell, 2);
  tile.held = std::min(fitting, longest_held_row + 80);
  tile.piece =
      width <= tile.held ? width : std::bit_floor(std::min(tile.held, 4 * fixed.cpu_cells));
  tile.lines =
      std::clamp<std::size_t>(std::min(fixed.cpu_cells, tile.held) / width, 1, tile.most_lines);
  tile.pack = std::bit_floor(std::clamp<std::size_t>(fixed.cpu_pack_bytes / demands.widest, 1, 32));
  tile.is_flat = width < 2 * tile.pack && tile.piece == width;
  tile.units = tile.piece;
  if (tile.is_flat && tile.lines > tile.pack) tile.lines -= tile.lines % tile.pack;
  return tile;
}

}  // namespace

RowTile choose_row_tile(const Chain& chain, std::size_t width, const runtime::Device& device,
                        std::size_t largest_group) {
  const Demands demands(chain);
  const bool gpu = device.wants_gpu_shapes();
  const std::size_t local_bytes = device.info().local_memory;
  folding_group(chain.joints[0].node->call, gpu ? 3 * demands.operand : 2 * demands.of_cell,
                device);
  if (!gpu) return cpu_tile(demands, width, std::min(local_bytes, fixed.cpu_local_bytes));

  RowTile tile =
      GpuChooser(demands, width, std::min(local_bytes, fixed.gpu_local_bytes), largest_group)
          .choose();
  // With one group on a compute unit, nothing would be loaded while that one folds.
  const std::size_t kept = tile.held * demands.live;
  if (device.traits().inline_ptx && tile.group == fixed.gpu_largest_group &&
      kept > fixed.gpu_item_bytes && kept <= 2 * fixed.gpu_item_bytes) {
    tile.registers = fixed.gpu_shared_registers;
  }
  return tile;
}

}  // namespace ossicle::skeletons

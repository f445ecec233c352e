// A work-item owns a few rows of the result, or columns, and streams a stretch of the others past
// them. So it keeps one total for each, in order, and needs no other work-item.

#include <bit>

#include "all_pairs/packer.hpp"
#include "common/tiling.hpp"
#include "embedded/all_pairs_fold_cl.hpp"
#include "embedded/all_pairs_list_cl.hpp"
#include "embedded/all_pairs_pair_cl.hpp"
#include "embedded/all_pairs_spot_cl.hpp"
#include "embedded/all_pairs_stream_cl.hpp"
#include "embedded/all_pairs_top_cl.hpp"
#include "embedded/all_pairs_totals_cl.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Value;
using storage::Part;

constexpr graph::KernelFile stream_kernel(decltype(graph::KernelFile::texts) texts) {
  return {"osc_stream_pairs",
          texts,
          {"owned", "streamed"},
          {"first_row", "rows", "columns", "depth", "team_size", "stretch", "splits"},
          &embedded::all_pairs_spot_cl};
}
/// For a function of lines, for a Reduce and a Zip one pair at a time, and for those in tiles.
constexpr std::array<graph::KernelFile, 3> kernels_with(const std::string_view* first,
                                                        const std::string_view* second = nullptr) {
  using embedded::all_pairs_fold_cl, embedded::all_pairs_pair_cl, embedded::all_pairs_stream_cl;
  return {
      stream_kernel({&all_pairs_pair_cl, &all_pairs_stream_cl, first, second}),
      stream_kernel({&all_pairs_fold_cl, &all_pairs_pair_cl, &all_pairs_stream_cl, first, second}),
      stream_kernel({&all_pairs_fold_cl, &all_pairs_stream_cl, first, second})};
}
constexpr std::array total_kernels = kernels_with(&embedded::all_pairs_totals_cl);
constexpr std::array top_kernels =
    kernels_with(&embedded::all_pairs_list_cl, &embedded::all_pairs_top_cl);

struct Constants {
  /// A result of long lines that is not much larger than the inputs is stored, by kernels that suit
  /// it better.
  std::size_t least_growth = 2;
  /// The packing kernel counts in 32 bits.
  std::size_t most_packed_lines = std::size_t{1} << 29;
  std::size_t largest_packed = 32;
  std::size_t least_stretch = 32;
  std::size_t long_stretch = 512;
  /// For the totals of the stretches, of which there may be twice as many.
  std::size_t share_of_buffer = 16;
  /// In simple operations.
  std::size_t most_unrolled = 2048;

  std::size_t gpu_group = 128;
  std::size_t gpu_team = 32;
  /// Lines that are not held are read again and again, so a group shares fewer of them.
  std::size_t gpu_panel_team = 16;
  std::size_t gpu_items_per_unit = 8192;
  std::size_t most_known_depth = 16;
  std::size_t gpu_held_bytes = 256;
  std::size_t gpu_tile_bytes = 256;
  /// Each stretch fills its list anew, and neighbours wait for each other's insertions. So there
  /// are few stretches, and a work-item has few lists.
  std::size_t gpu_top_items_per_unit = 512;
  std::size_t gpu_list_bytes = 256;
  std::size_t least_stretch_per_kept = 64;

  std::size_t cpu_items_per_core = 32;
  std::size_t cpu_held_depth = 64;
  std::size_t cpu_vector_bytes = 64;
  /// With so many lines to own, a work-item takes two vectors of them side by side.
  std::size_t cpu_many_lines = 256;
  std::size_t cpu_list_bytes = 65536;
};
constexpr Constants fixed;

/// What a work-item does at once.
struct Stream {
  /// Where it finds the lines that it owns.
  enum Source : std::uint8_t { held, panels, input };

  Source source = input;
  /// It takes one pair at a time.
  bool is_direct = false;
  std::size_t owned = 1;
  std::size_t streamed = 1;
  /// The length of the lines if the kernel is built for it, or on a CPU the room for each held one.
  std::size_t depth = 0;
  /// The neighbours that share a stretch, and the fewest stretches.
  std::size_t team = 1;
  std::size_t splits = 1;
};

Stream direct_stream(const Pairs& pairs, bool along_rows, bool gpu) {
  // In panels, neighbours find the elements of their rows side by side.
  const bool packs = gpu && along_rows && pairs.call.inputs[0].type->size <= fixed.largest_packed;
  return {.source = packs ? Stream::panels : Stream::input,
          .is_direct = true,
          .depth = pairs.depth() <= fixed.most_known_depth ? pairs.depth() : 0,
          .team = gpu ? fixed.gpu_team : 1};
}

Stream choose_stream(const Pairs& pairs, bool along_rows, const runtime::Device& device) {
  const graph::Call& call = pairs.call;
  if (!may_tile(call)) return direct_stream(pairs, along_rows, device.wants_gpu_shapes());
  const std::size_t own_bytes = call.inputs[along_rows ? 0 : 1].type->size;
  const std::size_t pair_bytes = call.function->signature().results[0]->size;
  const graph::Pipeline::Fold& fold = pairs.store.folds[0];
  const std::size_t depth = pairs.depth();
  const std::size_t after = pairs.store.cost() + fold.call->function->common().effects.cost;
  if (!device.wants_gpu_shapes()) {
    const std::size_t owners = along_rows ? call.result_shape.rows : pairs.columns();
    const std::size_t vectors = fold.how.keeps == 0 && owners >= fixed.cpu_many_lines ? 2 : 1;
    const std::size_t lanes =
        vectors * fixed.cpu_vector_bytes / std::max<std::size_t>(pair_bytes, 4);
    const bool holds = depth <= fixed.cpu_held_depth;
    const std::size_t lists =
        fixed.cpu_list_bytes / (graph::room_for_kept(fold.how.keeps) * fold.type->size);
    return {holds ? Stream::held : Stream::panels, false,
            std::bit_floor(std::clamp<std::size_t>(lists, 1, lanes)),
            after < fixed.most_unrolled / 16 ? 4U : 1U, holds ? fixed.cpu_held_depth : 0};
  }

  const bool holds = depth <= fixed.most_known_depth && depth * own_bytes <= fixed.gpu_held_bytes;
  Stream stream{holds ? Stream::held : Stream::panels, false, 4, holds ? 8U : 16U,
                holds ? depth : 0};
  if (fold.how.keeps > 0) {
    stream.owned =
        2 * graph::room_for_kept(fold.how.keeps) * fold.type->size <= fixed.gpu_list_bytes ? 2 : 1;
    stream.streamed = graph::room_for_kept(1);
  }
  stream.team = holds ? fixed.gpu_team : fixed.gpu_panel_team;
  stream.splits = holds || fold.how.keeps > 0 ? 1 : fixed.gpu_group / stream.team;
  const std::size_t cost = after + *cost_of_a_pair(call) / depth * (holds ? depth : 2);
  while (stream.owned > 1 && (stream.owned * stream.depth * own_bytes > fixed.gpu_held_bytes ||
                              stream.owned * fold.type->size > fixed.gpu_tile_bytes / 2)) {
    stream.owned /= 2;
  }
  while (stream.owned * stream.streamed > 1 &&
         (stream.owned * stream.streamed * pair_bytes > fixed.gpu_tile_bytes ||
          stream.owned * stream.streamed * cost > fixed.most_unrolled)) {
    (stream.streamed >= stream.owned ? stream.streamed : stream.owned) /= 2;
  }
  return stream;
}

class Condenser {
 public:
  Condenser(const Pairs& pairs, bool along_rows)
      : pairs_(pairs),
        call_(pairs.call),
        along_rows_(along_rows),
        own_(along_rows ? 0 : 1),
        kept_(graph::room_for_kept(pairs.store.folds[0].how.keeps)),
        loading_(graph::Pipeline::loading(call_.inputs[own_])),
        packers_{Packer(call_, 0), Packer(call_, 1)} {}

  graph::Condensed run() {
    // The totals of a row must be as many on each device.
    std::size_t common = SIZE_MAX;
    for (const runtime::Device* device = nullptr; const Part& part : call_.partition) {
      // A device's last chunk may be tiny.
      if (std::exchange(device, part.device) != part.device)
        common = std::min(common, stretch_for(part));
    }
    graph::Condensed result{
        nullptr, along_rows_ ? splits_of(pairs_.columns(), common) * kept_ : pairs_.columns(), {}};
    for (const Part& part : call_.partition) {
      const std::size_t first = result.parts.empty() ? 0 : result.parts.back().range.end;
      const std::size_t splits = divide_up(count(part, 1 - own_), stretch_for(part));
      result.parts.push_back({part.device, along_rows_
                                               ? pairs_.elements(part, result.width)
                                               : Range{first, first + splits * result.width}});
    }
    if (result.parts.empty()) return result;
    const Range all{result.parts.front().range.begin, result.parts.back().range.end};
    result.value = Value::make(*pairs_.store.folds[0].type, all.end, all);
    const Part* place = result.parts.data();
    graph::in_turn(call_.partition, [&](const storage::Partition& parts) {
      for (const Part& part : parts) {
        add(part, along_rows_ ? common : stretch_for(part))
            .folds({{&result.value, 1}, place++->range});
      }
      launches_.run();
      launches_.clear();
      scratch_.clear();
    });
    return result;
  }

 private:
  /// The lines of an input that a part has.
  std::size_t count(const Part& part, std::size_t input) const {
    return input == 0 ? pairs_.rows(part) : pairs_.columns();
  }

  Part elements(const Part& part, std::size_t input) const {
    return {part.device, input == 0 ? pairs_.elements(part, pairs_.depth())
                                    : Range{0, pairs_.depth() * pairs_.columns()}};
  }

  bool keeps() const { return pairs_.store.folds[0].how.keeps > 0; }

  /// The last stretch is shorter, or else longer if it must fill a list.
  std::size_t splits_of(std::size_t others, std::size_t stretch) const {
    return keeps() ? std::max<std::size_t>(others / stretch, 1) : divide_up(others, stretch);
  }

  /// Few lines need the others split as well. It is a multiple of any device's step.
  std::size_t stretch_for(const Part& part) const {
    const runtime::Device& device = *part.device;
    const Stream stream = choose_stream(pairs_, along_rows_, device);
    const std::size_t owners = divide_up(count(part, own_), stream.owned);
    const std::size_t on_gpu = keeps() ? fixed.gpu_top_items_per_unit : fixed.gpu_items_per_unit;
    const std::size_t item_bytes = stream.owned * kept_ * pairs_.store.folds[0].type->size;
    const std::size_t busy =
        std::min(device.info().compute_units *
                     (device.wants_gpu_shapes() ? on_gpu : fixed.cpu_items_per_core),
                 device.info().max_allocation / fixed.share_of_buffer / item_bytes);
    // More of them end more evenly, while each is long enough to be worth its start.
    const std::size_t others = count(part, 1 - own_);
    const std::size_t splits =
        std::clamp(others / fixed.long_stretch, busy / owners, 2 * busy / owners);
    return round_up(std::max(divide_up(others, std::max(splits, stream.splits)),
                             keeps() ? fixed.least_stretch_per_kept * kept_ : 0),
                    fixed.least_stretch);
  }

  Value* packed(const Part& part, std::size_t input, std::size_t width) {
    const std::size_t lines = count(part, input), depth = pairs_.depth();
    Value& panels = *scratch_.emplace_back(
        Value::make(*call_.inputs[input].type, round_up(lines, width) * depth));
    packers_[input].pack(launches_, elements(part, input),
                         {0, lines, depth, input == 0 ? depth : 1, input == 0 ? 1 : lines},
                         {1, width}, panels);
    return &panels;
  }

  void add_order(graph::KernelSpec& spec, const runtime::Device& device) const {
    const graph::Pipeline::Fold& order = pairs_.store.folds[0];
    const bool is_small = kept_ * order.type->size <= fixed.gpu_list_bytes;
    spec.defines.push_back({"OSC_KEPT", kept_});
    spec.defines.push_back(
        {"OSC_BY_RANK", order.call->function->signature().inputs.size() == 1 ? 1U : 0U});
    spec.defines.push_back({"OSC_DESCENDING", order.how.descending ? 1U : 0U});
    spec.defines.push_back({"OSC_IN_REGISTERS", device.wants_gpu_shapes() && is_small ? 1U : 0U});
  }

  graph::Launch& add(const Part& part, std::size_t stretch) {
    const bool gpu = part.device->wants_gpu_shapes();
    const Stream stream = choose_stream(pairs_, along_rows_, *part.device);
    const std::size_t lanes = stream.team;
    std::array<std::pair<Value*, Range>, 2> buffers{};
    for (std::size_t input = 0; input < 2; ++input) {
      auto& [value, range] = buffers[input == own_ ? 0 : 1];
      if (input == own_ ? stream.source == Stream::input : stream.is_direct) {
        value = call_.inputs[input].value.get();
        range = elements(part, input).range;
      } else if (input != own_ || stream.source == Stream::panels) {
        value = packed(part, input, input == own_ ? lanes * stream.owned : stream.streamed);
        range = {0, value->storage.capacity()};
      }
    }

    graph::KernelSpec spec =
        pairs_.spec((keeps() ? top_kernels : total_kernels)[!stream.is_direct ? 2
                                                            : call_.second    ? 1
                                                                              : 0],
                    part,
                    {{"OSC_ALONG_ROWS", along_rows_ ? 1U : 0U},
                     {"OSC_IS_HELD", stream.source == Stream::held ? 1U : 0U},
                     {"OSC_IN_PANELS", stream.source == Stream::panels ? 1U : 0U},
                     {"OSC_IS_DIRECT", stream.is_direct ? 1U : 0U},
                     {"OSC_OWNED", stream.owned},
                     {"OSC_STREAMED", stream.streamed},
                     {"OSC_DEPTH", stream.depth},
                     {"OSC_LANES", lanes}});
    spec.gives_sums = call_.second && call_.second->on(*part.device).module.is_plain_sum &&
                      (pairs_.start != nullptr || pairs_.depth() > 1);
    if (keeps()) add_order(spec, *part.device);
    if (stream.source == Stream::held) spec.load = &loading_;
    const std::size_t group =
        add_grouped(launches_, elements(part, own_), spec, gpu ? fixed.gpu_group : 1);
    const std::size_t owners = divide_up(count(part, own_), stream.owned);
    const std::size_t splits = splits_of(count(part, 1 - own_), stretch);
    const std::size_t team = std::min(owners, lanes);
    return launches_.back()
        .buffer("owned", buffers[0].first, buffers[0].second, Access::read)
        .buffer("streamed", buffers[1].first, buffers[1].second, Access::read)
        .number("first_row", pairs_.elements(part, 1).begin)
        .number("rows", pairs_.rows(part))
        .number("columns", pairs_.columns())
        .number("depth", pairs_.depth())
        .number("team_size", team)
        .number("stretch", stretch)
        .number("splits", splits)
        .grid(divide_up(round_up(owners, team) * splits, group), group);
  }

  const Pairs& pairs_;
  const graph::Call& call_;
  bool along_rows_;
  /// The input whose lines the work-items own.
  std::size_t own_;
  /// What is left of each stretch.
  std::size_t kept_;
  graph::Pipeline loading_;
  std::array<Packer, 2> packers_;
  SmallVector<std::shared_ptr<Value>> scratch_;
  graph::Launches launches_;
};

}  // namespace

std::optional<std::size_t> cost_of_a_pair(const graph::Call& call) {
  const std::size_t rows = call.result_shape.rows, columns = call.result_shape.columns;
  const std::size_t depth = call.inputs[1].shape.rows;
  if (depth == 0 ||
      (depth > fixed.most_known_depth &&
       rows * columns / (rows + columns) < fixed.least_growth * depth) ||
      std::max(rows, columns) > fixed.most_packed_lines) {
    return std::nullopt;
  }
  const std::size_t own = call.function->common().effects.cost;
  return call.second ? depth * (own + call.second->common().effects.cost) : own + 2 * depth;
}

graph::Condensed condense(const Pairs& pairs, bool along_rows) {
  return Condenser(pairs, along_rows).run();
}

}  // namespace ossicle::skeletons

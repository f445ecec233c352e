// Sorts of rows and of segments. Short ones are sorted in tiles. Otherwise all elements are sorted,
// and a second sort brings each back to its row or segment.

#include <bit>

#include <ossicle/detail/viewing.hpp>
#include <ossicle/sort.hpp>

#include "common/own_calls.hpp"
#include "common/segment_map.hpp"
#include "common/tiling.hpp"
#include "embedded/merge_path_cl.hpp"
#include "embedded/merge_runs_cl.hpp"
#include "embedded/merge_serial_cl.hpp"
#include "embedded/segment_map_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "embedded/sort_serial_cl.hpp"
#include "embedded/stretches_common_cl.hpp"
#include "embedded/stretches_counting_cl.hpp"
#include "embedded/stretches_cpu_cl.hpp"
#include "embedded/stretches_gpu_cl.hpp"
#include "schedule/chunks.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "sort/whole.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using embedded::segment_map_cl;
using embedded::sort_records_cl;
using embedded::stretches_common_cl;
using graph::KernelFile;
using graph::Pipeline;

constexpr KernelFile stretch_kernel(decltype(KernelFile::texts) texts) {
  return {"osc_sort_stretches",
          texts,
          {"heads", "before", "starts", "to", "other"},
          {"window", "width", "lines", "chunks", "keep", "kept_width", "longest", "team"}};
}
constexpr KernelFile gpu_kernel =
    stretch_kernel({&sort_records_cl, &embedded::merge_path_cl, &segment_map_cl,
                    &stretches_common_cl, &embedded::stretches_gpu_cl});
constexpr KernelFile counting_kernel = stretch_kernel(
    {&sort_records_cl, &segment_map_cl, &stretches_common_cl, &embedded::stretches_counting_cl});
constexpr KernelFile cpu_kernel =
    stretch_kernel({&sort_records_cl, &embedded::merge_runs_cl, &embedded::merge_serial_cl,
                    &embedded::sort_serial_cl, &segment_map_cl, &stretches_common_cl,
                    &embedded::stretches_cpu_cl});

struct Constants {
  std::size_t least_group = 64;
  std::size_t largest_group = 512;
  std::size_t most_items = 17;
  std::size_t longest_counted = 32;
  LocalTile counting_tile{128, 15};
  std::size_t cpu_window = 8192;
  /// A CPU keeps these in order by insertion.
  std::size_t most_kept = 256;
};
constexpr Constants fixed;

/// The longest stretch that is sorted in a tile. It is the same for all devices, so that ranks
/// agree.
std::size_t longest_in_tile(const Type& key) {
  return largest_local_tile(key, fixed.largest_group, fixed.most_items).size();
}

/// Launches for stretches of up to `longest` elements, or for segments.
class TileSorter {
 public:
  TileSorter(const graph::Call& call, bool descending, const SegmentMap& map)
      : call_(on_this_rank(call, 1)), job_(call_, descending), map_(map) {}

  void add_segments(const Part& part, const Pipeline& load, Value& to) {
    const std::size_t longest = std::max<std::size_t>(map_.longest, 1);
    // A tile has room for the segment that begins at the end of its window.
    LocalTile tile = largest_tile(part, longest);
    while (!counts(longest) && tile.group > fixed.least_group && tile.size() / 2 >= 4 * longest)
      tile.group /= 2;
    tile = add(part, load, tile, longest, 2 * longest, false);
    const std::size_t window = tile.items > 0 ? tile.size() - longest + 1 : fixed.cpu_window;
    finish(to, part.range, {.window = window, .longest = longest, .team = tile.group})
        .grid(divide_up(part.range.size(), window), tile.group);
  }

  /// Keeps `keep` elements of each chunk of a row, and so `kept_width` of the row.
  void add_rows(const Part& part, const Pipeline& load, std::size_t width, std::size_t keep,
                Value& to) {
    const std::size_t length = std::min(width, longest_in_tile(job_.key()));
    LocalTile tile = largest_tile(part, length);
    // A row has a team of work-items to itself, so no merge is wider than that.
    std::size_t team = 0;
    if (tile.items > 0 && !counts(length)) {
      team = std::bit_ceil(divide_up(length, tile.items));
      tile = {std::min(std::max(team, fixed.least_group), tile.group), divide_up(length, team) | 1};
    }
    tile = add(part, load, tile, length, length, keep < width);
    const std::size_t chunks = divide_up(width, length), kept = kept_width(job_.key(), width, keep);
    const std::size_t fitting = tile.items == 0 ? fixed.cpu_window / width
                                : team > 0      ? tile.group / team
                                                : tile.size() / width;
    const std::size_t lines = chunks > 1 ? 1 : std::max<std::size_t>(fitting, 1);
    const Range rows{part.range.begin / width, part.range.end / width};
    finish(to, {rows.begin * kept, rows.end * kept},
           {length, width, lines, chunks, keep, kept, length, team})
        .grid(divide_up(rows.size(), lines) * chunks, tile.group);
  }

  static std::size_t kept_width(const Type& key, std::size_t width, std::size_t keep) {
    const std::size_t length = longest_in_tile(key);
    return width / length * keep + std::min(keep, width % length);
  }

  void run() { launches_.run(); }

 private:
  /// See stretches_common.cl.
  struct Numbers {
    std::size_t window = 0, width = 0, lines = 0, chunks = 0, keep = 0, kept_width = 0, longest = 0,
                team = 0;
  };

  bool counts(std::size_t longest) const {
    return job_.is_radix() && longest <= fixed.longest_counted;
  }

  LocalTile largest_tile(const Part& part, std::size_t longest) const {
    const LocalTile most =
        counts(longest) ? fixed.counting_tile : LocalTile{fixed.largest_group, fixed.most_items};
    return local_tile(job_.key(), *part.device, most.group, most.items);
  }

  /// Adds a launch, and returns the tile that its kernel allows. If that would hold fewer than
  /// `least`, it takes the CPU's shape.
  LocalTile add(const Part& part, const Pipeline& load, LocalTile wanted, std::size_t longest,
                std::size_t least, bool keeps) {
    const auto add_kernel = [&](const LocalTile& tile) {
      graph::KernelSpec spec = job_.spec(tile.items == 0   ? cpu_kernel
                                         : counts(longest) ? counting_kernel
                                                           : gpu_kernel,
                                         &load);
      spec.defines.push_back({"OSC_ITEMS", tile.items});
      spec.defines.push_back({"OSC_KEEPS", keeps ? 1U : 0U});
      spec.defines.push_back({"OSC_SEGMENTS_GIVEN", map_.heads ? 1U : 0U});
      return add_grouped(launches_, part, spec, tile.group);
    };
    if (wanted.size() >= least) {
      wanted.group = add_kernel(wanted);
      if (wanted.size() >= least) return with_scratch(part, wanted, false);
      launches_.pop_back();
    }
    add_kernel({});
    return with_scratch(part, {}, !keeps);
  }

  LocalTile with_scratch(const Part& part, const LocalTile& tile, bool needs_one) {
    Value* scratch = needs_one
                         ? scratch_.emplace_back(Value::make(job_.key(), part.range.size())).get()
                         : nullptr;
    launches_.back().buffer("other", scratch, {0, part.range.size()}, Access::overwrite);
    return tile;
  }

  Launch& finish(Value& to, Range range, const Numbers& numbers) {
    return map_.bind(launches_.back(), {0, map_.elements})
        .buffer("to", &to, range, Access::overwrite)
        .number("window", numbers.window)
        .number("width", numbers.width)
        .number("lines", numbers.lines)
        .number("chunks", numbers.chunks)
        .number("keep", numbers.keep)
        .number("kept_width", numbers.kept_width)
        .number("longest", numbers.longest)
        .number("team", numbers.team);
  }

  graph::Call call_;
  Job job_;
  const SegmentMap& map_;
  SmallVector<std::shared_ptr<Value>, 2> scratch_;
  graph::Launches launches_;
};

/// For one part.
class SegmentsNode final : public graph::Node {
 public:
  SegmentsNode(graph::Call&& bound, bool descending, SegmentMap map)
      : Node(std::move(bound), {.in_place = true}), descending_(descending), map_(std::move(map)) {}

  void run(graph::Group& group) override {
    if (call.partition.empty()) return;
    TileSorter sorter(call, descending_, map_);
    sorter.add_segments(call.partition[0], group.load, *group.results[0]);
    sorter.run();
  }

 private:
  bool descending_;
  SegmentMap map_;
};

/// If it keeps few of each row, those may be long: the first of each chunk then make a shorter row.
class RowsNode final : public graph::Node {
 public:
  RowsNode(graph::Call&& bound, bool descending, bool keeps_all, bool may_condense)
      : Node(std::move(bound), {.in_place = keeps_all, .folds_lines = may_condense}),
        descending_(descending) {}

  graph::Folding folding() const override {
    return {.keeps = call.result_shape.columns, .descending = descending_};
  }

  graph::Splitting splitting() const override {
    return {.unit = graph::Splitting::Unit::slab,
            .scratch_bytes = call.result_shape.size() * call.inputs[0].type->size};
  }

  void run(graph::Group& group) override {
    if (call.result_shape.size() == 0) return;
    const graph::Condensed all =
        group.source != nullptr ? group.source->condense(group.condensing, true)
                                : graph::Condensed{nullptr, call.shape.columns, call.partition};
    graph::in_turn(all.parts, [&](const storage::Partition& parts) {
      sort(group, all.value, all.width, parts);
    });
  }

 private:
  /// Without `rows`, the group's hook yields them.
  void sort(const graph::Group& group, std::shared_ptr<Value> rows, std::size_t width,
            storage::Partition parts) const {
    const std::size_t keep = call.result_shape.columns;
    const Type& key = *call.inputs[0].type;
    for (const SegmentMap none; !parts.empty();) {
      const std::size_t kept = TileSorter::kept_width(key, width, keep);
      const Range all{parts[0].range.begin / width * kept, parts.back().range.end / width * kept};
      const bool is_last = width <= longest_in_tile(key);
      std::shared_ptr<Value> shorter = is_last ? nullptr : Value::make(key, all.end, all);
      const Pipeline load = rows ? Pipeline::loading({rows, &key}) : group.load;
      TileSorter sorter(call, descending_, none);
      for (Part& part : parts) {
        sorter.add_rows(part, load, width, keep, is_last ? *group.results[0] : *shorter);
        part.range = {part.range.begin / width * kept, part.range.end / width * kept};
      }
      sorter.run();
      if (is_last) return;
      rows = std::move(shorter);
      width = kept;
    }
  }

  bool descending_;
};

/// `sort(outputs, inputs)` is a Sort with its extras. `owners` say where each element belongs.
template <class Sort>
void sort_twice(const Argument& output, const Argument& input, const Argument& owners,
                const Sort& sort) {
  Intermediates made;
  const int rank = input.shape->rank;
  const std::array by_key{made.result(*input.type, rank), made.result(*owners.type, rank)};
  sort(by_key, {input, owners});
  const std::array by_owner{made.result(*owners.type, rank), made.result(*input.type, rank)};
  sort_pairs(by_owner, detail::reading(*by_key[1].array, true),
             detail::reading(*by_key[0].array, true));
  copy_into("Sort", output, detail::reading(*by_owner[1].array, true));
}

}  // namespace
}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

namespace sorting = skeletons::sorting;

void Sorting::run_on_rows(Arguments outputs, Arguments arguments,
                          std::optional<std::size_t> k) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    graph::fit_views(arguments.first(1));
    const Shape shape = *arguments[0].shape;
    const std::size_t keep = std::min(k.value_or(SIZE_MAX), shape.columns),
                      longest = sorting::longest_in_tile(*arguments[0].type);
    {
      const graph::Form form{.result_shape = Shape{2, 1, shape.rows, keep},
                             .unlisted = k ? 1U : 0U};
      graph::Call call = sorting::check_sort(function(), outputs, arguments, 1, form);
      const bool keeps_all = keep == shape.columns,
                 keeps_few = keep <= std::min(sorting::fixed.most_kept, longest / 2);
      if (keeps_few || (keeps_all && keep <= longest) || shape.size() == 0) {
        if (call.ranks != nullptr) graph::gather_arguments(call, outputs, form);
        const bool may_condense =
            keep > 0 && graph::room_for_kept(keep) < shape.columns && keeps_few;
        return graph::submit(graph::make_recycled<sorting::RowsNode>(
                                 std::move(call), options_.descending, keeps_all, may_condense),
                             outputs);
      }
    }

    skeletons::Intermediates made;
    if (keep < shape.columns) {
      const Argument all = made.result(*arguments[0].type, 2);
      run_on_rows({&all, 1}, arguments, std::nullopt);
      return skeletons::copy_into("top_rows", outputs[0],
                                  Viewing(*all.array, true).strided(1, 0, keep, 1).as_input());
    }
    const Type& row = skeletons::unsigned_for(shape.rows - 1, true);
    sorting::sort_twice(
        outputs[0], arguments[0],
        made.last_use(skeletons::own_map(
            "Sort", row, row.name + " row(IndexPoint p) { return p.y; }", {made.indices(shape)})),
        [&](Arguments results, std::initializer_list<Argument> inputs) {
          run(results, skeletons::all_of(skeletons::followed_by(inputs, arguments.subspan(1))));
        });
  });
}

void Sorting::run_on_segments(Arguments outputs, Arguments arguments,
                              const Segmentation& segments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const skeletons::SegmentMap& map = tables_of(segments).map;
    {
      graph::Call call = sorting::check_sort(function(), outputs, arguments, 1, {.unlisted = 1});
      skeletons::check_covers(*function(), segments, call.shape.size());
      if (call.ranks == nullptr && call.partition.size() <= 1 &&
          !graph::is_too_large_for_table(
              call, 2 * call.shape.size() * arguments[0].type->size + map.bytes()) &&
          2 * map.longest <= sorting::longest_in_tile(*arguments[0].type)) {
        return graph::submit(
            graph::make_recycled<sorting::SegmentsNode>(std::move(call), options_.descending, map),
            outputs);
      }
    }

    skeletons::Intermediates made;
    const Type& owner = skeletons::unsigned_for(segments.size(), true);
    Vector<Index> owners = segments.owners();
    sorting::sort_twice(
        outputs[0], arguments[0],
        made.last_use(skeletons::own_map("Sort", owner,
                                         owner.name + " owner(Index k) { return k; }",
                                         {argument(std::move(owners))})),
        [&](Arguments results, std::initializer_list<Argument> inputs) {
          run(results, skeletons::all_of(skeletons::followed_by(inputs, arguments.subspan(1))));
        });
  });
}

}  // namespace ossicle::detail

#include "all_pairs/packer.hpp"
#include "common/line_folder.hpp"
#include "schedule/costs.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Pipeline;
using graph::Value;
using storage::Part;

struct Constants {
  /// From here on, tiles gain more than storing a band costs.
  std::size_t least_depth = 65;
  /// Each band packs the right input anew.
  std::size_t row_step = 256;
  std::size_t share_of_memory = 8;
};
constexpr Constants fixed;

/// One device's bands, and the totals of those so far.
class Bands {
 public:
  Bands(const Pairs& pairs, const Part& part, Value& totals, Range place)
      : pairs_(pairs),
        fold_(pairs.store.folds[0]),
        device_(*part.device),
        all_(pairs.elements(part, 1)),
        next_(all_.begin),
        totals_(totals),
        place_(place) {}

  bool is_done() const { return next_ == all_.end; }

  void fold_next(bool along_rows) {
    const std::size_t width = pairs_.columns();
    const std::size_t steps = panel_bytes(device_) / (fixed.row_step * width * fold_.type->size);
    const Range rows{next_,
                     std::min(next_ + std::max<std::size_t>(steps, 1) * fixed.row_step, all_.end)};
    const Range cells{rows.begin * width, rows.end * width};
    next_ = rows.end;

    const std::shared_ptr<Value> band = Value::make(*fold_.type, cells.end, cells);
    Pipeline store = pairs_.store;
    store.folds.clear();
    store.sinks.push_back({fold_.from, band.get()});
    const std::size_t depth = pairs_.depth();
    run_pairs(
        {pairs_.call, pairs_.start, store, {{&device_, {rows.begin * depth, rows.end * depth}}}});
    if (along_rows) return fold(true, band, {{&device_, cells}, width, rows, place_}, totals_);

    // The totals so far and those of this band make two rows, which become one.
    const bool is_first = rows.begin == all_.begin;
    const Range both{0, 2 * width};
    if (!is_first) fold(false, band, {{&device_, cells}, width, {width, both.end}, both}, *so_far_);
    const std::shared_ptr<Value> from = is_first ? band : so_far_;
    const Part part{&device_, is_first ? cells : both};
    if (is_done()) return fold(false, from, {part, width, place_}, totals_);
    so_far_ = Value::make(*fold_.type, both.end);
    fold(false, from, {part, width, {0, width}, both}, *so_far_);
  }

 private:
  void fold(bool rows, const std::shared_ptr<Value>& from, const LineJob& job, Value& to) const {
    fold_lines(*fold_.call, rows, fold_.how, Pipeline::loading({from, fold_.type}), {job},
               Pipeline::storing(&to));
  }

  const Pairs& pairs_;
  const Pipeline::Fold& fold_;
  runtime::Device& device_;
  Range all_;
  std::size_t next_;
  Value& totals_;
  Range place_;
  std::shared_ptr<Value> so_far_;
};

}  // namespace

std::optional<graph::Condensed> condense_in_bands(const Pairs& pairs, bool along_rows) {
  const Type& type = *pairs.store.folds[0].type;
  const auto has_room = [&](const Part& part) {
    return fixed.row_step * pairs.columns() * type.size <=
           std::min(part.device->info().memory / fixed.share_of_memory,
                    part.device->info().max_allocation);
  };
  if (pairs.depth() < fixed.least_depth || pairs.store.folds[0].how.keeps > 0 ||
      !may_tile(pairs.call) || pairs.parts.empty() ||
      pairs.store.cost() >= graph::expensive_on_gpu ||
      !std::ranges::all_of(pairs.parts, has_room)) {
    return std::nullopt;
  }
  graph::Condensed result{nullptr, along_rows ? 1 : pairs.columns(), {}};
  for (const Part& part : pairs.parts) {
    const std::size_t first = result.parts.size() * result.width;
    result.parts.push_back(
        {part.device, along_rows ? pairs.elements(part, 1) : Range{first, first + result.width}});
  }
  const Range all{result.parts.front().range.begin, result.parts.back().range.end};
  result.value = Value::make(type, all.end, all);

  const Part* place = result.parts.data();
  graph::in_turn(pairs.parts, [&](const storage::Partition& parts) {
    std::vector<Bands> devices;
    devices.reserve(parts.size());
    for (const Part& part : parts) devices.emplace_back(pairs, part, *result.value, place++->range);
    // They take turns, so that all have work.
    while (!std::ranges::all_of(devices, &Bands::is_done)) {
      for (Bands& bands : devices) {
        if (!bands.is_done()) bands.fold_next(along_rows);
      }
    }
  });
  return result;
}

}  // namespace ossicle::skeletons

#include "sort/radix.hpp"

#include <bit>
#include <cmath>

#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/radix_count_cpu_cl.hpp"
#include "embedded/radix_count_gpu_cl.hpp"
#include "embedded/radix_cpu_cl.hpp"
#include "embedded/radix_gpu_cl.hpp"
#include "embedded/radix_single_pass_cl.hpp"
#include "embedded/radix_tile_cl.hpp"
#include "embedded/sort_records_cl.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using embedded::sort_records_cl;
using graph::KernelFile;
using graph::Pipeline;

constexpr KernelFile count_cpu{"osc_count_digits",
                               {&sort_records_cl, &embedded::radix_count_cpu_cl}};
constexpr KernelFile count_gpu{"osc_count_digits",
                               {&sort_records_cl, &embedded::radix_count_gpu_cl}};
constexpr KernelFile move_cpu{"osc_sort_by_digit", {&sort_records_cl, &embedded::radix_cpu_cl}};
constexpr KernelFile move_gpu{
    "osc_sort_by_digit",
    {&sort_records_cl, &embedded::counting_cl, &embedded::radix_tile_cl, &embedded::radix_gpu_cl}};
constexpr KernelFile move_single_pass{"osc_sort_by_digit",
                                      {&sort_records_cl, &embedded::counting_cl,
                                       &embedded::radix_tile_cl, &embedded::radix_single_pass_cl}};

constexpr std::size_t digits = 256;
// A share is counted in 32 bits, and a launch that looks back in 30.
constexpr std::size_t largest_share = std::size_t{1} << 31;
constexpr std::size_t largest_portion = std::size_t{1} << 29;

struct Tile {
  std::size_t group;
  std::size_t most_items;
  std::size_t most_bytes;
};

struct Tuning {
  /// Values take so many more registers that only smaller groups share a multiprocessor.
  Tile keys_tile{384, 20, 32768};
  Tile pairs_tile{256, 24, 32768};
  std::size_t single_pass_looks = 4;
  std::size_t count_group = 256;
  Tile portable_tile{128, 16, 16384};
  std::size_t gpu_least_share = 4096;
  std::size_t gpu_shares_per_unit = 8;
  std::size_t cpu_pack_bytes = 128;
  std::size_t cpu_streamed_bytes = 8 << 20;
  std::size_t cpu_least_share = 32768;
  std::size_t cpu_shares_per_core = 4;
};
constexpr Tuning tuning;

/// The input as it lies in memory, or nothing if some of it has to be computed.
Records stored(const Job& job) {
  const auto& inputs = job.call.inputs;
  for (const graph::Operand& input : inputs) {
    if (!input.value || input.value->recipe) return {};
  }
  return {inputs[0].value.get(), inputs.size() > 1 ? inputs[1].value.get() : nullptr};
}

bool overlap(Records a, Records b) {
  const auto is_in_b = [&](Value* value) {
    return value != nullptr && (value == b.keys || value == b.values);
  };
  return is_in_b(a.keys) || is_in_b(a.values);
}

class RadixSort {
 public:
  RadixSort(Plan& plan, const Job& job, const Pipeline& input, Buffers buffers)
      : plan_(plan),
        job_(job),
        input_(input),
        buffers_(buffers),
        device_(*plan.part.device),
        size_(plan.part.range.size()),
        passes_(job.key().size),
        stages_(stored(job).keys == nullptr || overlap(stored(job), target(0))) {}

  bool looks_back() const {
    return device_.wants_gpu_shapes() && device_.traits().inline_ptx &&
           device_.info().max_work_group_size >= tuning.keys_tile.group;
  }

  /// Counts all digits first, and then reads the records once a pass.
  void plan_with_look_back() {
    const Tile shape = job_.small_value() > 0 ? tuning.pairs_tile : tuning.keys_tile;
    const std::size_t group = shape.group;
    const std::size_t items = items_in(shape);
    graph::KernelSpec spec = tile_spec(move_single_pass, items);
    spec.defines.push_back({"OSC_GROUP", group});
    spec.defines.push_back({"OSC_LOOKS", tuning.single_pass_looks});
    const std::size_t tile = group * items;
    const std::size_t portion = largest_portion / tile * tile;
    const std::size_t portions = divide_up(size_, portion);

    // Rows of starts, then a counter for each launch, then 32-bit cells.
    const std::size_t counters = (portions + 1) * passes_ * digits;
    const std::size_t cells = round_up(counters + portions * passes_, digits);
    const auto cell = [&](std::size_t record) {
      return cells + divide_up(record, tile) * digits / 2;
    };
    plan_.tables.push_back(zeros(device_, detail::type_of<std::uint64_t>(), cell(size_)));
    Value* table = plan_.tables.back().get();
    const auto row = [](std::size_t k) { return Range{k * digits, (k + 1) * digits}; };

    add_count(0, table, {0, passes_ * digits}, gpu_share());
    const std::size_t first = plan_.part.range.begin;
    for (std::size_t pass = 0; pass < passes_; ++pass) {
      for (std::size_t begin = 0, k = pass; begin < size_; begin += portion, k += passes_) {
        const std::size_t end = std::min(begin + portion, size_);
        const Range range{first + begin, first + end};
        plan_.launches.emplace_back(Part{&device_, range}, spec);
        plan_.bind(source(pass), Access::read, range);
        plan_.bind(target(pass), Access::overwrite)
            .buffer(table, row(k), Access::read)
            .buffer(table, row(k + passes_), Access::update)
            .buffer(table, {counters + k, counters + k + 1}, Access::update)
            .buffer(table, {cell(begin), cell(end)}, Access::update)
            .number(8 * pass)
            .grid(divide_up(range.size(), tile), group);
      }
    }
  }

  /// In each pass, counts every share's digits and then moves its records.
  void plan_by_shares() {
    const bool gpu = device_.wants_gpu_shapes();
    // Each share reads the counts of all, so there must be few next to its size.
    const auto balanced = static_cast<std::size_t>(8 * std::sqrt(static_cast<double>(size_)));
    const std::size_t share =
        gpu ? std::max(gpu_share(), round_up(balanced, tuning.gpu_least_share))
            : std::min(cpu_chunk(plan_.part, 1, tuning.cpu_least_share, tuning.cpu_shares_per_core),
                       largest_share);
    const std::size_t shares = divide_up(size_, share);
    const Range counts{0, shares * digits};
    Value* table = plan_.table(counts.size());
    graph::KernelSpec spec =
        gpu ? tile_spec(move_gpu, items_in(tuning.portable_tile)) : job_.spec(move_cpu);
    if (!gpu) spec.pack = cpu_pack();

    for (std::size_t pass = 0; pass < passes_; ++pass) {
      add_count(pass, table, counts, share);
      const std::size_t group = add(spec, tuning.portable_tile.group);
      plan_.bind(source(pass), Access::read);
      plan_.bind(target(pass), Access::overwrite)
          .buffer(table, counts, Access::read)
          .number(share)
          .number(8 * pass)
          .grid(shares, group);
      if (!gpu) plan_.launches.back().number(size_ * passes_ >= tuning.cpu_streamed_bytes ? 1 : 0);
    }
  }

 private:
  Records source(std::size_t pass) const {
    return pass == 0 && !stages_ ? stored(job_) : buffers_.before(passes_ - pass);
  }
  Records target(std::size_t pass) const { return buffers_.before(passes_ - pass - 1); }

  std::size_t gpu_share() const {
    const std::size_t shares = device_.info().compute_units * tuning.gpu_shares_per_unit;
    return std::min(round_up(divide_up(size_, shares), tuning.gpu_least_share), largest_share);
  }

  std::size_t widest() const { return std::max(job_.key().size, job_.small_value()); }

  /// The keys of a pack fill whole cache lines.
  std::size_t cpu_pack() const {
    return std::max(std::bit_floor(tuning.cpu_pack_bytes / widest()), 64 / job_.key().size);
  }

  /// How many records a work-item takes.
  std::size_t items_in(const Tile& tile) const {
    return std::min(tile.most_items, tile.most_bytes / tile.group / widest());
  }

  graph::KernelSpec tile_spec(const KernelFile& file, std::size_t items,
                              const Pipeline* pipeline = nullptr) const {
    graph::KernelSpec spec = job_.spec(file, pipeline);
    spec.defines.push_back({"OSC_LOOKS_BACK", looks_back() ? 1U : 0U});
    spec.defines.push_back({"OSC_ITEMS", items});
    return spec;
  }

  /// Returns the size of a group, which is a power of two.
  std::size_t add(const graph::KernelSpec& spec, std::size_t gpu_group) {
    const std::size_t most = device_.wants_gpu_shapes() ? device_.info().max_work_group_size : 1;
    return add_grouped(plan_.launches, plan_.part, spec, std::bit_floor(std::min(gpu_group, most)));
  }

  void add_count(std::size_t pass, Value* table, Range counts, std::size_t share) {
    // These only borrow the buffers.
    SmallVector<graph::Operand, 2> operands = job_.call.inputs;
    operands[0].value = {std::shared_ptr<Value>(), source(pass).keys};
    if (operands.size() > 1) operands[1].value = {std::shared_ptr<Value>(), source(pass).values};
    const Pipeline moved(job_.call, {operands.data(), operands.size()}, graph::Keep::nothing);

    const KernelFile& file = device_.wants_gpu_shapes() ? count_gpu : count_cpu;
    const std::size_t group =
        add(tile_spec(file, 0, pass == 0 ? &input_ : &moved), tuning.count_group);
    const bool stages = pass == 0 && stages_;
    plan_.bind(stages ? source(0) : Records{}, Access::overwrite)
        .number(stages ? 1 : 0)
        .buffer(table, counts, Access::update)
        .number(share)
        .number(8 * pass)
        .grid(divide_up(size_, share), group);
  }

  Plan& plan_;
  const Job& job_;
  const Pipeline& input_;
  Buffers buffers_;
  runtime::Device& device_;
  std::size_t size_;
  std::size_t passes_;
  /// The first count stores the input for the first pass, which cannot read it where it is.
  bool stages_;
};

}  // namespace

void plan_radix_sort(Plan& plan, const Job& job, const Pipeline& input, Buffers buffers) {
  RadixSort sort(plan, job, input, buffers);
  if (sort.looks_back()) {
    sort.plan_with_look_back();
  } else {
    sort.plan_by_shares();
  }
}

}  // namespace ossicle::skeletons::sorting

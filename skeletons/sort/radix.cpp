#include "sort/radix.hpp"

#include <bit>
#include <numeric>

#include "common/scratch.hpp"
#include "common/tiling.hpp"
#include "embedded/counting_cl.hpp"
#include "embedded/radix_count_cpu_cl.hpp"
#include "embedded/radix_count_gpu_cl.hpp"
#include "embedded/radix_cpu_cl.hpp"
#include "embedded/radix_gpu_cl.hpp"
#include "embedded/radix_place_gpu_cl.hpp"
#include "embedded/radix_single_pass_cl.hpp"
#include "embedded/radix_tile_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons::sorting {
namespace {

using embedded::sort_records_cl;
using graph::KernelFile;
using graph::Pipeline;
using tuning::Parameter;

using Texts = decltype(KernelFile::texts);

constexpr KernelFile count_kernel(Texts texts) {
  return {"osc_count_digits",
          texts,
          {names::stage.keys, names::stage.values, "table", "earlier"},
          {"stages", "share", "shift"}};
}
constexpr KernelFile count_cpu = count_kernel({&sort_records_cl, &embedded::radix_count_cpu_cl});
constexpr KernelFile count_gpu = count_kernel({&sort_records_cl, &embedded::radix_count_gpu_cl});

constexpr KernelFile place_gpu{
    "osc_place_digits", {&sort_records_cl, &embedded::radix_place_gpu_cl}, {"table"}, {"shares"}};

constexpr KernelFile move_kernel(Texts texts) {
  return {
      "osc_sort_by_digit",
      texts,
      {names::from.keys, names::from.values, names::to.keys, names::to.values, "table", "earlier"},
      {"share", "shift", "stream"}};
}
constexpr KernelFile move_cpu = move_kernel({&sort_records_cl, &embedded::radix_cpu_cl});
constexpr KernelFile move_gpu = move_kernel(
    {&sort_records_cl, &embedded::counting_cl, &embedded::radix_tile_cl, &embedded::radix_gpu_cl});
constexpr KernelFile move_single_pass{"osc_sort_by_digit",
                                      {&sort_records_cl, &embedded::counting_cl,
                                       &embedded::radix_tile_cl, &embedded::radix_single_pass_cl},
                                      {names::from.keys, names::from.values, names::to.keys,
                                       names::to.values, "starts", "ends", "counter", "cells"},
                                      {"shift", "flips"}};

constexpr std::size_t digits = 256;
// A share is counted in 32 bits, and a launch that looks back in 30.
constexpr std::size_t largest_share = std::size_t{1} << 31;
constexpr std::size_t largest_portion = std::size_t{1} << 29;

struct Tile {
  std::size_t group;
  std::size_t most_items;
  std::size_t most_bytes;
};

struct Constants {
  /// A device whose groups are limited to less takes the portable kernels.
  std::size_t least_group_limit = 384;
  /// So does one whose memory is so small that the table of the look-back would take more of it.
  std::size_t share_of_memory = 8;
  std::size_t tile_bytes = 32768;
  /// What NVIDIA's local memory leaves for a tile and its warps' counts.
  std::size_t tile_and_count_bytes = 46080;
  std::size_t most_local_bytes = 48000;
  std::size_t count_group = 256;
  std::size_t portable_group = 256;
  /// What such a group keeps in local memory beside its tile.
  std::size_t portable_count_bytes = 22528;
  std::size_t gpu_least_share = 4096;
  std::size_t cpu_streamed_bytes = 8 << 20;
  std::size_t cpu_least_share = 32768;
  /// From these sizes on, a pass takes much longer than waiting to learn whether it is needed.
  std::size_t gpu_least_to_skip = std::size_t{1} << 23;
  std::size_t cpu_least_to_skip = std::size_t{1} << 15;
};
constexpr Constants fixed;

// A group that looks back has a work-item for each digit. Values take so many more registers that
// only smaller groups share a multiprocessor.
const Parameter keys_group{DeviceKind::gpu,
                           "sort.keys_group",
                           "work-items in a group, for keys alone",
                           384,
                           {256, 384, 512}};
const Parameter keys_items{
    DeviceKind::gpu, "sort.keys_items", "keys for each work-item", 20, {12, 16, 20, 24}};
const Parameter pairs_group{DeviceKind::gpu,
                            "sort.pairs_group",
                            "work-items in a group, for keys with values",
                            256,
                            {256, 384, 512}};
const Parameter pairs_items{DeviceKind::gpu,
                            "sort.pairs_items",
                            "keys with values for each work-item",
                            24,
                            {12, 16, 20, 24, 28}};
const Parameter single_pass_looks{
    DeviceKind::gpu, "sort.looks", "tiles that a look-back reads at once", 4, {2, 4, 8}};
const Parameter portable_items{DeviceKind::gpu,
                               "sort.portable_items",
                               "records for each work-item, without look-back",
                               16,
                               {8, 12, 16, 24}};
const Parameter gpu_shares_per_unit{
    DeviceKind::gpu, "sort.groups", "groups that count, for each compute unit", 8, {4, 8, 16}};
const Parameter cpu_pack_bytes{DeviceKind::cpu,
                               "sort.pack_bytes",
                               "bytes that gather for each digit",
                               128,
                               {64, 128, 256, 512}};
const Parameter cpu_shares_per_core{
    DeviceKind::cpu, "sort.chunks", "chunks for each core", 4, {1, 2, 4, 8}};

/// The input as it lies in memory, or nothing if some of it has to be computed.
Records stored(const Job& job) {
  const auto& inputs = job.call.inputs;
  for (const graph::Operand& input : inputs) {
    if (!input.value || input.value->producer) return {};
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
        bytes_(passes_),
        stages_(stored(job).keys == nullptr || overlap(stored(job), target(0))) {
    std::iota(bytes_.begin(), bytes_.end(), 0);
  }

  /// Counts the first byte's digits, or with look-back those of all bytes.
  void plan_first_count() { looks_back() ? count_with_look_back() : count_by_shares(); }

  bool may_skip() const {
    const bool is_gpu = device_.info().kind == DeviceKind::gpu;
    return passes_ > 1 && size_ >= (is_gpu ? fixed.gpu_least_to_skip : fixed.cpu_least_to_skip);
  }

  /// Waits for that count, and leaves out the bytes in which all keys agree.
  void skip_equal_bytes() {
    const Range range = looks_back() ? Range{0, passes_ * digits}
                                     : Range{shares() * digits, shares() * (digits + 2)};
    // The records carry the doubts about a fused input.
    table_->storage.trust(range);
    const std::span found(
        reinterpret_cast<const std::uint64_t*>(table_->on_host(range, Access::read)), range.size());
    std::array<std::uint64_t, 2> bits{};
    for (std::size_t k = 0; !looks_back() && k < found.size(); ++k) bits[k % 2] |= found[k];
    const auto differs = [&](std::size_t byte) {
      if (!looks_back()) return ((bits[0] & bits[1]) >> 8 * byte & 0xFF) != 0;
      return std::ranges::any_of(found.subspan(byte * digits, digits),
                                 [&](std::size_t start) { return start % size_ != 0; });
    };
    const auto equal = std::ranges::stable_partition(bytes_, differs);
    // Records that are already in one of the two buffers must still end in the right one.
    const Records input = stored(job_);
    const std::size_t step =
        stages_ || overlap(input, buffers_.to) || overlap(input, buffers_.other) ? 2 : 1;
    const std::size_t skipped = std::min(equal.size(), passes_ - 1) / step * step;
    bytes_.resize(passes_ - skipped);
  }

  /// A build that fails must do so before the first count has written to a container.
  void build_passes() {
    const std::size_t count = plan_.launches.size();
    plan_passes();
    plan_.launches.build();
    while (plan_.launches.size() > count) plan_.launches.pop_back();
  }

  void plan_passes() { looks_back() ? move_with_look_back() : move_by_shares(); }

 private:
  bool looks_back() const {
    return device_.wants_gpu_shapes() && device_.traits().inline_ptx &&
           device_.info().max_work_group_size >=
               std::max(fixed.least_group_limit, single_pass_tile().group) &&
           layout().cell(size_) * sizeof(std::uint64_t) <=
               device_.info().memory / fixed.share_of_memory;
  }

  /// The table of a sort with look-back: rows of starts, then a counter for each launch, then
  /// 32-bit cells.
  struct Layout {
    Layout(std::size_t size, std::size_t passes, std::size_t records)
        : tile(records),
          portion(largest_portion / tile * tile),
          counters((divide_up(size, portion) + 1) * passes * digits),
          cells(round_up(counters + divide_up(size, portion) * passes, digits)) {}

    std::size_t cell(std::size_t record) const {
      return cells + divide_up(record, tile) * digits / 2;
    }

    std::size_t tile, portion, counters, cells;
  };

  Layout layout() const {
    return {size_, passes_, single_pass_tile().group * items_in(single_pass_tile())};
  }

  void count_with_look_back() {
    table_ =
        plan_.tables
            .emplace_back(zeros(device_, detail::type_of<std::uint64_t>(), layout().cell(size_)))
            .get();
    add_count(0, {0, passes_ * digits}, gpu_share());
  }

  /// Reads the records once a pass.
  void move_with_look_back() {
    const Tile shape = single_pass_tile();
    graph::KernelSpec spec = tile_spec(move_single_pass, items_in(shape));
    spec.defines.push_back({"OSC_GROUP", shape.group});
    spec.defines.push_back({"OSC_LOOKS", single_pass_looks(device_)});
    const Layout table = layout();
    const auto row = [](std::size_t k) { return Range{k * digits, (k + 1) * digits}; };
    const std::size_t first = plan_.part.range.begin;
    for (std::size_t pass = 0; pass < bytes_.size(); ++pass) {
      for (std::size_t begin = 0, k = bytes_[pass]; begin < size_;
           begin += table.portion, k += passes_) {
        const std::size_t end = std::min(begin + table.portion, size_);
        const Range range{first + begin, first + end};
        plan_.launches.emplace_back(Part{&device_, range}, spec);
        plan_.bind(names::from, source(pass), Access::read, range);
        plan_.bind(names::to, target(pass), Access::overwrite)
            .buffer("starts", table_, row(k), Access::read)
            .buffer("ends", table_, row(k + passes_), Access::update)
            .buffer("counter", table_, {table.counters + k, table.counters + k + 1}, Access::update)
            .buffer("cells", table_, {table.cell(begin), table.cell(end)}, Access::update)
            .number("shift", 8 * bytes_[pass])
            .number("flips", pass % 2)
            .grid(divide_up(range.size(), table.tile), shape.group);
      }
    }
  }

  std::size_t share() const {
    return device_.wants_gpu_shapes() ? round_up(gpu_share(), stretch())
                                      : std::min(cpu_chunk(plan_.part, 1, fixed.cpu_least_share,
                                                           cpu_shares_per_core(device_)),
                                                 largest_share);
  }
  /// The records that one of a GPU's groups moves.
  std::size_t stretch() const { return fixed.portable_group * items_in(portable_tile()); }
  /// 32-bit counts for each of those.
  Range counts_of_stretches() const { return {0, divide_up(size_, stretch()) * digits / 2}; }
  std::size_t shares() const { return divide_up(size_, share()); }
  /// A row of counts for each share, and then for each the bits that are 1 and those that are 0 in
  /// any key.
  Range counts() const { return {0, shares() * (digits + 2)}; }

  void count_by_shares() {
    table_ = plan_.table(counts().size());
    if (device_.wants_gpu_shapes()) earlier_ = plan_.table(counts_of_stretches().size());
    add_count(0, counts(), share());
  }

  /// In each pass, counts every share's digits and then moves its records.
  void move_by_shares() {
    const bool gpu = device_.wants_gpu_shapes();
    graph::KernelSpec spec =
        gpu ? tile_spec(move_gpu, items_in(portable_tile())) : job_.spec(move_cpu);
    if (!gpu) spec.pack = cpu_pack();
    for (std::size_t pass = 0; pass < bytes_.size(); ++pass) {
      if (pass > 0 || bytes_[pass] > 0) add_count(pass, counts(), share());
      if (gpu) add_placing();
      const std::size_t group = add(spec, fixed.portable_group);
      plan_.bind(names::from, source(pass), Access::read);
      plan_.bind(names::to, target(pass), Access::overwrite)
          .buffer("table", table_, counts(), Access::read)
          .buffer("earlier", earlier_, gpu ? counts_of_stretches() : Range(), Access::read)
          .number("share", share())
          .number("shift", 8 * bytes_[pass])
          .number("stream", size_ * passes_ >= fixed.cpu_streamed_bytes ? 1 : 0)
          .grid(gpu ? divide_up(size_, stretch()) : shares(), group);
    }
  }

  void add_placing() {
    const std::size_t group = add(job_.key_spec(place_gpu), digits);
    plan_.launches.back()
        .buffer("table", table_, counts(), Access::update)
        .number("shares", shares())
        .grid(1, group);
  }

  Records source(std::size_t pass) const {
    return pass == 0 && !stages_ ? stored(job_) : buffers_.before(bytes_.size() - pass);
  }
  Records target(std::size_t pass) const { return buffers_.before(bytes_.size() - pass - 1); }

  Tile single_pass_tile() const {
    const bool pairs = job_.small_value() > 0;
    const std::size_t group = (pairs ? pairs_group : keys_group)(device_);
    const std::size_t counts = group / 32 * digits * sizeof(std::uint32_t);
    return {group, (pairs ? pairs_items : keys_items)(device_),
            std::min(fixed.tile_bytes, fixed.tile_and_count_bytes - counts)};
  }

  Tile portable_tile() const {
    const std::size_t room = std::min(device_.info().local_memory, fixed.most_local_bytes);
    return {fixed.portable_group, portable_items(device_),
            std::max(left_of(room, fixed.portable_count_bytes), fixed.portable_group * widest())};
  }

  std::size_t gpu_share() const {
    const std::size_t shares = device_.info().compute_units * gpu_shares_per_unit(device_);
    return std::min(round_up(divide_up(size_, shares), fixed.gpu_least_share), largest_share);
  }

  std::size_t widest() const { return std::max(job_.key().size, job_.small_value()); }

  /// The keys of a pack fill whole cache lines.
  std::size_t cpu_pack() const {
    return std::max(std::bit_floor(cpu_pack_bytes(device_) / widest()), 64 / job_.key().size);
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
    if (device_.wants_gpu_shapes() && !looks_back())
      spec.defines.push_back({"OSC_STRETCH", stretch()});
    return spec;
  }

  /// Returns the size of a group, which is a power of two.
  std::size_t add(const graph::KernelSpec& spec, std::size_t gpu_group) {
    const std::size_t most = device_.wants_gpu_shapes() ? device_.info().max_work_group_size : 1;
    return add_grouped(plan_.launches, plan_.part, spec, std::bit_floor(std::min(gpu_group, most)));
  }

  void add_count(std::size_t pass, Range counts, std::size_t share) {
    const bool is_first = pass == 0 && bytes_[0] == 0;
    Pipeline moved(job_.call.shape);
    for (const graph::Operand& input : job_.call.inputs) {
      Value* records = moved.results.empty() ? source(pass).keys : source(pass).values;
      moved.results.push_back(
          {moved.add_leaf({records, input.type, true}), input.type, input.parameter});
    }

    const KernelFile& file = device_.wants_gpu_shapes() ? count_gpu : count_cpu;
    const std::size_t group =
        add(tile_spec(file, 0, is_first ? &input_ : &moved), fixed.count_group);
    const bool stages = is_first && stages_;
    plan_.bind(names::stage, stages ? source(0) : Records{}, Access::overwrite)
        .number("stages", stages ? 1 : 0)
        .buffer("table", table_, counts, Access::update)
        .buffer("earlier", earlier_, earlier_ != nullptr ? counts_of_stretches() : Range(),
                Access::overwrite)
        .number("share", share)
        .number("shift", 8 * bytes_[pass])
        .grid(divide_up(size_, share), group);
  }

  Plan& plan_;
  const Job& job_;
  const Pipeline& input_;
  Buffers buffers_;
  runtime::Device& device_;
  std::size_t size_;
  std::size_t passes_;
  /// The byte that each pass sorts by.
  std::vector<std::size_t> bytes_;
  Value* table_ = nullptr;
  Value* earlier_ = nullptr;
  /// The first count stores the input for the first pass, which cannot read it where it is.
  bool stages_;
};

}  // namespace

void plan_radix_sort(Plan& plan, const Job& job, const Pipeline& input, Buffers buffers) {
  RadixSort sort(plan, job, input, buffers);
  sort.plan_first_count();
  if (!sort.may_skip()) return sort.plan_passes();
  sort.build_passes();
  plan.then = [sort]() mutable {
    sort.skip_equal_bytes();
    sort.plan_passes();
  };
}

}  // namespace ossicle::skeletons::sorting

#include "sort/plan.hpp"

#include <bit>
#include <utility>

#include "ranks/exchange.hpp"

namespace ossicle::skeletons::sorting {

namespace {

constexpr std::size_t largest_small_value = 16;
constexpr std::size_t item_bytes = 68;
constexpr std::size_t most_local_bytes = 40960;
// A larger key leaves local memory no room for a tile.
constexpr std::size_t largest_local_key = 4096;

LocalTile tile_in(std::size_t room, std::size_t key, std::size_t group, std::size_t items) {
  items = std::min(item_bytes / key, items) | 1;
  // Besides the keys, a kernel keeps where each came from, and a few words for each work-item.
  const std::size_t fitting = (room - (items + 1) * key - 64) / (items * (key + 2) + 12);
  return {std::bit_floor(std::min(group, fitting)), items};
}

void run_launches(std::span<Plan> plans) {
  for (Plan& plan : plans) plan.launches.build();
  // Step by step: all at once, a later step's reading of the result would fetch its old contents.
  for (std::size_t step = 0;; ++step) {
    graph::Launches launches;
    for (const Plan& plan : plans) {
      if (step < plan.launches.size()) launches.push_back(plan.launches[step]);
    }
    if (launches.empty()) return;
    launches.run();
  }
}

}  // namespace

Job::Job(const graph::Call& whole, bool reversed)
    : call(whole), without_values(whole), descending(reversed) {
  without_values.inputs.resize(1);
  SmallVector<std::uint64_t> ends;
  for (const Part& part : call.partition) ends.push_back(part.range.end);
  const graph::Numbers all = graph::numbers_from_each(call, {ends.data(), ends.size()});
  for (const std::size_t end : all.all)
    parts.push_back({parts.empty() ? 0 : parts.back().end, end});
  first_part = all.own;
}

Range Job::own() const {
  return call.partition.empty() ? Range()
                                : hull(call.partition[0].range, call.partition.back().range);
}

std::size_t Job::small_value() const {
  const std::size_t size = call.inputs.size() > 1 ? call.inputs[1].type->size : 0;
  return size <= largest_small_value ? size : 0;
}

graph::KernelSpec Job::spec(const graph::KernelFile& file, const graph::Pipeline* pipeline) const {
  graph::KernelSpec records = key_spec(file);
  records.call = &call;
  records.load = pipeline;
  records.defines.back().value = call.inputs.size() - 1;
  records.defines.push_back({"OSC_SMALL_VALUES", small_value() > 0 ? 1U : 0U});
  return records;
}

graph::KernelSpec Job::key_spec(const graph::KernelFile& file) const {
  return {.file = &file,
          .call = &without_values,
          .defines = {{"OSC_RADIX", is_radix() ? 1U : 0U},
                      {"OSC_FLOATS", is_radix() && is_floating(key().number) ? 1U : 0U},
                      {"OSC_DESCENDING", descending ? 1U : 0U},
                      {"OSC_VALUES", 0}}};
}

Launch& Plan::bind(const Names& names, Records records, Access access, Range range) {
  return launches.back()
      .buffer(names.keys, records.keys, range, access, part.range)
      .buffer(names.values, records.values, range, access, part.range);
}

Value* Plan::table(std::size_t count) {
  tables.push_back(reserve(detail::type_of<std::uint64_t>(), {{part.device, {0, count}}}));
  return tables.back().get();
}

void run(std::span<Plan> plans) {
  run_launches(plans);
  for (Plan& plan : plans) {
    plan.launches.clear();
    if (plan.then) std::exchange(plan.then, nullptr)();
  }
  run_launches(plans);
}

graph::Call on_this_rank(graph::Call call, std::size_t inputs) {
  call.ranks = nullptr;
  call.inputs.resize(inputs);
  return call;
}

LocalTile largest_local_tile(const Type& key, std::size_t group, std::size_t items) {
  return key.size <= largest_local_key ? tile_in(most_local_bytes, key.size, group, items)
                                       : LocalTile{8, 1};
}

LocalTile local_tile(const Type& key, const runtime::Device& device, std::size_t group,
                     std::size_t items) {
  if (!device.wants_gpu_shapes() || key.size > largest_local_key) return {};
  const DeviceInfo& info = device.info();
  return tile_in(std::min(most_local_bytes, info.local_memory), key.size,
                 std::min(group, info.max_work_group_size), items);
}

std::size_t add_up(Value& table, std::size_t count) {
  const std::span<std::uint64_t> numbers = on_host<std::uint64_t>(table, Access::update);
  std::size_t sum = 0;
  for (std::uint64_t& number : numbers.first(count)) sum += std::exchange(number, sum);
  if (count < numbers.size()) numbers[count] = sum;
  return sum;
}

std::shared_ptr<Value> reserve(const Type& type, const storage::Partition& parts) {
  if (parts.empty()) return nullptr;
  const Range all = hull(parts[0].range, parts.back().range);
  std::shared_ptr<Value> value = Value::make(type, all.end, all);
  for (const auto& [device, range] : parts) {
    value->storage.wrote(value->storage.prepare(device, range, Access::overwrite), range);
  }
  return value;
}

}  // namespace ossicle::skeletons::sorting

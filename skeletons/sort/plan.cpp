#include "sort/plan.hpp"

#include "ranks/exchange.hpp"

namespace ossicle::skeletons::sorting {

constexpr std::size_t largest_small_value = 16;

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

// Step by step: all at once, a later step's reading of the result would fetch its old contents.
void run(std::span<Plan> plans) {
  for (std::size_t step = 0;; ++step) {
    graph::Launches launches;
    for (const Plan& plan : plans) {
      if (step < plan.launches.size()) launches.push_back(plan.launches[step]);
    }
    if (launches.empty()) return;
    launches.run();
  }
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

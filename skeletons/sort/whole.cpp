#include "sort/whole.hpp"

#include "common/checks.hpp"
#include "ranks/exchange.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "sort/cuts.hpp"
#include "sort/merge.hpp"
#include "sort/radix.hpp"

namespace ossicle::skeletons::sorting {
namespace {

/// The one step in which records change devices and ranks: part k receives what lies between cuts k
/// and k + 1 in every part. Returns the bounds of those runs in each of the call's parts.
std::vector<std::vector<std::size_t>> exchange(const Job& job, const std::vector<Cut>& cuts,
                                               Records from, Records to, bool on_host = false) {
  std::vector<std::vector<std::size_t>> all_bounds;
  std::vector<graph::Request> requests;
  std::size_t k = job.first_part;
  for (const auto& [device, own] : job.call.partition) {
    std::vector<std::size_t>& bounds = all_bounds.emplace_back(1, own.begin);
    for (std::size_t p = 0; p < job.parts.size(); ++p) {
      const Range run = Range{cuts[k][p], cuts[k + 1][p]}.moved(0, job.parts[p].begin);
      requests.push_back({run, bounds.back(), on_host ? nullptr : device, own});
      bounds.push_back(bounds.back() + run.size());
    }
    ++k;
  }
  graph::fetch(job.call.ranks, to.keys, requests, {from.keys, job.own()});
  if (job.call.inputs.size() > 1)
    graph::fetch(job.call.ranks, to.values, requests, {from.values, job.own()});
  return all_bounds;
}

void plan_sort(Plan& plan, const Job& job, const graph::Pipeline& input, Buffers buffers) {
  (job.is_radix() ? plan_radix_sort : plan_merge_sort)(plan, job, input, buffers);
}

/// Room for the records in one range.
struct Spare {
  Spare(const Job& job, Range range)
      : keys(Value::make(job.key(), range.end, range)),
        values(job.call.inputs.size() > 1 ? Value::make(*job.call.inputs[1].type, range.end, range)
                                          : nullptr) {}

  Records records() const { return {keys.get(), values.get()}; }

  std::shared_ptr<Value> keys, values;
};

void sort_chunk(const Job& job, const Part& chunk, const graph::Pipeline& input, Records to) {
  const Spare spare(job, chunk.range);
  Plan plan(chunk);
  plan_sort(plan, job, input, {to, spare.records()});
  run({&plan, 1});
}

/// Sorts each chunk, and has the host deal the runs out to the chunks of the result.
void deal_to_chunks(const Job& job, const graph::Pipeline& input, Records to) {
  const Spare runs(job, job.own());
  Cutter cutter(job);
  graph::in_turn(job.call.partition, [&](const storage::Partition& chunk) {
    sort_chunk(job, chunk[0], input, runs.records());
    cutter.sample({chunk.data(), 1}, runs.keys.get());
  });
  runs.keys->storage.move_to_host();
  if (runs.values) runs.values->storage.move_to_host();
  exchange(job, cutter.find(runs.keys.get()), runs.records(), to, true);
}

/// Sorting a chunk again takes far fewer launches than merging its many runs, and is as stable.
void sort_in_turn(const Job& job, const graph::Pipeline& input, std::span<Value* const> results) {
  const Records to{results[0], results.size() > 1 ? results[1] : nullptr};
  deal_to_chunks(job, input, to);
  graph::Call call = on_this_rank(job.call, results.size());
  graph::Pipeline dealt(input.shape);
  for (std::size_t k = 0; k < results.size(); ++k) {
    graph::Operand& own = call.inputs[k];
    own.value = results[k]->shared_from_this();
    dealt.results.push_back({dealt.add_leaf({results[k], own.type}), own.type, own.parameter});
  }
  const Job again(call, job.descending);
  const storage::Partition& chunks = job.call.partition;
  const auto needs = [&](std::size_t k) {
    graph::Needs all;
    for (Value* result : results) all.push_back({result, chunks[k].device, chunks[k].range});
    return all;
  };
  graph::Conveyor::current()->in_turn(
      chunks.size(), needs, [&](std::size_t k) { sort_chunk(again, chunks[k], dealt, to); });
}

}  // namespace

// Each device sorts its part. Several then exchange records, and each merges the runs that it got.
void sort(const Job& job, const graph::Pipeline& input, std::span<Value* const> results) {
  const graph::Call& call = job.call;
  const storage::Partition& parts = call.partition;
  if (graph::is_streaming() && parts.size() > 1) return sort_in_turn(job, input, results);
  const bool has_values = results.size() > 1;
  const auto spare_keys = reserve(job.key(), parts);
  const auto spare_values = has_values ? reserve(*call.inputs[1].type, parts) : nullptr;
  const Buffers buffers{{results[0], has_values ? results[1] : nullptr},
                        {spare_keys.get(), spare_values.get()}};
  const std::size_t later_moves = job.parts.size() > 1 ? 1 + merge_rounds(job.parts.size()) : 0;
  const Buffers within_parts{buffers.before(later_moves), buffers.before(later_moves + 1)};

  std::vector<Plan> plans(parts.begin(), parts.end());
  for (Plan& plan : plans) plan_sort(plan, job, input, within_parts);
  run(plans);
  if (job.parts.size() == 1) return;

  Cutter cutter(job);
  cutter.sample({parts.data(), parts.size()}, within_parts.to.keys);
  const auto bounds =
      exchange(job, cutter.find(within_parts.to.keys), within_parts.to, within_parts.other);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    plans[k] = Plan(parts[k]);
    plan_merges(plans[k], job, bounds[k], buffers);
  }
  run(plans);
}

void check_comparator(const graph::Function& function) {
  const graph::Module& module = function.common();
  refuse_work_items(function);
  if (module.parameters[0].code != module.parameters[1].code) {
    rewriter::refuse(module.place, function.description() + ": the two keys must have one type");
  }
}

graph::Call check_sort(const std::shared_ptr<const graph::Function>& function,
                       graph::Arguments outputs, graph::Arguments arguments, std::size_t count,
                       const graph::Form& form) {
  graph::Call call = graph::check_call(function, outputs, arguments, count, 0, form);
  if (count > 1) call.inputs[1].parameter.reset();
  if (function->signature().inputs.size() == 2) check_comparator(*function);
  return call;
}

graph::Call bind_sort(const std::shared_ptr<const graph::Function>& function,
                      graph::Arguments outputs, graph::Arguments arguments, std::size_t count,
                      const graph::Form& form) {
  graph::Call call = check_sort(function, outputs, arguments, count, form);
  if (call.ranks != nullptr) graph::gather_arguments(call, outputs, form);
  return call;
}

}  // namespace ossicle::skeletons::sorting

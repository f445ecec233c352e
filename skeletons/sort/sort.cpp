#include <ossicle/sort.hpp>

#include "common/checks.hpp"
#include "embedded/key_order_cl.hpp"
#include "ranks/exchange.hpp"
#include "schedule/submit.hpp"
#include "sort/cuts.hpp"
#include "sort/merge.hpp"
#include "sort/radix.hpp"

namespace ossicle::skeletons::sorting {
namespace {

/// The one step in which records change devices and ranks: part k receives what lies between cuts k
/// and k + 1 in every part. Returns the bounds of those runs in each of the call's parts.
std::vector<std::vector<std::size_t>> exchange(const Job& job, const std::vector<Cut>& cuts,
                                               Records from, Records to) {
  std::vector<std::vector<std::size_t>> all_bounds;
  std::vector<graph::Request> requests;
  std::size_t k = job.first_part;
  for (const auto& [device, own] : job.call.partition) {
    std::vector<std::size_t>& bounds = all_bounds.emplace_back(1, own.begin);
    for (std::size_t p = 0; p < job.parts.size(); ++p) {
      const Range run = Range{cuts[k][p], cuts[k + 1][p]}.moved(0, job.parts[p].begin);
      requests.push_back({run, bounds.back(), device, own});
      bounds.push_back(bounds.back() + run.size());
    }
    ++k;
  }
  graph::fetch(job.call.ranks, to.keys, requests, {from.keys, job.own()});
  if (job.call.inputs.size() > 1)
    graph::fetch(job.call.ranks, to.values, requests, {from.values, job.own()});
  return all_bounds;
}

/// Each device sorts its part. Several then exchange records, and each merges the runs that it got.
void sort(const Job& job, const graph::Pipeline& input, std::span<Value* const> results) {
  const graph::Call& call = job.call;
  const storage::Partition& parts = call.partition;
  const bool has_values = results.size() > 1;
  const auto spare_keys = reserve(job.key(), parts);
  const auto spare_values = has_values ? reserve(*call.inputs[1].type, parts) : nullptr;
  const Buffers buffers{{results[0], has_values ? results[1] : nullptr},
                        {spare_keys.get(), spare_values.get()}};
  const std::size_t later_moves = job.parts.size() > 1 ? 1 + merge_rounds(job.parts.size()) : 0;
  const Buffers within_parts{buffers.before(later_moves), buffers.before(later_moves + 1)};

  std::vector<Plan> plans(parts.begin(), parts.end());
  for (Plan& plan : plans) {
    (job.is_radix() ? plan_radix_sort : plan_merge_sort)(plan, job, input, within_parts);
  }
  run(plans);
  if (job.parts.size() == 1) return;

  const auto bounds =
      exchange(job, find_cuts(job, within_parts.to.keys), within_parts.to, within_parts.other);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    plans[k] = Plan(parts[k]);
    plan_merges(plans[k], job, bounds[k], buffers);
  }
  run(plans);
}

class SortNode final : public graph::Node {
 public:
  SortNode(graph::Call&& bound, bool descending)
      : Node(std::move(bound), {.in_place = true, .talks = true}), descending_(descending) {}

  void run(graph::Group& group) override {
    if (call.shape.size() == 0) return;
    sort({call, descending_}, group.load, {group.results.data(), group.results.size()});
  }

 private:
  bool descending_;
};

const Type& bits_of(const Type& number) {
  return number.size == 1   ? detail::type_of<std::uint8_t>()
         : number.size == 2 ? detail::type_of<std::uint16_t>()
         : number.size == 4 ? detail::type_of<std::uint32_t>()
                            : detail::type_of<std::uint64_t>();
}

std::shared_ptr<const graph::Function> key_order(const Type& number, bool descending) {
  const Type& bits = bits_of(number);
  Source source(embedded::key_order_cl);
  source.define("KEY", number.name)
      .define("BITS", bits.name)
      .define("AS_BITS", "as_" + bits.name)
      .define("FLOATING", is_floating(number.number) ? "1" : "0")
      .define("SIGNED", is_signed_integer(number.number) ? "1" : "0")
      .define("DESCENDING", descending ? "1" : "0");
  return std::make_shared<const graph::Function>("Sort", source,
                                                 detail::Signature{{&bits}, false, {&number}});
}

void check_comparator(const graph::Function& function) {
  const graph::Module& module = function.common();
  refuse_work_items(function);
  if (module.parameters[0].code != module.parameters[1].code) {
    rewriter::refuse(module.place, function.description() + ": the two keys must have one type");
  }
}

}  // namespace
}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

namespace sorting = skeletons::sorting;

Sorting::Sorting(const Type& number, SortOptions options)
    : Skeleton(sorting::key_order(number, options.descending)), options_(options) {}

Sorting::Sorting(const Source& source, const Type& key, SortOptions options)
    : Skeleton(std::make_shared<const graph::Function>(
          "Sort", source, Signature{{&type_of<bool>()}, false, {&key, &key}})),
      options_(options) {
  sorting::check_comparator(*function());
}

void Sorting::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call = graph::bind(function(), outputs, arguments, outputs.size(), 0);
    // The values are not the comparator's second parameter.
    if (outputs.size() > 1) call.inputs[1].parameter.reset();
    if (function()->signature().inputs.size() == 2) sorting::check_comparator(*function());
    graph::submit(std::make_shared<sorting::SortNode>(std::move(call), options_.descending),
                  outputs);
  });
}

}  // namespace ossicle::detail

// Bounds and joins.

#include "sort/search.hpp"

#include <bit>

#include <ossicle/segments.hpp>
#include <ossicle/sort.hpp>

#include "common/own_calls.hpp"
#include "common/segment_map.hpp"
#include "common/tiling.hpp"
#include "embedded/descent_cl.hpp"
#include "embedded/search_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "schedule/execution.hpp"
#include "schedule/submit.hpp"
#include "sort/whole.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons::sorting {
namespace {

constexpr graph::KernelFile descent_kernel{"osc_find_descent",
                                           {&embedded::sort_records_cl, &embedded::descent_cl},
                                           {"keys", "found"},
                                           {"share"}};
constexpr graph::KernelFile search_kernel{"osc_search",
                                          {&embedded::sort_records_cl, &embedded::search_cl},
                                          {"sorted", "bounds"},
                                          {"share", "size"}};

struct Constants {
  std::size_t descent_share = 16384;
  std::size_t gpu_group = 256;
  /// Of the queries that a work-item has at once.
  std::size_t gpu_queries = 1;
  std::size_t cpu_queries = 16;
  std::size_t query_bytes = 256;
  std::size_t cpu_share = 4096;
};
constexpr Constants fixed;

/// Its inputs are the queries, and then what is searched.
class SearchNode final : public graph::Node {
 public:
  SearchNode(graph::Call&& bound, bool descending, detail::Bound side)
      : Node(std::move(bound), {.hooked_inputs = 1}), descending_(descending), side_(side) {}

  graph::Loads loads(std::size_t input) const override {
    return input == 0 ? graph::Loads::once : graph::Loads::stored;
  }

  void run(graph::Group& group) override {
    const graph::Call own = on_this_rank(call, 1);
    const Job job(own, descending_);
    const graph::Operand& sorted = call.inputs[1];
    graph::Launches launches;
    for (const Part& part : call.partition) {
      const bool gpu = part.device->wants_gpu_shapes();
      const std::size_t items =
          std::clamp<std::size_t>(std::bit_floor(fixed.query_bytes / job.key().size), 1,
                                  gpu ? fixed.gpu_queries : fixed.cpu_queries);
      graph::KernelSpec spec = job.spec(search_kernel, &group.load);
      spec.defines.push_back({"OSC_ITEMS", items});
      spec.defines.push_back({"OSC_UPPER", side_ == detail::Bound::upper ? 1U : 0U});
      const std::size_t size = add_grouped(launches, part, spec, gpu ? fixed.gpu_group : 1);
      const std::size_t share = gpu ? size * items : fixed.cpu_share;
      launches.back()
          .buffer("sorted", sorted.value.get(), {0, sorted.shape.size()}, Access::read)
          .buffer("bounds", group.results[0], part.range, Access::overwrite)
          .number("share", share)
          .number("size", sorted.shape.size())
          .grid(divide_up(part.range.size(), share), size);
    }
    launches.run();
  }

 private:
  bool descending_;
  detail::Bound side_;
};

/// The calls of one Sort with one list of extras.
struct Searcher {
  void check(const Argument& keys, const char* what) const {
    require_sorted(function, descending, keys, extras, what);
  }

  void search(Arguments outputs, const Argument& sorted, const Argument& queries,
              detail::Bound side) const {
    graph::together(graph::Talks::always, [&] {
      graph::Call call =
          bind_sort(function, outputs, all_of(followed_by({queries, sorted}, extras)), 2,
                    {.any_shapes = true, .first_whole_input = 1});
      graph::submit(graph::make_recycled<SearchNode>(std::move(call), descending, side), outputs);
    });
  }

  const std::shared_ptr<const graph::Function>& function;
  bool descending;
  Arguments extras;
};

}  // namespace

void require_sorted(const Job& job, const graph::Operand& keys, const char* what) {
  const storage::Partition parts =
      storage::partition(*job.call.devices, job.call.distribution, keys.shape);
  graph::Launches launches;
  SmallVector<std::shared_ptr<Value>, 2> found;
  for (const Part& part : parts) {
    const std::size_t shares = divide_up(part.range.size(), fixed.descent_share);
    found.push_back(Value::make(detail::type_of<std::uint32_t>(), shares));
    const std::size_t group = add_grouped(launches, part, job.key_spec(descent_kernel),
                                          part.device->wants_gpu_shapes() ? fixed.gpu_group : 1);
    launches.back()
        .buffer("keys", keys.value.get(), {0, keys.shape.size()}, Access::read)
        .buffer("found", found.back().get(), {0, shares}, Access::overwrite)
        .number("share", fixed.descent_share)
        .grid(shares, group);
  }
  launches.run();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const std::span<const std::uint32_t> places = on_host<std::uint32_t>(*found[k], Access::read);
    const auto first = std::ranges::find_if(places, std::identity());
    if (first == places.end()) continue;
    const std::size_t place =
        parts[k].range.begin + (first - places.begin()) * fixed.descent_share + *first - 1;
    graph::refuse(
        *job.call.function,
        text(what, " is not sorted: the element at position ", place,
             " must come before the one at ", place - 1,
             job.is_radix() ? "" : ", or else the comparator is not strict, as `<=` is not"));
  }
}

void require_sorted(const std::shared_ptr<const graph::Function>& function, bool descending,
                    const Argument& keys, Arguments extras, const char* what) {
  graph::together(graph::Talks::always, [&] {
    Intermediates made;
    graph::Call call =
        bind_sort(function, {}, all_of(followed_by({keys}, all_of(made.rehearsed(extras)))), 1,
                  {.unlisted = 1, .first_whole_input = 0});
    graph::Execution execution(call, {});
    const graph::Call own = on_this_rank(call, 1);
    require_sorted({own, descending}, call.inputs[0], what);
    execution.end();
  });
}

}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

void Sorting::run_search(Arguments outputs, Arguments arguments, Bound bound) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::fit_views(arguments.subspan(1, 1));
    skeletons::Intermediates made;
    const skeletons::sorting::Searcher searcher{function(), options_.descending,
                                                arguments.subspan(2)};
    const Argument sorted = made.container(arguments[0]);
    searcher.check(sorted, "the input to search");
    searcher.search(outputs, sorted, arguments[1], bound);
  });
}

// Each element of the first input has a segment of the result, as long as its equals in the second.
void Sorting::run_join(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const graph::Call call = skeletons::sorting::check_sort(
        function(), outputs, arguments, 2, {.late_results = true, .any_shapes = true});
    skeletons::Intermediates made;
    const skeletons::sorting::Searcher searcher{function(), options_.descending,
                                                arguments.subspan(2)};
    const Argument left = made.unchanging(arguments[0], searcher.extras),
                   right = made.unchanging(arguments[1], searcher.extras);
    searcher.check(left, "the first input");
    searcher.check(right, "the second input");

    const Type& index = type_of<Index>();
    const std::array bounds{made.result(index), made.result(index)};
    searcher.search({bounds.data(), 1}, right, left, Bound::lower);
    searcher.search({bounds.data() + 1, 1}, right, left, Bound::upper);
    const Argument lower = reading(*bounds[0].array);
    const Segmentation pairs(
        made.last_use(skeletons::own_map(
            "join", index,
            "Index equals(Index lower, Index upper) { return max(upper - lower, 0L); }",
            {lower, reading(*bounds[1].array, true)})),
        Segmentation::From::sizes);
    for (const Argument& output : outputs)
      graph::check_resizable(call, output, {.columns = pairs.elements()});

    const Vector<Index> owners = pairs.owners(), places = pairs.places();
    const Argument partners = made.last_use(skeletons::own_map(
        "join", index,
        "Index partner(Index owner, Index place, global const Index* lower) { return lower[owner] "
        "+ place; }",
        {reading(array_of(owners), true), reading(array_of(places), true)}, {lower}));
    skeletons::copy_into("join", outputs[0], reading(array_of(owners), true));
    skeletons::copy_into("join", outputs[1], partners);
    skeletons::inherit(outputs, call.distribution);
  });
}

}  // namespace ossicle::detail

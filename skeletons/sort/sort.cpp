#include <ossicle/sort.hpp>

#include "common/own_calls.hpp"
#include "embedded/key_order_cl.hpp"
#include "schedule/submit.hpp"
#include "sort/whole.hpp"

namespace ossicle::skeletons::sorting {
namespace {

class SortNode final : public graph::Node {
 public:
  SortNode(graph::Call&& bound, bool descending)
      : Node(std::move(bound), {.in_place = true, .talks = true}), descending_(descending) {}

  graph::Splitting splitting() const override {
    graph::Splitting how{.unit = graph::Splitting::Unit::element, .share = 4};
    for (const graph::Operand& input : call.inputs)
      how.scratch_bytes += call.shape.size() * input.type->size;
    return how;
  }

  void run(graph::Group& group) override {
    if (call.shape.size() == 0) return;
    sort({call, descending_}, group.load, {group.results.data(), group.results.size()});
  }

 private:
  bool descending_;
};

std::shared_ptr<const graph::Function> key_order(const Type& number, bool descending) {
  const Type& bits = unsigned_of(number.size);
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

}  // namespace
}  // namespace ossicle::skeletons::sorting

namespace ossicle::detail {

namespace sorting = skeletons::sorting;

Sorting::Sorting(const Type& number, SortOptions options)
    : Skeleton(sorting::key_order(number, options.descending)), options_(options) {}

Sorting::Sorting(std::shared_ptr<const graph::Function> rank) : Skeleton(std::move(rank)) {}

Sorting::Sorting(const Source& source, const Type& key, SortOptions options)
    : Skeleton(std::make_shared<const graph::Function>(
          "Sort", source, Signature{{&type_of<bool>()}, false, {&key, &key}})),
      options_(options) {
  sorting::check_comparator(*function());
}

void Sorting::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call = sorting::bind_sort(function(), outputs, arguments, outputs.size());
    graph::submit(std::make_shared<sorting::SortNode>(std::move(call), options_.descending),
                  outputs);
  });
}

}  // namespace ossicle::detail

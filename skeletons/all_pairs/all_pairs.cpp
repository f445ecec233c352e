#include <ossicle/all_pairs.hpp>

#include "all_pairs/packer.hpp"
#include "all_pairs/pairs.hpp"
#include "common/folding.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

Signature of_lines(Signature signature) {
  signature.reads = Signature::Reads::lines;
  return signature;
}

Shape result_shape(const graph::Function& function, const Shape& left, const Shape& right) {
  if (left.columns != right.rows) {
    graph::refuse(function, text("the inputs are ", to_string(left), " and ", to_string(right),
                                 ", but the first needs as many columns as the second has rows"));
  }
  return checked({2, 1, left.rows, right.columns});
}

class PairsNode final : public graph::Node {
 public:
  PairsNode(graph::Call&& bound, std::optional<graph::Extra> start)
      : Node(std::move(bound), {.hooked_inputs = 0, .has_store_hook = true}),
        start_(std::move(start)) {}

  graph::Loads loads(std::size_t /*input*/) const override {
    return skeletons::may_tile(call) ? graph::Loads::again : graph::Loads::stored;
  }
  const char* refuses(std::size_t input, const graph::Producers& /*producers*/) const override {
    return skeletons::why_unpackable(call, input);
  }

  std::optional<std::size_t> condensing_cost() const override {
    return skeletons::cost_of_a_pair(call);
  }
  graph::Condensed condense(const graph::Pipeline& hook, bool along_rows) override {
    const skeletons::Pairs pairs{call, start_ ? &*start_ : nullptr, hook};
    if (auto banded = skeletons::condense_in_bands(pairs, along_rows)) return *banded;
    return skeletons::condense(pairs, along_rows);
  }

  graph::Splitting splitting() const override {
    const bool in_blocks = skeletons::may_tile(call) && skeletons::has_large_right(call);
    return {.unit = graph::Splitting::Unit::slab,
            .first_whole_input = 1,
            .in_blocks = in_blocks,
            .needs_stored_inputs = in_blocks || !skeletons::may_tile(call),
            .share = 4};
  }

  void run(graph::Group& group) override {
    if (call.result_shape.size() == 0) return;
    graph::in_turn(call.partition, [&](const storage::Partition& parts) {
      skeletons::run_pairs({call, start_ ? &*start_ : nullptr, group.store, parts});
    });
  }

 private:
  std::optional<graph::Extra> start_;
};

}  // namespace

Pairing::Pairing(const Source& source, Signature signature)
    : Skeleton(
          std::make_shared<graph::Function>("AllPairs", source, of_lines(std::move(signature)))) {}

Pairing::Pairing(const Reduction& reduce, const Elementwise& zip, const Signature& signature)
    : Skeleton(std::make_shared<graph::Function>("AllPairs", zip.source(), signature)),
      reducer_(skeletons::folding_function("AllPairs", reduce.source(), *signature.results[0])),
      start_(start_of(reduce)) {}

void Pairing::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    for (std::size_t k = 0; k < 2; ++k) graph::fit_views(arguments.subspan(k, 1));
    const Shape left = *arguments[0].shape;
    const Shape shape = result_shape(*function(), left, *arguments[1].shape);

    // The devices share out the first input's rows. If those are empty, the result's stand in.
    SmallVector<Argument, 8> bound(arguments.begin(), arguments.end());
    if (left.columns == 0) bound[0].shape = &shape;
    graph::Call call = graph::bind(
        function(), outputs, {bound.data(), bound.size()}, 2, 0,
        {.result_shape = shape, .any_shapes = true, .second = reducer_, .first_whole_input = 1});
    call.inputs[0].shape = left;

    std::optional<graph::Extra> start;
    if (reducer_) skeletons::check_folding_function(*reducer_);
    if (!start_.empty()) {
      start = graph::constant(reducer_->common().parameters[0], *outputs[0].type, start_.data());
    } else if (reducer_ && left.columns == 0 && shape.size() > 0) {
      graph::refuse(*function(),
                    "the rows and columns are empty, and the Reduce has no start value");
    }

    graph::submit(graph::make_recycled<PairsNode>(std::move(call), std::move(start)), outputs);
  });
}

}  // namespace ossicle::detail

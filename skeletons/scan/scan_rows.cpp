#include <ossicle/scan.hpp>

#include "common/rows.hpp"
#include "schedule/submit.hpp"

namespace ossicle::skeletons {
namespace {

/// On its own, it is a chain of one joint.
class RowScanNode final : public RowNode {
 public:
  RowScanNode(graph::Call&& bound, const void* start)
      : RowNode(std::move(bound), {.link = graph::Link::row_scan}, false, start) {}

  // A long row is read twice.
  graph::Loads loads(std::size_t /*input*/) const override { return graph::Loads::again; }

  void run(graph::Group& group) override {
    if (call.partition.empty()) return;
    if (group.is_chain) return run_chain(group.load);
    graph::Pipeline all(call.shape);
    all.sinks.push_back({all.add(*this), group.results[0]});
    run_chain(all);
  }
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void Prefixes::run_on_rows(Arguments outputs, Arguments arguments, const void* start) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    graph::Call call =
        graph::bind(function(), outputs, arguments, 1, 0, {.unlisted = start != nullptr ? 1U : 0U});
    skeletons::check_fold(call, options_.associative);
    graph::submit(graph::make_recycled<skeletons::RowScanNode>(std::move(call), start), outputs);
  });
}

}  // namespace ossicle::detail

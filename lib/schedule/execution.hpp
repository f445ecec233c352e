#pragma once

#include <list>

#include "ir/node.hpp"

namespace ossicle::graph {

/// The steps around any call that runs at once. Make one, plan and launch, then call `end`.
///
/// Before: stores what cannot be fused and what still reads the containers that will be written,
/// takes in borrowed memory, and gives each device its copy of a copy-distributed `out(...)`.
/// After: combines those copies, has the ranks meet if the call communicated, installs the results
/// and hands back borrowed memory and what mutable spans show.
class Execution {
 public:
  Execution(Node& node, Arguments outputs) : Execution(node.call, outputs, &node) {}
  /// For a caller that launches its kernels itself, and needs every argument stored.
  Execution(Call& call, Arguments outputs) : Execution(call, outputs, nullptr) {}
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  /// Where the results are to be written. Until `end`, a container that needs other storage keeps
  /// its old contents.
  std::span<Value* const> results() const { return {results_.data(), results_.size()}; }

  /// Makes another value the result: the output's own, or one that no container holds. Its capacity
  /// may exceed the shape, and it may be null for no elements. Throws ArgumentError if the output
  /// cannot take that shape.
  void set_result(std::size_t output, std::shared_ptr<Value> value, const Shape& shape);

  void end();

 private:
  Execution(Call& call, Arguments outputs, Node* node);

  void make_copies(Extra& extra);
  void watch_targets();
  void combine_copies();
  void return_to_ranks();
  void return_open_values();

  Call& call_;
  Arguments outputs_;
  SmallVector<Value*, 2> results_;
  SmallVector<std::shared_ptr<Value>, 2> fresh_;  // null where the result is written in place
  SmallVector<Shape, 2> shapes_;
  std::list<std::pair<detail::Array*, detail::Array>> copies_;
  std::list<detail::Array> totals_;
  /// The containers that may be written in place, and their counts of writes so far.
  SmallVector<std::pair<std::shared_ptr<Value>, std::uint64_t>, 1> watched_;
  bool finds_sizes_ = false;
  /// The results are containers, which ranks and devices share out.
  bool spreads_ = true;
  bool ended_ = false;
};

}  // namespace ossicle::graph

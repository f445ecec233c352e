#pragma once

#include <list>

#include "graph/deferral.hpp"
#include "graph/together.hpp"

namespace ossicle::graph {

/// When a result goes into the storage that its leading `out(...)` already has.
enum class InPlace : std::uint8_t {
  even_if_input,  ///< for kernels that read each element before they write it, and no other
  unless_input,
};

/// The steps around any call that runs at once. Make one, plan and launch, then call `end`.
///
/// Before: stores what cannot be fused and what still reads the containers that will be written,
/// takes in borrowed memory, and gives each device its copy of a copy-distributed `out(...)`.
/// After: combines those copies, has the ranks meet if the call communicated, installs the results
/// and hands back borrowed memory and what mutable spans show.
class Execution {
 public:
  Execution(Call& call, Arguments outputs, InPlace in_place = InPlace::even_if_input);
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
  bool ended_ = false;
};

/// Throws the exception that is being handled, unless the call is one that ranks make without
/// communicating. The program then goes on in step, and the call's results are lost.
void postpone_failure(const Call& call, Arguments outputs);

/// Defers an elementwise call if it can, and otherwise runs it.
void submit_elementwise(Call call, Arguments outputs, Planner planner);

}  // namespace ossicle::graph

#pragma once

#include "graph/deferral.hpp"

namespace ossicle::graph {

/// Which deferred results a pipeline stores as it passes them.
enum class Keep : std::uint8_t { nothing, worthwhile, all_live };

/// What one kernel does for each element: it reads leaves, applies stages and writes sinks. A
/// stored input is a pipeline of one leaf, and a plain Map one of a leaf, a stage and a sink.
class Pipeline {
 public:
  /// A leaf, or one of a stage's results.
  struct Port {
    bool is_stage = false;
    std::uint32_t index = 0;
    std::uint32_t output = 0;

    bool operator==(const Port&) const = default;
  };
  struct Leaf {
    Value* value;  ///< null for indices
    const Type* type;
  };
  struct Stage {
    const Call* call;
    SmallVector<Port, 2> inputs;
    std::shared_ptr<Recipe> recipe;  ///< null for the call that the pipeline was made for
  };
  struct Sink {
    Port from;
    Value* value;
  };
  /// What the kernel gets of one input.
  struct Result {
    Port from;
    const Type* type;
    std::optional<std::size_t> parameter;  ///< see Operand
  };

  /// Applies an elementwise call and stores its results in `outputs`, except null ones.
  Pipeline(const Call& call, std::span<Value* const> outputs, Keep keep);
  /// Hands the elements of an input to the kernel of `consumer`, which must ask for each just once.
  Pipeline(const Call& consumer, const Operand& input);
  /// The same for inputs of one shape. With `Keep::nothing`, a kernel may ask for an element any
  /// number of times.
  Pipeline(const Call& consumer, std::span<const Operand> inputs, Keep keep);

  const Shape& shape() const { return shape_; }
  const SmallVector<Leaf>& leaves() const { return leaves_; }
  /// Each after those that it reads.
  const SmallVector<Stage>& stages() const { return stages_; }
  const SmallVector<Sink, 2>& sinks() const { return sinks_; }
  const SmallVector<Result, 2>& results() const { return results_; }

  /// The size of the largest element that is read or written, or 0.
  std::size_t widest_element() const;
  /// The sum over the stages; see `rewriter::Effects`.
  std::size_t cost() const;
  bool has_loops() const;

  /// Once it has run: ends the deferral of what was stored.
  void commit() const;

 private:
  Port add(const Operand& input);
  std::uint32_t add(const Call& call, std::shared_ptr<Recipe> recipe);
  void choose_sinks(const Call& consumer, Keep keep);

  Shape shape_;
  SmallVector<Leaf> leaves_;
  SmallVector<Stage> stages_;
  SmallVector<Sink, 2> sinks_;
  SmallVector<Result, 2> results_;
};

}  // namespace ossicle::graph

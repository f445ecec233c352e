#pragma once

#include "ir/node.hpp"

namespace ossicle::graph {

/// The lists of a kernel are short, and their places take 16 bits.
inline std::uint16_t narrow(std::size_t number) { return static_cast<std::uint16_t>(number); }

/// What a hook does for each element: it reads leaves, applies stages, writes sinks and feeds
/// folds. A stored input is a pipeline of one leaf, and a plain Map one of a leaf, a stage and a
/// sink. A load hook also hands results to its kernel; a store hook is given the kernel's.
class Pipeline {
 public:
  struct Port {
    enum class Kind : std::uint8_t { leaf, stage, given };

    Kind kind = Kind::leaf;
    /// One more than the stage that says whether there is an element, or 0 if there always is.
    std::uint8_t guard = 0;
    std::uint16_t index = 0;
    /// Which of a stage's results.
    std::uint16_t output = 0;

    bool operator==(const Port&) const = default;
  };
  struct Leaf {
    Value* value;  ///< null for indices, and for a slot
    const Type* type;
    /// Earlier launches of the same call write it.
    bool is_late = false;
    /// For a view of the value.
    const IndexMap* map = nullptr;
    /// In a step of a Chain.
    std::optional<std::uint16_t> slot = std::nullopt;
  };
  struct Stage {
    const Node* node;
    SmallVector<Port, 2> inputs;
  };
  struct Sink {
    Port from;
    Value* value;  ///< null for a slot
    /// With one, the value keeps its other elements.
    const IndexMap* map = nullptr;
    std::optional<std::uint16_t> slot = std::nullopt;
  };
  /// What the kernel gets of one input.
  struct Result {
    Port from;
    const Type* type;
    std::optional<std::size_t> parameter;  ///< see Operand
  };
  struct Fold {
    Port from;
    const Call* call;
    const Type* type;
    Folding how;
    Value* total;
    /// A leaf of words, whose bit with this fold's number says whether there is an element.
    std::optional<std::uint16_t> flags = std::nullopt;

    bool is_guarded() const { return from.guard != 0 || flags; }
  };

  /// With a `source`, it is the store hook of that node's kernel.
  explicit Pipeline(const Shape& elements = {}, const Node* source = nullptr)
      : shape(elements), source_(source) {}

  /// Hands inputs of one shape to a kernel, which may ask for an element any number of times. The
  /// running group must include the calls that are pending below them.
  static Pipeline loading(std::span<const Operand> inputs);
  static Pipeline loading(const Operand& input) { return loading({&input, 1}); }
  /// Stores each of a kernel's results as it is.
  static Pipeline storing(std::span<Value* const> values);
  static Pipeline storing(Value* value) { return storing({&value, 1}); }

  /// Add what is pending below as well, each call once. A view becomes a leaf, unless it shows the
  /// pending totals of a chain's rows.
  Port add(const Operand& input);
  Port add(const Node& node, std::size_t output = 0);
  /// Reads the value's own elements, even while it counts as pending.
  Port add_leaf(const Leaf& leaf);
  void add_result(const Operand& input) {
    results.push_back({add(input), input.type, input.parameter});
  }

  /// For a further pass over the same elements: it hands out the results, and does nothing else.
  Pipeline only_results() const;

  /// The size of the largest element that is read or written, or 0.
  std::size_t widest_element() const;
  /// The sum over the stages; see `rewriter::Effects`.
  std::size_t cost() const;
  bool has_loops() const;
  bool reads(const Value& value) const;
  bool has_ordered_folds() const;
  /// Whether all that it does is to hand on stored elements from their own places.
  bool only_reads() const;

  Shape shape;
  SmallVector<Leaf> leaves;
  /// Each after those that it reads.
  SmallVector<Stage> stages;
  SmallVector<Sink, 2> sinks;
  SmallVector<Result, 2> results;
  SmallVector<Fold, 1> folds;

 private:
  const Node* source_;
};

FoldDemands demands_of(const Pipeline& hook);

}  // namespace ossicle::graph

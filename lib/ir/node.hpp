#pragma once

#include <thread>

#include "ir/call.hpp"

namespace ossicle::graph {

struct Group;

/// What a call does with its elements, as far as that decides which calls can share its kernel.
enum class Role : std::uint8_t {
  each,    ///< gives results for each element from the inputs at that place
  scalar,  ///< the same for one element, exactly, so any kernel can compute it for itself
  fold,    ///< gives one total of all elements
  tally,   ///< reads each element once, in any order, and so has room for siblings
  select,  ///< keeps the elements for which its function is true
  update,  ///< changes a stored value in place, by further calls that it collects itself
  other,
};

/// How a kernel gets at an input.
enum class Loads : std::uint8_t {
  stored,  ///< only from a buffer
  once,    ///< through its load hook, each element once
  again,   ///< through a load hook, some elements more than once
};

struct Pattern {
  Role role = Role::other;
  /// The first inputs, which `Group::load` yields.
  std::size_t hooked_inputs = SIZE_MAX;
  /// Its results leave through `Group::store`, where consumers can take them.
  bool has_store_hook = false;
  /// It reads each element of its inputs before it writes that place of a result, and no later.
  bool in_place = false;
  /// Running it finds the sizes of its results.
  bool finds_sizes = false;
  /// Its results have the shape of its input, also while that is unsized.
  bool keeps_shape = false;
  /// Running it takes the other ranks, if there are any.
  bool talks = false;
  /// Why it never waits, if it does not. Completes "it ...".
  const char* runs_at_once = nullptr;
};

/// How a call of the role `fold` does that.
struct Folding {
  bool commutative = false;
  const Extra* start = nullptr;
  /// If set, it gets one word that says whether there was any element. Only the latest call of a
  /// group can ask for that.
  Value* found = nullptr;
};

/// The folds that would go into one kernel.
class FoldDemands {
 public:
  bool ordered = false;
  /// The size of one total of each, with a word of flags.
  std::size_t bytes = sizeof(std::uint32_t);

  void add(const Type& type, const Folding& how);

 private:
  std::size_t end_ = 0;
  std::size_t alignment_ = sizeof(std::uint32_t);
};

/// The pending calls that would compute an input as it is loaded.
struct Producers {
  std::span<Node* const> nodes;
  /// The sum over them; see `rewriter::Effects`.
  std::size_t cost = 0;
};

/// A call, and the operation that a skeleton makes of it. While it waits, its results own it.
///
/// The functions that give a reason for a refusal return null if there is none, and otherwise
/// complete "the producer ... the consumer".
class Node : public ListHook, public std::enable_shared_from_this<Node> {
 public:
  Node(Call&& bound, const Pattern& how) : call(std::move(bound)), pattern(how) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  /// Plans and launches the kernels of a group that it leads. The call may have no elements.
  virtual void run(Group& group) = 0;

  virtual Loads loads(std::size_t /*input*/) const { return Loads::once; }
  virtual const char* refuses(std::size_t /*input*/, const Producers& /*producers*/) const {
    return nullptr;
  }
  /// A kernel has a copy of its hooks for each of a work-item's elements. From these costs on, that
  /// is slower than a further kernel.
  virtual std::size_t most_loaded_cost() const { return SIZE_MAX; }
  virtual std::size_t most_stored_cost() const { return SIZE_MAX; }
  /// Whether its store hook can feed such folds.
  virtual bool takes_folds(const FoldDemands& /*demands*/) const { return false; }
  /// Whether its kernel can also do the work of another tally.
  virtual bool is_twin_of(const Node& /*other*/) const { return false; }
  virtual Folding folding() const { return {}; }

  /// On a cluster: exchanges at the call what `run` will need from other ranks. The group has no
  /// other consumers, and nothing is stored.
  virtual void talk(const Group& /*group*/) {}
  /// On a cluster, if it `talks`: joins what its group has left on each rank.
  virtual void meet() {}

  /// Computes its one element on the host, which spares a launch and a build. False leaves it to a
  /// device.
  virtual bool run_on_host(std::span<const std::byte* const> /*inputs*/,
                           std::byte* /*result*/) const {
    return false;
  }

  /// Stops reading a value that is about to change, if it can do that without running.
  virtual bool let_go(Value& /*read*/) { return false; }

  /// Enters it among the readers of the call's values.
  void begin_reading();
  void end_reading() { readings_.clear(); }

  /// The parts in which a kernel with a store hook writes the results.
  storage::Partition result_parts() const;

  /// How they are spread over ranks, if they are. Every rank has a fold's total.
  std::optional<Share> result_share() const {
    return pattern.role == Role::fold ? std::nullopt : call.share_of(call.result_shape);
  }

  /// Gives an unsized call the size that its input has turned out to have, or else its latest
  /// bound.
  void take_size();

  Call call;
  const Pattern pattern;
  /// Null once a result is stored or gone.
  SmallVector<Value*, 1> outputs;
  SmallVector<const Type*, 1> result_types;
  /// Counts the calls of the process, so producers come before their consumers.
  std::uint64_t number = 0;
  /// That of the thread that made the call.
  std::shared_ptr<Ledger> ledger;
  /// The thread that is running it, which may have let go of the Lock.
  std::thread::id runner;
  /// A kernel has computed it without storing all of its results.
  bool computed_before = false;
  /// The program has been told of its failure.
  bool reported = false;

 private:
  SmallVector<Reading, 3> readings_;
};

}  // namespace ossicle::graph

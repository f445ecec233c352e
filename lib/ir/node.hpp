#pragma once

#include <bit>
#include <thread>

#include "ir/call.hpp"
#include "ir/index_map.hpp"

namespace ossicle::graph {

struct Group;
class Pipeline;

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

/// Several calls whose results each need some neighbours can share a kernel, as the joints of a
/// Chain: those that work along rows with each other, and those with windows.
enum class Link : std::uint8_t { none, row_fold, row_scan, window };

struct Pattern {
  Role role = Role::other;
  Link link = Link::none;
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
  /// It folds the rows or the columns of its input.
  bool folds_lines = false;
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
  /// If not 0, the function is an order, and the call wants this many of each row's first elements.
  std::size_t keeps = 0;
  bool descending = false;
};

/// What a Condensed has of each stretch of a row, for a fold that `keeps` so many. A row must be as
/// long.
inline std::size_t room_for_kept(std::size_t keeps) {
  return keeps == 0 ? 1 : std::max<std::size_t>(std::bit_ceil(keeps), 8);
}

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

/// A small matrix that has the same totals as a large one, by rows, by columns or in all; or the
/// same first elements in each row.
struct Condensed {
  std::shared_ptr<Value> value;
  std::size_t width;
  /// One for each of the large one's.
  storage::Partition parts;
};

/// How a call can run if it does not fit a device.
struct Splitting {
  /// What its chunks consist of. With `host`, it only rearranges elements, and does that there.
  enum class Unit : std::uint8_t { none, element, slab, host };

  Unit unit = Unit::none;
  /// What the whole call needs beside its arguments.
  std::size_t scratch_bytes = 0;
  /// Each chunk needs all of the inputs from this one on, unless it takes those `in_blocks`.
  std::size_t first_whole_input = SIZE_MAX;
  bool in_blocks = false;
  bool has_whole_results = false;
  bool needs_stored_inputs = false;
  /// The chunks that should fit a device at once.
  std::size_t share = 8;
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
  virtual Splitting splitting() const { return {}; }

  /// For a view, whose role is `each`: where its elements are in its one extra argument.
  virtual const IndexMap* index_map() const { return nullptr; }

  /// For one with a link: whether a chain of these calls, of which it is the last joint, is faster
  /// than their own kernels. Those of the role `fold` take the chain's results.
  virtual bool takes_chain(std::span<Node* const> /*members*/) const { return false; }
  /// The values of its function's first parameters that such a kernel needs, such as a start value.
  virtual std::span<const Extra> constants() const { return {}; }

  /// Set if it can hand its results to a Reduce without storing them: the cost of one of them.
  virtual std::optional<std::size_t> condensing_cost() const { return std::nullopt; }
  /// Does that. `hook` is a store hook with one fold, which joins neighbours in a row or a column.
  virtual Condensed condense(const Pipeline& /*hook*/, bool /*along_rows*/) { return {}; }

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

  /// Whether it is a view that is best read in tiles.
  bool transposes() const {
    return index_map() != nullptr && graph::transposes(*index_map(), call.extras[0].type->size);
  }

  /// The parts in which a kernel with a store hook writes the results.
  virtual storage::Partition result_parts() const;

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

#pragma once

#include <functional>
#include <span>
#include <vector>

#include "launch/launch.hpp"

// What the planners of Sort share.
namespace ossicle::skeletons::sorting {

using graph::Access;
using graph::Launch;
using graph::Value;
using storage::Part;

/// Keys, and their values if there are any.
struct Records {
  Value* keys = nullptr;
  Value* values = nullptr;
};

/// Of the two buffers that OSC_RECORDS_AT joins.
struct Names {
  const char* keys;
  const char* values;
};
namespace names {
inline constexpr Names from{"from_keys", "from_values"};
inline constexpr Names to{"to_keys", "to_values"};
inline constexpr Names other{"other_keys", "other_values"};
inline constexpr Names stage{"stage_keys", "stage_values"};
}  // namespace names

/// A sort goes back and forth between two places, and ends in `to`. Either may hold the input.
struct Buffers {
  Records to;
  Records other;

  /// Where the records must be while this many moves are still to come.
  Records before(std::size_t moves) const { return moves % 2 == 0 ? to : other; }
};

/// One call of a Sort.
struct Job {
  /// Collective.
  Job(const graph::Call& whole, bool reversed);

  /// The function then gives a key's digits. Otherwise it compares two keys.
  bool is_radix() const { return call.function->signature().inputs.size() == 1; }
  const Type& key() const { return *call.inputs[0].type; }
  /// The size of a value that is small enough for registers, or 0.
  std::size_t small_value() const;

  /// The elements in the call's own parts.
  Range own() const;

  /// With the macros that sort_records.cl needs.
  graph::KernelSpec spec(const graph::KernelFile& file,
                         const graph::Pipeline* pipeline = nullptr) const;
  /// For a kernel that reads only keys, and so serves values of any type.
  graph::KernelSpec key_spec(const graph::KernelFile& file) const;

  const graph::Call& call;
  graph::Call without_values;
  bool descending;
  /// The parts of all ranks. The call's own are those from `first_part` on.
  SmallVector<Range> parts;
  std::size_t first_part = 0;
};

/// A call for a Job that no other rank takes part in, with the first `inputs` only.
graph::Call on_this_rank(graph::Call call, std::size_t inputs);

/// The keys that a group merges in local memory. Without items, a single work-item does that.
struct LocalTile {
  std::size_t group = 1;
  /// For each work-item. It is odd, so that they use different banks.
  std::size_t items = 0;

  std::size_t size() const { return group * items; }
};

/// Up to these numbers, on the most generous device or on this one.
LocalTile largest_local_tile(const Type& key, std::size_t group, std::size_t items);
LocalTile local_tile(const Type& key, const runtime::Device& device, std::size_t group,
                     std::size_t items);

/// Waits for a table.
template <class T>
std::span<T> on_host(Value& table, Access access) {
  const std::size_t count = table.storage.capacity();
  return {reinterpret_cast<T*>(table.on_host({0, count}, access)), count};
}

/// Replaces each of the first `count` numbers of a table, and one more if there is room, by the sum
/// of those before it. Returns the sum of all.
std::size_t add_up(Value& table, std::size_t count);

/// One device's launches, in order, and the tables that they use.
struct Plan {
  explicit Plan(const Part& whole) : part(whole) {}

  /// Gives the last launch some or all of the part's records.
  Launch& bind(const Names& names, Records records, Access access, Range range);
  Launch& bind(const Names& names, Records records, Access access) {
    return bind(names, records, access, part.range);
  }

  /// `count` 64-bit numbers on the device.
  Value* table(std::size_t count);

  Part part;
  graph::Launches launches;
  SmallVector<std::shared_ptr<Value>, 2> tables;
  /// Adds launches that depend on what those so far have found.
  std::function<void()> then;
};

/// Runs the plans side by side.
void run(std::span<Plan> plans);

/// Unspecified elements that take their memory at once, so that a sort that lacks some has not yet
/// changed a container.
std::shared_ptr<Value> reserve(const Type& type, const storage::Partition& parts);

}  // namespace ossicle::skeletons::sorting

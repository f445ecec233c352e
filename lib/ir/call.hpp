#pragma once

#include <ossicle/detail/argument.hpp>

#include "function/function.hpp"
#include "storage/partition.hpp"
#include "value/array_access.hpp"

namespace ossicle::graph {

using detail::Argument;
using detail::Arguments;

/// An input whose elements the function is applied to.
struct Operand {
  /// Null for `indices(...)`.
  std::shared_ptr<Value> value;
  const Type* type = nullptr;
  /// The function's parameter whose type the elements have in a kernel. Without one they are plain
  /// bytes there, unless their type is built in.
  std::optional<std::size_t> parameter = 0;
  Shape shape = {};
};

/// An extra argument, checked and converted for its parameter.
struct Extra {
  enum class Kind : std::uint8_t {
    bytes,   ///< travels as a kernel argument
    stored,  ///< one element in a buffer: a Scalar, or a value too large for an argument
    container,
    local,
    image,    ///< like a container that each device sees whole
    sampler,  ///< `bytes` hold a Sampler
  };

  Kind kind = Kind::bytes;
  const Parameter* parameter = nullptr;
  SmallVector<std::byte, 16> bytes;
  std::size_t local_bytes = 0;

  std::shared_ptr<Value> value;
  const Type* type = nullptr;
  Shape shape;
  /// Set for `out(...)`, with which a call runs at once.
  detail::Array* target = nullptr;
  /// The part that each device sees, under a chosen block distribution.
  std::optional<storage::Partition> parts;
  /// What each device writes instead, under a chosen copy distribution; null for the first.
  std::vector<Value*> copies;
  /// The container's own contents, if the ranks write a copy that is spread differently.
  std::shared_ptr<Value> origin;

  Range seen_by(const runtime::Device& device) const {
    return parts ? range_of(*parts, device) : Range{0, shape.size()};
  }
};

/// A value of a parameter's own type as an extra argument.
Extra constant(const Parameter& parameter, const Type& type, const void* bytes);

/// A call as a value: everything that is needed to run it, now or later.
struct Call {
  std::shared_ptr<const Function> function;
  /// A further function, if any. Its extras come first.
  std::shared_ptr<const Function> second;
  std::shared_ptr<runtime::DeviceSet> devices;
  /// The first input's, which the partition splits.
  Shape shape;
  Shape result_shape;
  Distribution distribution;
  /// This rank's parts. On a cluster there may be none, even if there are elements.
  storage::Partition partition;
  /// Null for one process.
  runtime::Ranks* ranks = nullptr;
  /// It writes a container whole, so one device of the first rank does all the work.
  bool on_first_rank = false;
  SmallVector<Operand, 2> inputs;
  SmallVector<Extra, 1> extras;
  /// Fixed by the user, or 0.
  std::size_t work_group_size = 0;
  /// The size of its one input is not known yet. Shape and parts are those of the call that finds
  /// it, which bound it.
  bool is_unsized = false;

  /// Whether the user has a say in the work-items, so that no other call can share the kernel.
  bool runs_item_by_item() const {
    return function->common().effects.work_items || work_group_size != 0;
  }
  bool is_pure() const { return function->is_pure() && (!second || second->is_pure()); }
  /// How a result of this shape is spread, if it is.
  std::optional<Share> share_of(const Shape& result) const {
    return ranks != nullptr ? std::optional(Share::of(*ranks, result, on_first_rank))
                            : std::nullopt;
  }
  /// For the steps that one device does alone.
  runtime::Device& first_device() const {
    return partition.empty() ? (*devices)[0] : *partition[0].device;
  }
};

/// Whether each of these devices has the same code for the call, and sees the same extras.
bool is_alike_on(const Call& call, const storage::Partition& parts);

/// Calls `visit` for each input and extra that has contents.
template <class Visit>
void for_each_value(const Call& call, const Visit& visit) {
  for (const Operand& input : call.inputs) {
    if (input.value) visit(*input.value);
  }
  for (const Extra& extra : call.extras) {
    if (extra.value) visit(*extra.value);
  }
}

}  // namespace ossicle::graph

#pragma once

#include <ossicle/detail/argument.hpp>

#include "graph/function.hpp"
#include "graph/value.hpp"
#include "storage/partition.hpp"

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
  /// Set for `out(...)`, with which a call is never deferred.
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

/// How a call differs from an elementwise one.
struct Form {
  /// That of each result, if not the inputs'.
  std::optional<Shape> result_shape = std::nullopt;
  /// The results' shapes are only known at `Execution::set_result`.
  bool late_results = false;
  /// Inputs may differ in shape, and the skeleton has checked them.
  bool any_shapes = false;
  /// The caller's arguments before the extras that `bind` does not get, such as a start value.
  std::size_t unlisted = 0;
  std::shared_ptr<const Function> second = nullptr;
  /// Every rank needs all of the inputs from this one on.
  std::size_t first_whole_input = SIZE_MAX;
};

/// Checks the arguments of a call with `input_count` inputs, and chooses where it runs. Throws
/// ArgumentError or DeviceError, and changes no container. On a cluster, it fetches what this rank
/// lacks of them, so it belongs inside `together`.
Call bind(const std::shared_ptr<const Function>& function, Arguments outputs, Arguments arguments,
          std::size_t input_count, std::size_t work_group_size, const Form& form = {});

/// Throws ArgumentError if a leading `out(...)` cannot take a result of this shape.
void check_resizable(const Call& call, const Argument& output, const Shape& shape);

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

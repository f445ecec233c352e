#pragma once

#include <initializer_list>
#include <list>

#include "ir/call.hpp"

// Maps and Reduces that the library writes itself, for operations that are made of other calls.
// They are deferred and fused like a user's. All of it needs the Lock.
namespace ossicle::skeletons {

using detail::Array;
using graph::Argument;
using graph::Arguments;

/// The unsigned integer type of this size.
const Type& unsigned_of(std::size_t bytes);

/// The smallest of 4 or 8 bytes, or of any size with `tiny`, that holds this number.
const Type& unsigned_for(std::size_t largest, bool tiny = false);

/// A type called `Element`, which stands in for any of one size and alignment.
struct StandIn {
  /// With `wide`, it is moved in the largest words that divide its size, so it must lie in a
  /// device's own memory.
  static const StandIn& of(const Type& type, bool wide = false);

  Type type;
  std::string declaration;
};

/// Parses each text once. The types must last for good.
const std::shared_ptr<const graph::Function>& own_function(const char* operation,
                                                           const std::string& text,
                                                           const detail::Signature& signature,
                                                           bool checked = false);

/// Calls any function as a Map or a Zip.
void apply(const std::shared_ptr<const graph::Function>& function, Arguments outputs,
           Arguments arguments);

/// Applies a function whose indices cannot be wrong. Its extras follow the inputs.
Array own_map(const char* operation, const Type& result, const std::string& text,
              std::initializer_list<Argument> inputs, std::initializer_list<Argument> extras = {});

/// Folds an input that is not empty, and waits for the total.
void own_total(const char* text, const Argument& input, void* total);

/// `Sort::by_key` for keys that are integers.
void sort_pairs(Arguments outputs, const Argument& keys, const Argument& values);

/// The same for keys of 4 bytes that are not negative, by their bits from `shift` on. It takes one
/// pass if those fit a byte.
void sort_pairs_by_top(Arguments outputs, const Argument& keys, const Argument& values,
                       std::size_t shift);

/// Gives an output the elements of an input.
void copy_into(const char* operation, const Argument& output, const Argument& input);

/// Gives the results of inner calls the distribution of the caller's.
void inherit(Arguments outputs, const Distribution& distribution);

/// Keeps what the arguments of inner calls refer to.
class Intermediates {
 public:
  Array& keep(Array array) { return arrays_.emplace_back(std::move(array)); }
  /// For an input that is used once.
  Argument last_use(Array array) { return detail::reading(keep(std::move(array)), true); }
  /// A new container for a result.
  Argument result(const Type& type, int rank = 1) {
    return detail::writing(keep(Array(type, graph::Shape::empty(rank))), true);
  }

  Argument indices(const graph::Shape& shape);
  /// Each element's place in storage order.
  Argument positions(const graph::Shape& shape, const Type& type);
  /// The input itself, unless it is `indices(...)`.
  Argument container(const Argument& input);
  /// The same as a Vector.
  Argument flat(const Argument& input);
  /// The same as `container`, but it keeps its contents while inner calls write these extras.
  Argument unchanging(const Argument& input, Arguments extras);
  /// The extras with a copy in place of each `out`, for a call whose writes must not show.
  SmallVector<Argument, 8> rehearsed(Arguments extras);

 private:
  Array& copy_of(const Argument& container);

  std::list<Array> arrays_;
  std::list<graph::Shape> shapes_;
};

/// Inputs, and then the extras of a caller.
SmallVector<Argument, 8> followed_by(std::initializer_list<Argument> inputs, Arguments extras);

inline Arguments all_of(const SmallVector<Argument, 8>& list) { return {list.data(), list.size()}; }

}  // namespace ossicle::skeletons

#pragma once

#include "ir/call.hpp"
#include "ranks/routes.hpp"

// The steps in which a skeleton's parts learn about each other. A call's partition has only this
// rank's parts, and may be empty; every rank still takes every step. Between the devices of one
// process, Storage moves what a launch lacks, so there most of these do nothing.
namespace ossicle::graph {

/// Copies what is requested into `to`, from whichever device or rank has it.
void fetch(runtime::Ranks* ranks, Value* to, std::span<const Request> requests,
           const Holding& from);

/// A new value of `size` elements that has those in `wanted`.
std::shared_ptr<Value> fetched(runtime::Ranks* ranks, const Type& type, std::size_t size,
                               Range wanted, const Holding& from);

/// Makes a result of a value of which each rank has written the range `written`.
std::shared_ptr<Value> deal_out(const Call& call, std::shared_ptr<Value> value, const Type& type,
                                const Shape& shape, Range written);

/// The numbers of all ranks, in their order, and the place of this rank's among them.
struct Numbers {
  std::vector<std::uint64_t> all;
  std::size_t own;
};
Numbers numbers_from_each(const Call& call, std::span<const std::uint64_t> own);

/// Lays all ranks' counts end to end. Returns the place of this rank's, and the total.
std::pair<Range, std::size_t> place_among_all(const Call& call, std::size_t count);

/// One entry from each rank that has a part.
struct Entries {
  std::shared_ptr<Value> value;
  std::size_t count;
  /// Those from the ranks before this one.
  std::size_t earlier;

  /// The earlier entries and then `own`, in a new value on `device` with room for `spare` more.
  std::shared_ptr<Value> before(runtime::Device& device, Value& own, Range range,
                                std::size_t spare = 0) const;
};

/// Each entry is one element. `from` is null on a rank without a part. Needs ranks.
Entries element_from_each(const Call& call, Value* from, std::size_t index, std::size_t size);

/// Each rank has a row of `length` elements, and each entry is the range `wanted` of one. Needs
/// ranks.
Entries range_from_each(const Call& call, Value* row, const Type& type, std::size_t length,
                        Range wanted);

/// Gives every rank the first one's bits of a single element that each has computed, if they could
/// differ. Ranks that saw different values would take different ways through the program.
void make_unanimous(const Call& call, Value& element);

}  // namespace ossicle::graph

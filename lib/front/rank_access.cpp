#include <ossicle/detail/rank_access.hpp>

#include <ossicle/error.hpp>

#include "ranks/exchange.hpp"
#include "ranks/together.hpp"
#include "schedule/compute.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;

/// Stored, and null if there are no elements.
Value* contents_of(const Array& array, bool writing) {
  if (array.is_slice()) graph::attach(array, 1, writing);
  if (array.shape().size() == 0) return nullptr;
  Value* value = ArrayAccess::value(array);
  graph::compute(*value);
  if (value->loan) value->take_loan();
  return value;
}

bool is_spread(const char* operation, const Value* value, const runtime::Ranks* ranks) {
  if (value == nullptr || !value->is_spread()) return false;
  if (ranks != nullptr && value->whole().share->ranks == ranks->id()) return true;
  throw ArgumentError(
      text(operation, ": the container is spread over the ranks of another context"));
}

void check_root(const char* operation, runtime::Ranks* ranks, std::size_t root) {
  const std::size_t size = ranks != nullptr ? ranks->size() : 1;
  if (root >= size) {
    throw ArgumentError(text(operation, ": the root is ", static_cast<int>(root),
                             ", but the context has ", count_of(size, "rank")));
  }
  if (ranks != nullptr) ranks->note(root);
}

void note(runtime::Ranks* ranks, const char* operation, const Type& type, const Shape& shape) {
  if (ranks != nullptr) ranks->note(text(operation, type.size, ' ', to_string(shape)));
}

}  // namespace

const Transport* current_transport() { return devices_of(Context::current())->transport(); }

Held held_elements(const Array& array, bool writing) {
  const runtime::Lock lock;
  const std::size_t size = array.shape().size();
  Value* value = contents_of(array, writing);
  if (value == nullptr || !value->is_spread()) {
    return {writing ? const_cast<Array&>(array).write() : const_cast<std::byte*>(array.read()), 0,
            size};
  }
  if (writing) graph::compute_readers(*value);
  const Range own = value->held(size);
  return {value->on_host(own, writing ? graph::Access::update : graph::Access::read), own.begin,
          own.size()};
}

Held own_elements(const Array& array) {
  const runtime::Lock lock;
  const Held held = held_elements(array, false);
  const runtime::Ranks* ranks = graph::current_ranks();
  if (is_spread("mpi", contents_of(array, false), ranks) || ranks == nullptr) return held;
  const Range own = ranks->block(held.count);
  return {held.elements + own.begin * array.type().size, own.begin, own.size()};
}

std::optional<Array> replacement_if_lost(const Array& array) {
  const runtime::Lock lock;
  const Value* value = array.is_slice() ? nullptr : ArrayAccess::value(array);
  if (value == nullptr || !value->failure || value->is_fixed()) return std::nullopt;
  Array fresh(array.type(), Shape::empty(array.shape().rank));
  ArrayAccess::replace(fresh, Value::make(array.type(), array.shape().size(), value->share),
                       array.shape());
  if (array.placement().chosen) fresh.distribute(array.placement().distribution);
  return fresh;
}

Array gather_array(const Array& array, std::optional<std::size_t> root) {
  Array whole(array.type(), Shape::empty(array.shape().rank));
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    runtime::Ranks* ranks = graph::current_ranks();
    note(ranks, root ? "gather" : "all_gather", array.type(), array.shape());
    check_root("mpi::gather", ranks, root.value_or(0));
    const bool receives = !root || ranks == nullptr || ranks->rank() == *root;
    const std::size_t size = array.shape().size();
    Value* value = contents_of(array, false);
    const bool spread = is_spread("mpi::gather", value, ranks);
    std::shared_ptr<Value> copy =
        graph::fetched(spread ? ranks : nullptr, array.type(), size, {0, receives ? size : 0},
                       {value, value != nullptr ? value->held(size) : Range()});
    if (receives) ArrayAccess::replace(whole, std::move(copy), array.shape());
  });
  return whole;
}

Array scatter_array(const Array& array, std::size_t root) {
  Array spread(array.type(), Shape::empty(array.shape().rank));
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    runtime::Ranks* ranks = graph::current_ranks();
    note(ranks, "scatter", array.type(), spread.shape());
    check_root("mpi::scatter", ranks, root);
    const bool gives = ranks == nullptr || ranks->rank() == root;
    Value* value = gives ? contents_of(array, false) : nullptr;
    if (value != nullptr && value->is_spread()) {
      throw ArgumentError("mpi::scatter: the container is spread already");
    }
    Shape shape = array.shape();
    std::optional<graph::Share> share;
    if (ranks != nullptr) {
      ranks->agree();
      const std::vector<std::uint64_t> all =
          ranks->all_numbers(std::array<std::uint64_t, 3>{shape.planes, shape.rows, shape.columns});
      shape = {shape.rank, all[3 * root], all[3 * root + 1], all[3 * root + 2]};
      share = graph::Share::of(*ranks, shape);
    }
    const Range all{0, shape.size()};
    std::shared_ptr<Value> copy = graph::fetched(
        ranks, array.type(), all.end, share ? share->own : all, {value, gives ? all : Range()});
    if (copy) copy->share = share;
    ArrayAccess::replace(spread, std::move(copy), shape);
  });
  return spread;
}

void run_in_step(const char* operation, const Array& array,
                 std::initializer_list<std::function<void()>> steps) {
  graph::together(graph::Talks::always, [&] {
    runtime::Ranks* ranks = graph::current_ranks();
    note(ranks, operation, array.type(), array.shape());
    for (const std::function<void()>& step : steps) {
      if (ranks != nullptr) ranks->agree();
      step();
    }
  });
}

}  // namespace ossicle::detail

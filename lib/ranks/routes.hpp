#pragma once

#include "runtime/ranks.hpp"
#include "value/value.hpp"

namespace ossicle::graph {

/// Elements that a rank wants, and the place in its target where they begin.
struct Request {
  Range range;
  std::size_t place;
  /// If set, what this rank has itself goes straight into the device's buffer for `extent`.
  runtime::Device* device = nullptr;
  Range extent = {};
};

/// The elements that a rank provides. No two ranks' ranges overlap.
struct Holding {
  /// May be null for none.
  Value* value;
  Range range;
  /// The number by which the value's first element is requested.
  std::size_t origin = 0;
};

/// The messages that meet all ranks' requests. They can be sent any number of times.
class Routes {
 public:
  /// Collective. What this rank holds itself is left out.
  Routes(runtime::Ranks& ranks, Range held, std::span<const Request> requests);

  /// The elements that `load` and `load_nothing` move.
  std::size_t element_count() const;

  /// Brings what the others want to the host, and makes room for what they send.
  void load(const Holding& from, Value* to);
  /// For a rank that has failed: lets `scratch` stand in. Returns the rest of it.
  std::span<std::byte> load_nothing(std::size_t element_size, std::span<std::byte> scratch);
  void unload();

  /// Collective, among neighbours only. Every rank must have loaded as often.
  void deliver();

 private:
  struct Route {
    std::size_t rank;
    Range range;
  };

  runtime::Ranks& ranks_;
  std::vector<Route> outgoing_;
  /// With their places in the target.
  std::vector<Route> incoming_;
  std::vector<detail::Transport::Message> sends_;
  std::vector<detail::Transport::Message> receives_;
};

}  // namespace ossicle::graph

#include "ranks/routes.hpp"

#include "runtime/trace.hpp"

namespace ossicle::graph {

Routes::Routes(runtime::Ranks& ranks, Range held, std::span<const Request> requests)
    : ranks_(ranks) {
  ranks.agree();
  const std::vector<std::uint64_t> bounds =
      ranks.all_numbers(std::array<std::uint64_t, 2>{held.begin, held.end});
  std::vector<std::vector<Range>> asked(ranks.size());
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    if (r == ranks.rank()) continue;
    for (const Request& request : requests) {
      const Range piece = intersection(request.range, {bounds[2 * r], bounds[2 * r + 1]});
      if (piece.empty()) continue;
      asked[r].push_back(piece);
      incoming_.push_back({r, piece.moved(request.range.begin, request.place)});
    }
  }
  asked = ranks.all_to_all(std::move(asked));
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    for (const Range& range : asked[r]) outgoing_.push_back({r, range});
  }
}

std::size_t Routes::element_count() const {
  std::size_t count = 0;
  for (const auto* routes : {&outgoing_, &incoming_}) {
    for (const Route& route : *routes) count += route.range.size();
  }
  return count;
}

void Routes::load(const Holding& from, Value* to) {
  const auto message = [](std::size_t rank, Value& value, Range range, Access access) {
    return detail::Transport::Message{
        rank, {value.on_host(range, access), range.size() * value.storage.element_size()}};
  };
  const runtime::trace::Cause cause("other rank");
  for (const auto& [rank, range] : outgoing_) {
    from.value->check();
    sends_.push_back(message(rank, *from.value, range.moved(from.origin, 0), Access::read));
  }
  for (const auto& [rank, place] : incoming_) {
    receives_.push_back(message(rank, *to, place, Access::overwrite));
  }
}

std::span<std::byte> Routes::load_nothing(std::size_t element_size, std::span<std::byte> scratch) {
  for (const auto& [routes, messages] :
       {std::tie(outgoing_, sends_), std::tie(incoming_, receives_)}) {
    for (const auto& [rank, range] : routes) {
      messages.push_back({rank, scratch.first(range.size() * element_size)});
      scratch = scratch.subspan(range.size() * element_size);
    }
  }
  return scratch;
}

void Routes::unload() {
  sends_.clear();
  receives_.clear();
}

void Routes::deliver() {
  ranks_.exchange(sends_, receives_);
  unload();
}

}  // namespace ossicle::graph

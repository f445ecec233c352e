#include "ranks/exchange.hpp"

#include <numeric>

namespace ossicle::graph {
namespace {

/// They are the first ones.
std::size_t ranks_with_parts(const Call& call) {
  if (call.shape.size() == 0) return 0;
  return call.on_first_rank ? 1 : std::min(call.shape.slabs(), call.ranks->size());
}

/// The first `count` ranks each provide one element of `all`.
void gather_elements(runtime::Ranks& ranks, Value& all, std::size_t count) {
  std::vector<std::size_t> bounds(ranks.size() + 1);
  for (std::size_t r = 0; r < bounds.size(); ++r) {
    bounds[r] = std::min(r, count) * all.storage.element_size();
  }
  std::byte* elements = all.on_host({0, count}, Access::update);
  ranks.agree();
  ranks.all_gather(elements, bounds);
}

}  // namespace

void fetch(runtime::Ranks* ranks, Value* to, std::span<const Request> requests,
           const Holding& from) {
  for (const Request& request : requests) {
    const Range piece = intersection(request.range, from.range);
    if (piece.empty() || to == from.value) continue;
    const Range place = piece.moved(request.range.begin, request.place);
    const Range source = piece.moved(from.origin, 0);
    from.value->check();
    if (request.device == nullptr) {
      to->storage.copy(from.value->storage, source, place.begin);
    } else {
      to->storage.receive(*request.device, request.extent, place.begin, from.value->storage,
                          source);
    }
  }
  if (ranks == nullptr) return;
  Routes routes(*ranks, from.range, requests);
  routes.load(from, to);
  ranks->agree();
  routes.deliver();
}

std::shared_ptr<Value> fetched(runtime::Ranks* ranks, const Type& type, std::size_t size,
                               Range wanted, const Holding& from) {
  std::shared_ptr<Value> value = Value::make(type, size, wanted);
  fetch(ranks, value.get(), std::array{Request{wanted, wanted.begin}}, from);
  return value;
}

std::shared_ptr<Value> deal_out(const Call& call, std::shared_ptr<Value> value, const Type& type,
                                const Shape& shape, Range written) {
  if (call.ranks == nullptr || !value) return value;
  const Share share = *call.share_of(shape);
  value = fetched(call.ranks, type, shape.size(), share.own, {value.get(), written});
  value->share = share;
  return value;
}

Numbers numbers_from_each(const Call& call, std::span<const std::uint64_t> own) {
  if (call.ranks == nullptr) return {{own.begin(), own.end()}, 0};
  runtime::Ranks& ranks = *call.ranks;
  ranks.agree();
  const std::vector<std::uint64_t> counts =
      ranks.all_numbers(std::array{std::uint64_t{own.size()}});
  std::vector<std::uint64_t> padded(own.begin(), own.end());
  padded.resize(std::ranges::max(counts));
  const std::vector<std::uint64_t> rows = ranks.all_numbers(padded);
  Numbers numbers{{}, 0};
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    if (r == ranks.rank()) numbers.own = numbers.all.size();
    std::copy_n(rows.data() + r * padded.size(), counts[r], std::back_inserter(numbers.all));
  }
  return numbers;
}

std::pair<Range, std::size_t> place_among_all(const Call& call, std::size_t count) {
  const auto [all, own] = numbers_from_each(call, std::array{std::uint64_t{count}});
  const std::size_t before = std::reduce(all.data(), all.data() + own);
  return {{before, before + count}, std::reduce(all.begin(), all.end())};
}

std::shared_ptr<Value> Entries::before(runtime::Device& device, Value& own, Range range,
                                       std::size_t spare) const {
  const Range all{0, earlier + range.size() + spare};
  auto joined = std::make_shared<Value>(storage::Storage(own.storage.element_size(), all.end));
  joined->storage.receive(device, all, 0, value->storage, {0, earlier});
  joined->storage.receive(device, all, earlier, own.storage, range);
  return joined;
}

Entries element_from_each(const Call& call, Value* from, std::size_t index, std::size_t size) {
  const std::size_t count = ranks_with_parts(call);
  const Entries entries{std::make_shared<Value>(storage::Storage(size, count)), count,
                        std::min(call.ranks->rank(), count)};
  if (from != nullptr) {
    const Range own{entries.earlier, entries.earlier + 1};
    from->get(index, entries.value->on_host(own, Access::overwrite));
  }
  gather_elements(*call.ranks, *entries.value, count);
  return entries;
}

Entries range_from_each(const Call& call, Value* row, const Type& type, std::size_t length,
                        Range wanted) {
  const std::size_t count = ranks_with_parts(call);
  const std::size_t rank = call.ranks->rank();
  const Entries entries{Value::make(type, count * wanted.size()), count, std::min(rank, count)};
  std::vector<Request> requests(count);
  for (std::size_t r = 0; r < count; ++r) {
    requests[r] = {wanted.moved(0, r * length), r * wanted.size()};
  }
  const Range own = Range{0, rank < count ? length : 0}.moved(0, rank * length);
  fetch(call.ranks, entries.value.get(), requests, {row, own, own.begin});
  return entries;
}

void make_unanimous(const Call& call, Value& element) {
  const auto differs = [](const Extra& extra) { return extra.parts || extra.target != nullptr; };
  if (call.ranks != nullptr &&
      (!call.ranks->alike() || std::ranges::any_of(call.extras, differs))) {
    gather_elements(*call.ranks, element, 1);
  }
}

}  // namespace ossicle::graph

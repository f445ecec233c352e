#include "common/carry.hpp"

#include "ranks/exchange.hpp"

namespace ossicle::skeletons {

std::shared_ptr<graph::Value> carry(const graph::Call& call, Shares& shares,
                                    std::size_t entry_bytes, const Join& join) {
  const std::size_t count = shares.count();
  std::shared_ptr<graph::Value> joined = count > 0 ? join(shares) : nullptr;
  if (call.ranks == nullptr) return joined;
  const graph::Entries ranks = graph::element_from_each(
      call, joined.get(), joined ? joined->storage.capacity() - 1 : 0, entry_bytes);
  if (ranks.earlier == 0 || count == 0) return joined;
  shares.entries = ranks.before(call.first_device(), *shares.entries, {0, count},
                                shares.entries->storage.capacity() - count);
  for (storage::Part& part : shares.parts) part.range = part.range.moved(0, ranks.earlier);
  return join(shares);
}

}  // namespace ossicle::skeletons

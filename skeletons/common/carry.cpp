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

std::shared_ptr<graph::Value> Carry::next(Shares& shares) {
  if (joined_) {
    storage::Storage& earlier = joined_->storage;
    const Range all{0, shares.count() + 1};
    auto entries =
        std::make_shared<graph::Value>(storage::Storage(earlier.element_size(), all.end));
    auto& [device, own] = shares.parts[0];
    entries->storage.receive(*device, all, 0, earlier,
                             {earlier.capacity() - 1, earlier.capacity()});
    entries->storage.receive(*device, all, 1, shares.entries->storage, own);
    shares.entries = std::move(entries);
    own = own.moved(0, 1);
  }
  return joined_ = join_(shares);
}

}  // namespace ossicle::skeletons

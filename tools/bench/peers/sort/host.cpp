#include <algorithm>
#include <vector>

#include "peers/sort/peers.hpp"

namespace bench::sorting {
namespace {

/// These sort in place. Restoring the input is not timed.
template <class Sort>
Trial keys_trial(const Shared& records, const Sort& sort) {
  const auto keys = std::make_shared<std::vector<std::uint32_t>>(records->size);
  return {.run = [=] { sort(*keys); },
          .result = [=] { return std::as_bytes(std::span(*keys)); },
          .prepare = [=] { std::ranges::copy(records->keys.host(), keys->begin()); }};
}

/// With the key above its position in one number, the quicker `std::sort` is stable too.
Trial pairs_trial(const Shared& records) {
  const std::size_t size = records->size;
  const auto pairs = std::make_shared<std::vector<std::uint64_t>>(size);
  return {.run = [=] { std::sort(pairs->begin(), pairs->end()); },
          .result =
              [=] {
                std::uint32_t* result = records->result.get();
                for (std::size_t i = 0; i < size; ++i) {
                  result[i] = (*pairs)[i] >> 32;
                  result[size + i] = static_cast<std::uint32_t>((*pairs)[i]);
                }
                return records->result_bytes(2);
              },
          .prepare =
              [=] {
                const std::uint32_t* keys = records->keys.data();
                for (std::size_t i = 0; i < size; ++i)
                  (*pairs)[i] = std::uint64_t{keys[i]} << 32 | i;
              }};
}

}  // namespace

Trial standard_sort(const Shared& records, bool pairs) {
  if (pairs) return pairs_trial(records);
  return keys_trial(records, [](auto& keys) { std::sort(keys.begin(), keys.end()); });
}

Trial standard_stable_sort(const Shared& records) {
  return keys_trial(records, [](auto& keys) { std::stable_sort(keys.begin(), keys.end()); });
}

}  // namespace bench::sorting

#include <stdexcept>

#include "peers/opencl.hpp"
#include "peers/sort/peers.hpp"
#include "reference.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using Number = std::uint32_t;
using Numbers = ossicle::Vector<Number>;
using sorting::Shared;

// The standard library takes more than a second for this many.
constexpr std::size_t most_on_a_cpu = std::size_t{1} << 24;

Shared random_records(Data& data, const Peers& peers) {
  std::size_t size = data.size();
  while (peers.host && size > most_on_a_cpu) size /= 2;
  const Shared records = std::make_shared<sorting::Records>(size);
  Number* keys = records->keys.data();
  Number* positions = records->positions.data();
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) {
    keys[i] = scrambled(i) >> 32;
    positions[i] = i;
  }
  return records;
}

/// Keys must rise, and give the input's sum of hashes. Pairs are checked exactly: each is one of
/// the input's, and they rise strictly by key and then by position.
Check is_sorted(const Shared& records, bool pairs) {
  return [=](Bytes result) {
    const std::size_t size = records->size;
    require_size(result, (pairs ? 2 : 1) * size * sizeof(Number));
    const Number* input = records->keys.data();
    const auto* keys = reinterpret_cast<const Number*>(result.data());
    const Number* positions = keys + size;
    std::size_t wrong = 0;
    std::uint64_t hashes = 0;
#pragma omp parallel for reduction(+ : wrong, hashes)
    for (std::size_t i = 0; i < size; ++i) {
      hashes += scrambled(keys[i]) - scrambled(input[i]);
      if (i > 0 && keys[i - 1] > keys[i]) ++wrong;
      if (!pairs) continue;
      if (positions[i] >= size || input[positions[i]] != keys[i]) ++wrong;
      if (i > 0 && keys[i - 1] == keys[i] && positions[i - 1] >= positions[i]) ++wrong;
    }
    if (wrong > 0 || hashes != 0) throw std::runtime_error("wrong result: not the sorted input");
  };
}

Trial sort_keys(const Shared& records, const ossicle::Sort<Number>& sort) {
  const auto result = std::make_shared<Numbers>();
  return {[=] {
            sort(ossicle::out(*result), vector_of<Number>(records->keys));
            finish();
          },
          [=] { return std::as_bytes(result->read()); }};
}

Trial sort_pairs(const Shared& records, const ossicle::Sort<Number>& sort) {
  const auto keys = std::make_shared<Numbers>();
  const auto values = std::make_shared<Numbers>();
  return {[=] {
            sort.by_key(ossicle::out(*keys), ossicle::out(*values),
                        vector_of<Number>(records->keys), vector_of<Number>(records->positions));
            finish();
          },
          [=] {
            parallel_copy(std::as_bytes(keys->read()), records->result.get());
            parallel_copy(std::as_bytes(values->read()), records->result.get() + records->size);
            return records->result_bytes(2);
          }};
}

template <bool Pairs>
Contest radix(Data& data, const Peers& peers) {
  const Shared records = random_records(data, peers);
  const ossicle::Sort<Number> ascending;
  Contest contest{.elements = records->size,
                  .check = is_sorted(records, Pairs),
                  .ours = (Pairs ? sort_pairs : sort_keys)(records, ascending)};
  if (peers.host) {
    return contest.against("std::sort", [=] { return sorting::standard_sort(records, Pairs); });
  }
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [=] { return sorting::cub_radix_sort(records, Pairs); });
  }
  return contest.against("Boost.Compute", [=, device = peers.opencl] {
    return sorting::boost_compute_sort(records, device, Pairs);
  });
}

Contest comparator(Data& data, const Peers& peers) {
  const Shared records = random_records(data, peers);
  const ossicle::Sort<Number> less{"bool func(uint a, uint b) { return a < b; }"};
  Contest contest{.elements = records->size,
                  .check = is_sorted(records, false),
                  .ours = sort_keys(records, less)};
  if (peers.host) {
    contest.against("std::stable_sort", [=] { return sorting::standard_stable_sort(records); });
  }
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [=] { return sorting::cub_merge_sort(records); });
  }
  return contest;
}

const Family family{80,
                    {
                        {"sort/keys", Row::throughput,
                         "Radix sort of random 32-bit keys (a CPU: up to 2^24)", radix<false>},
                        {"sort/pairs", Row::throughput, "The same with 32-bit values", radix<true>},
                        {"sort/comparator", Row::throughput,
                         "Merge sort of the same keys by a function", comparator},
                    }};

}  // namespace
}  // namespace bench

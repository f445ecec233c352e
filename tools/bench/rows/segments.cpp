// Work on segments and groups. Segments are made once, before the timing.

#include "peers/segments/segments.hpp"

#include <ossicle/rearrange.hpp>
#include <ossicle/segments.hpp>

#include "reference.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"
#include "uniform.hpp"

namespace bench {
namespace ragged {
OSSICLE_STRUCT(Sums, of)
}

namespace {

using ossicle::Segments;
using ossicle::Vector;
using ragged::Integers;
using ragged::Offsets;
using ragged::Sums;

constexpr std::size_t power_law = 0;
// The standard library takes more than a second to sort this many.
constexpr std::size_t most_sorted_on_a_cpu = std::size_t{1} << 24;

/// Segment k has `length(k)` elements, until there are `count` segments or `size` elements.
template <class Length>
Offsets offsets_of(std::size_t count, std::size_t size, const Length& length) {
  std::vector<int> all{0};
  for (std::size_t end = 0; all.size() <= count && end < size;) {
    end = std::min(end + length(all.size() - 1), size);
    all.push_back(static_cast<int>(end));
  }
  return {tabulated<int>(all.size(), [&](std::size_t k) { return all[k]; })};
}

/// Under the power law, the first segment has a sixteenth of the elements, and most have a few.
Offsets covering(std::size_t size, std::size_t length) {
  if (length == power_law)
    return offsets_of(size, size, [=](std::size_t k) { return 1 + size / 16 / (k + 1); });
  return {tabulated<int>((size + length - 1) / length + 1,
                         [=](std::size_t k) { return std::min(k * length, size); })};
}

Segments segments_of(const Offsets& offsets) {
  return Segments(new_vector<int>(offsets.list->host()));
}

template <std::size_t Length>
Contest sums(Data& data, const Peers& peers) {
  const Offsets offsets = covering(data.size(), Length);
  Contest contest{
      .elements = data.size(),
      .bytes = (data.size() + offsets.count()) * sizeof(float),
      .check = same_as(ragged::host_sums(data, offsets)),
      .ours = container_trial([&x = vector_of(data.x()), segments = segments_of(offsets)] {
        return skeletons().sum.segments(x, segments);
      })};
  if (peers.host)
    contest.against("OpenMP", [=, &data] { return ragged::host_sums(data, offsets); });
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("CUB", [=, &data] { return ragged::cub_sums(data, offsets); });
    if (peers.cuda)
      contest.against("CUB by key", [=, &data] { return ragged::cub_sums_by_key(data, offsets); });
  }
  return contest;
}

template <std::size_t Length>
Contest scan(Data& data, const Peers& peers) {
  const Offsets offsets = covering(data.size(), Length);
  const ossicle::Scan<float(float)> running{skeletons().sum.source()};
  Contest contest{
      .elements = data.size(),
      .bytes = 2 * data.size() * sizeof(float),
      .check = same_as(ragged::host_scan(data, offsets)),
      .ours = container_trial([=, &x = vector_of(data.x()), segments = segments_of(offsets)] {
        return running.inclusive_segments(x, segments);
      })};
  if (peers.host)
    contest.against("OpenMP", [=, &data] { return ragged::host_scan(data, offsets); });
  if constexpr (built_with_cuda) {
    if (peers.cuda)
      contest.against("CUB by key", [=, &data] { return ragged::cub_scan_by_key(data, offsets); });
  }
  return contest;
}

template <std::size_t Length, bool AsRows = false>
Contest sort(Data& data, const Peers& peers) {
  std::size_t size = peers.host ? std::min(data.size(), most_sorted_on_a_cpu) : data.size();
  const std::size_t length = std::min(Length, size);
  if constexpr (AsRows) size -= size % length;
  const Offsets offsets = covering(size, length);
  Input<float>& keys = uniform(data);
  const auto x = std::make_shared<Vector<float>>(new_vector<float>(keys.host().first(size)));
  const ossicle::Sort<float> ascending;
  Contest contest{.elements = size, .check = same_as(ragged::host_sort(keys, offsets))};
  if constexpr (AsRows) {
    const auto m = std::make_shared<ossicle::Matrix<float>>(size / length, length, std::move(*x));
    contest.ours = container_trial([=] { return ascending.rows(*m); });
  } else {
    contest.ours = container_trial(
        [=, segments = segments_of(offsets)] { return ascending.segments(*x, segments); });
  }
  if (peers.host)
    contest.against("OpenMP, std::sort", [=, &keys] { return ragged::host_sort(keys, offsets); });
  if constexpr (built_with_cuda) {
    if (peers.cuda)
      contest.against("CUB", [=, &data, &keys] { return ragged::cub_sort(data, keys, offsets); });
  }
  return contest;
}

template <bool Banded>
Contest sparse_product(Data& data, const Peers& peers) {
  constexpr std::size_t band = 27;
  const std::size_t count = std::max<std::size_t>(data.size() / 64, 1);
  const Offsets rows = offsets_of(
      count, data.size(), [=](std::size_t r) { return Banded ? band : 9 + count / 4 / (r + 1); });
  const Integers columns = tabulated<int>(rows.elements(), [=](std::size_t i) {
    return (Banded ? i / band + i % band : scrambled(i)) % count;
  });
  const auto operands = std::make_shared<std::array<Vector<float>, 2>>(
      std::array{new_vector<float>(data.x().host().first(rows.elements())),
                 new_vector<float>(data.y().host().first(count))});
  Contest contest{.elements = rows.elements(),
                  .check = same_as(ragged::host_product(data, rows, columns)),
                  .ours = container_trial([=, segments = segments_of(rows)] {
                    const auto& [entries, x] = *operands;
                    return skeletons().sum.segments(
                        skeletons().mul(entries, ossicle::gather(x, vector_of<int>(*columns))),
                        segments);
                  })};
  if (peers.host)
    contest.against("OpenMP", [=, &data] { return ragged::host_product(data, rows, columns); });
  if constexpr (built_with_cuda) {
    if (peers.cuda)
      contest.against("cuSPARSE",
                      [=, &data] { return ragged::cusparse_product(data, rows, columns); });
  }
  return contest;
}

template <std::size_t Count>
Contest groups(Data& data, const Peers& peers) {
  const std::size_t size = data.size() / 8, count = std::min(Count, size);
  const Integers bins =
      tabulated<int>(size, [=](std::size_t i) { return i < count ? i : scrambled(i) % count; });
  const auto values = std::make_shared<Vector<Sums>>(size, ossicle::unfilled);
  parallel_copy(std::as_bytes(data.x().host().first(8 * size)), values->data());
  const ossicle::Reduce<Sums(Sums)> add{R"(
    #define SUM(k) a.of[k] + b.of[k]
    Sums func(Sums a, Sums b) {
      return (Sums){{SUM(0), SUM(1), SUM(2), SUM(3), SUM(4), SUM(5), SUM(6), SUM(7)}};
    })",
                                        Sums{}};
  Contest contest{
      .elements = size,
      .bytes = size * (sizeof(int) + sizeof(Sums)),
      .check = same_as(ragged::host_groups(data, bins, count)),
      .ours = container_trial([=] { return add.by_index(vector_of<int>(*bins), *values, count); })};
  if (peers.host)
    contest.against("OpenMP", [=, &data] { return ragged::host_groups(data, bins, count); });
  if constexpr (built_with_cuda) {
    for (const bool moves : {true, false}) {
      if (!peers.cuda) break;
      contest.against(moves ? "CUB, sorting values" : "CUB, sorting positions",
                      [=, &data] { return ragged::cub_groups(data, bins, count, moves); });
    }
  }
  return contest;
}

const Family family{
    81,
    {
        {"segments/sum_1", Row::bandwidth, "The sum of each segment of 1 float", sums<1>},
        {"segments/sum_10", Row::bandwidth, "The same of 10", sums<10>},
        {"segments/sum_1000", Row::bandwidth, "The same of 1,000", sums<1000>},
        {"segments/sum_million", Row::bandwidth, "The same of 10^6", sums<1'000'000>},
        {"segments/sum_power", Row::bandwidth, "The same where segment k has 1 + size / 16k",
         sums<power_law>},
        {"segments/scan_1", Row::bandwidth, "The running sums in each segment of 1 float", scan<1>},
        {"segments/scan_10", Row::bandwidth, "The same of 10", scan<10>},
        {"segments/scan_1000", Row::bandwidth, "The same of 1,000", scan<1000>},
        {"segments/scan_million", Row::bandwidth, "The same of 10^6", scan<1'000'000>},
        {"segments/scan_power", Row::bandwidth, "The same under the power law", scan<power_law>},
        {"segments/sort_10", Row::throughput,
         "Sorting each segment of 10 floats (a CPU: up to 2^24 in all)", sort<10>},
        {"segments/sort_1000", Row::throughput, "The same of 1,000", sort<1000>},
        {"segments/sort_million", Row::throughput, "The same of 10^6", sort<1'000'000>},
        {"segments/sort_power", Row::throughput, "The same under the power law", sort<power_law>},
        {"sort/rows_100", Row::throughput, "Sorting each row of 100 floats", sort<100, true>},
        {"sort/rows_4096", Row::throughput, "The same of 4,096", sort<4096, true>},
        {"sparse/skewed", Row::throughput,
         "A product with n = size / 64 rows; row r has 9 + n / 4r entries", sparse_product<false>},
        {"sparse/banded", Row::throughput, "The same with a band of 27", sparse_product<true>},
        {"groups/6", Row::bandwidth, "by_index of size / 8 structs of 8 sums, in 6 bins",
         groups<6>},
        {"groups/1000", Row::bandwidth, "The same in 1,000", groups<1000>},
        {"groups/million", Row::bandwidth, "The same in 10^6", groups<1'000'000>},
    }};

}  // namespace
}  // namespace bench

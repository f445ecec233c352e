#include <omp.h>

#include "peers/segments/segments.hpp"
#include "reference.hpp"

namespace bench::ragged {
namespace {

/// Calls `work(k, begin, end)` for each segment. Threads take them in batches of about equal
/// elements.
template <class Work>
void for_each_segment(const Offsets& offsets, const Work& work) {
  constexpr std::size_t batch = 65536;
  const std::span<const int> list = offsets.list->host();
  const auto first_from = [&](std::size_t element) {
    return std::lower_bound(list.begin(), list.end() - 1, element,
                            [](std::size_t a, std::size_t b) { return a < b; }) -
           list.begin();
  };
#pragma omp parallel for schedule(dynamic)
  for (std::size_t element = 0; element <= offsets.elements(); element += batch) {
    const std::ptrdiff_t end = first_from(element + batch);
    for (std::ptrdiff_t k = first_from(element); k < end; ++k) work(k, list[k], list[k + 1]);
  }
}

template <class Term>
Trial sums_of(const Offsets& offsets, const Term& term) {
  return host_trial<float>(offsets.count(), [=](float* sums) {
    for_each_segment(offsets, [=](std::size_t k, int begin, int end) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int i = begin; i < end; ++i) sum += term(i);
      sums[k] = sum;
    });
    return offsets.count();
  });
}

void add(Sums& total, const float* values) {
  for (float& sum : total.of) sum += *values++;
}

}  // namespace

Trial host_sums(Data& data, const Offsets& offsets) {
  return sums_of(offsets, [x = data.x().data()](int i) { return x[i]; });
}

Trial host_product(Data& data, const Offsets& rows, const Integers& columns) {
  return sums_of(rows, [entries = data.x().data(), x = data.y().data(), at = columns->data(),
                        columns](int i) { return entries[i] * x[at[i]]; });
}

Trial host_scan(Data& data, const Offsets& offsets) {
  return host_trial<float>(offsets.elements(), [=, x = data.x().data()](float* sums) {
    for_each_segment(offsets, [=](std::size_t /*k*/, int begin, int end) {
      float sum = 0;
      for (int i = begin; i < end; ++i) sums[i] = sum += x[i];
    });
    return offsets.elements();
  });
}

Trial host_sort(Input<float>& keys, const Offsets& offsets) {
  return host_trial<float>(offsets.elements(), [=, x = keys.data()](float* sorted) {
    for_each_segment(offsets, [=](std::size_t /*k*/, int begin, int end) {
      std::sort(sorted + begin, std::copy(x + begin, x + end, sorted + begin));
    });
    return offsets.elements();
  });
}

Trial host_groups(Data& data, const Integers& bins, std::size_t count) {
  const auto tables = std::make_shared<std::vector<Sums>>(omp_get_max_threads() * count);
  return host_trial<Sums>(count, [=, x = data.x().data()](Sums* totals) {
    const std::span<const int> list = bins->host();
#pragma omp parallel
    {
      Sums* own = tables->data() + omp_get_thread_num() * count;
      std::fill_n(own, count, Sums{});
#pragma omp for
      for (std::size_t i = 0; i < list.size(); ++i) add(own[list[i]], x + 8 * i);
#pragma omp for
      for (std::size_t bin = 0; bin < count; ++bin) {
        totals[bin] = {};
        for (int thread = 0; thread < omp_get_num_threads(); ++thread)
          add(totals[bin], (*tables)[thread * count + bin].of);
      }
    }
    return count;
  });
}

}  // namespace bench::ragged

#include <algorithm>
#include <numeric>

#include "peers/widths/widths.hpp"

namespace bench::widths {
namespace {

/// Returns the end of the result.
template <class T>
T* compute(std::span<const T> x, Work work, T* to) {
  switch (work) {
    case Work::map:
      return std::transform(x.begin(), x.end(), to, Twice{});
    case Work::sum:
      *to = std::reduce(x.begin(), x.end(), T{}, Plus{});
      return to + 1;
    case Work::scan:
      return std::inclusive_scan(x.begin(), x.end(), to, Plus{});
    default:
      return std::copy_if(x.begin(), x.end(), to, HasBit{});
  }
}

}  // namespace

template <class T>
Trial standard(std::span<const T> x, Work work) {
  const auto result = untouched<T>(x.size() + 1);
  const auto end = std::make_shared<T*>();
  return {[=] { *end = compute(x, work, result.get()); },
          [=] { return std::as_bytes(std::span(result.get(), *end)); }};
}

template Trial standard(std::span<const std::uint8_t>, Work);
template Trial standard(std::span<const std::uint64_t>, Work);
template Trial standard(std::span<const Triple>, Work);

}  // namespace bench::widths

#include <algorithm>
#include <cstring>

#include "grids.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

/// Exact for floats too; see `Data::x`.
template <class T>
Check is_scan_of(std::span<const float> x, std::size_t columns) {
  return [x, columns](Bytes result) {
    require_size(result, x.size_bytes());
    T total = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      T element;
      T found;
      std::memcpy(&element, &x[i], sizeof(T));
      std::memcpy(&found, &result[i * sizeof(T)], sizeof(T));
      total = i % columns == 0 ? element : total + element;
      if (found != total) wrong_element(i, static_cast<float>(found), static_cast<float>(total));
    }
  };
}

template <class T>
Contest scan(Data& data, const Peers& peers) {
  constexpr bool integers = std::is_integral_v<T>;
  const ossicle::Scan<T(T)> add{integers ? "uint func(uint a, uint b) { return a + b; }"
                                         : "float func(float a, float b) { return a + b; }"};
  const auto result = std::make_shared<ossicle::Vector<T>>();
  const Trial ours{[add, result, &x = vector_of<T>(data.x())] {
                     add.inclusive(ossicle::out(*result), x);
                     finish();
                   },
                   [=] { return std::as_bytes(result->read()); }};
  return Contest{.elements = data.size(),
                 .bytes = 2 * data.size() * sizeof(T),
                 .check = is_scan_of<T>(data.x().host(), data.size()),
                 .ours = ours}
      .against(peers, integers ? &Peer::scan_integers : &Peer::scan_floats, data);
}

Contest scan_rows(Data& data, const Peers& /*peers*/) {
  const std::size_t columns = std::min<std::size_t>(1000, data.size());
  const ossicle::Scan<float(float)> add{"float func(float a, float b) { return a + b; }"};
  const auto matrix = std::make_shared<const ossicle::Matrix<float>>(
      filled(ossicle::Matrix<float>(data.size() / columns, columns, ossicle::unfilled), data));
  return {.elements = matrix->size(),
          .bytes = 2 * matrix->size() * sizeof(float),
          .check = is_scan_of<float>(data.x().host().first(matrix->size()), columns),
          .ours = container_trial([=] { return add.inclusive_rows(*matrix); })};
}

const Family family{
    30,
    {
        {"scan/uint", Row::bandwidth, "Inclusive running sums of 32-bit integers",
         scan<std::uint32_t>},
        {"scan/float", Row::bandwidth, "The same of floats", scan<float>},
        {"scan/rows", Row::bandwidth, "The same along each row of 1,000 floats", scan_rows},
    }};

}  // namespace
}  // namespace bench

#include <cstring>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

/// Exact for floats too; see `Data::x`.
template <class T>
Check is_scan_of(std::span<const float> x) {
  return [x](Bytes result) {
    require_size(result, x.size_bytes());
    T total = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      T element;
      T found;
      std::memcpy(&element, &x[i], sizeof(T));
      std::memcpy(&found, &result[i * sizeof(T)], sizeof(T));
      total += element;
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
                 .check = is_scan_of<T>(data.x().host()),
                 .ours = ours}
      .against(peers, integers ? &Peer::scan_integers : &Peer::scan_floats, data);
}

const Family family{30,
                    {
                        {"scan/uint", Row::bandwidth, "Inclusive running sums of 32-bit integers",
                         scan<std::uint32_t>},
                        {"scan/float", Row::bandwidth, "The same of floats", scan<float>},
                    }};

}  // namespace
}  // namespace bench

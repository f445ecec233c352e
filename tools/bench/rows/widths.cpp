#include "peers/widths/widths.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench::widths {

OSSICLE_STRUCT(Triple, a, b, c)

namespace {

using ossicle::out;
using ossicle::Source;
using ossicle::Vector;

/// In `text`, T is the element, ADD adds two, and FIRST gives one's first number.
template <class T>
Source source_for(const char* text) {
  const bool is_triple = std::is_same_v<T, Triple>;
  const std::string macros =
      is_triple ? "#define ADD(x, y) (T){x.a + y.a, x.b + y.b, x.c + y.c}\n#define FIRST(v) v.a\n"
                : "#define ADD(x, y) x + y\n#define FIRST(v) v\n";
  return Source(macros + text)
      .define("T", is_triple        ? "Triple"
                   : sizeof(T) == 1 ? "uchar"
                                    : "ulong");
}

template <class T>
Trial ours(std::span<const T> elements, Work work) {
  const auto x = std::make_shared<const Vector<T>>(new_vector<T>(elements));
  const Source add = source_for<T>("T func(T x, T y) { return ADD(x, y); }");
  if (work == Work::sum)
    return scalar_trial([x, sum = ossicle::Reduce<T(T)>(add, T{})] { return sum(*x); });
  const ossicle::Map<T(T)> twice{source_for<T>("T func(T v) { return ADD(v, v); }")};
  const ossicle::Scan<T(T)> scan{add};
  const ossicle::Filter<T> keep{source_for<T>("bool func(T v) { return FIRST(v) & 2; }")};
  return vector_trial<T>([=](Vector<T>& result) {
    if (work == Work::map) twice(out(result), *x);
    if (work == Work::scan) scan.inclusive(out(result), *x);
    if (work == Work::filter) keep(out(result), *x);
  });
}

/// As many random bytes as the rows of floats read.
template <class T, Work Kind>
Contest contest(Data& data, const Peers& peers) {
  const Bytes bytes = std::as_bytes(data.maps().host());
  const std::span x(reinterpret_cast<const T*>(bytes.data()),
                    std::min({bytes.size(), 4 * data.size(), Data::max_size}) / sizeof(T));
  const Trial reference = standard(x, Kind);
  reference.run();
  Contest race{.elements = x.size(),
               .bytes = x.size_bytes() + reference.result().size(),
               .check =
                   [reference](Bytes result) {
                     require_size(result, reference.result().size());
                     if (!result.empty() &&
                         std::memcmp(result.data(), reference.result().data(), result.size()) != 0)
                       throw std::runtime_error("wrong result: not that of the standard library");
                   },
               .ours = ours(x, Kind)};
  if (peers.host) race.against("standard library", [x] { return standard(x, Kind); });
  if constexpr (built_with_cuda) {
    if (peers.cuda) {
      race.against(Kind == Work::map ? "Thrust" : "CUB",
                   [x, &data] { return nvidia_library(data, x, Kind); });
    }
  }
  return race;
}

using enum Work;
using Byte = std::uint8_t;
using Long = std::uint64_t;

const Family family{
    110,
    {
        {"1-byte/map", Row::bandwidth, "Doubling each uchar", contest<Byte, map>},
        {"1-byte/sum", Row::bandwidth, "Their sum", contest<Byte, sum>},
        {"1-byte/scan", Row::bandwidth, "Their running sums", contest<Byte, scan>},
        {"1-byte/filter", Row::bandwidth, "Keeping half", contest<Byte, filter>},
        {"8-byte/map", Row::bandwidth, "Doubling each ulong", contest<Long, map>},
        {"8-byte/sum", Row::bandwidth, "Their sum", contest<Long, sum>},
        {"8-byte/scan", Row::bandwidth, "Their running sums", contest<Long, scan>},
        {"8-byte/filter", Row::bandwidth, "Keeping half", contest<Long, filter>},
        {"12-byte/map", Row::bandwidth, "Doubling each struct of three uint", contest<Triple, map>},
        {"12-byte/sum", Row::bandwidth, "Their sum", contest<Triple, sum>},
        {"12-byte/scan", Row::bandwidth, "Their running sums", contest<Triple, scan>},
        {"12-byte/filter", Row::bandwidth, "Keeping half", contest<Triple, filter>},
    }};

}  // namespace
}  // namespace bench::widths

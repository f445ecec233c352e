#include <cstring>
#include <limits>
#include <numeric>

#include "formulas.hpp"
#include "peers/peer.hpp"

namespace bench {
namespace {

template <class Compute>
Trial value_trial(const Compute& compute) {
  const auto value = std::make_shared<decltype(compute())>();
  return {[=] { *value = compute(); }, [=] { return bytes_of(*value); }};
}

template <class Formula>
void transform(const float* x, const float* y, std::size_t size, float* z) {
#pragma omp parallel for simd schedule(static)
  for (std::size_t i = 0; i < size; ++i) z[i] = Formula{}(x[i], y[i]);
}

template <class Formula>
float add_up(const float* x, const float* y, std::size_t size) {
  // 32 accumulators hide the latency of the additions; `simd reduction` gives one vector of them.
  constexpr std::size_t lanes = 32;
  const std::size_t whole = size / lanes * lanes;
  float total = 0;
#pragma omp parallel reduction(+ : total)
  {
    float sums[lanes] = {};
#pragma omp for schedule(static) nowait
    for (std::size_t i = 0; i < whole; i += lanes) {
#pragma omp simd
      for (std::size_t k = 0; k < lanes; ++k) sums[k] += Formula{}(x[i + k], y[i + k]);
    }
    for (const float sum : sums) total += sum;
  }
  for (std::size_t i = whole; i < size; ++i) total += Formula{}(x[i], y[i]);
  return total;
}

class OpenMp : public Peer {
 public:
  Trial copy(Data& data) override { return each<formula::Identity>(data); }
  Trial map(Data& data) override { return each<formula::SquarePlusOne>(data); }
  Trial saxpy(Data& data) override { return each<formula::Saxpy>(data); }
  Trial sum(Data& data) override { return sum_of<formula::Identity>(data); }
  Trial dot(Data& data) override { return sum_of<formula::Product>(data); }
  Trial chain(Data& data) override { return sum_of<formula::Chain>(data); }

 private:
  template <class Formula>
  static Trial each(Data& data) {
    const std::size_t size = data.size();
    const float* x = data.x().data();
    const float* y = Formula::inputs == 2 ? data.y().data() : x;
    const auto result = untouched<float>(size);
    float* z = result.get();
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < size; ++i) z[i] = std::numeric_limits<float>::quiet_NaN();
    return {[=] { transform<Formula>(x, y, size, z); },
            [=] { return std::as_bytes(std::span(result.get(), size)); }};
  }

  template <class Formula>
  static Trial sum_of(Data& data) {
    const float* x = data.x().data();
    const float* y = Formula::inputs == 2 ? data.y().data() : x;
    return value_trial([=, size = data.size()] { return add_up<Formula>(x, y, size); });
  }
};

class Serial : public Peer {
 public:
  Trial compose_in_order(Data& data) override {
    return value_trial([maps = data.maps().host()] {
      Affine all{1, 0};
      for (const Affine map : maps) all = compose(all, map);
      return all;
    });
  }
};

class Standard : public Peer {
 public:
  Trial scan_floats(Data& data) override { return scan<float>(data); }
  Trial scan_integers(Data& data) override { return scan<std::uint32_t>(data); }

 private:
  template <class T>
  static Trial scan(Data& data) {
    const std::size_t size = data.size();
    const auto x = untouched<T>(size), z = untouched<T>(size);
    parallel_copy(std::as_bytes(data.x().host()), x.get());
    std::memset(z.get(), 0xff, size * sizeof(T));
    return {[=] { std::inclusive_scan(x.get(), x.get() + size, z.get()); },
            [=] { return std::as_bytes(std::span(z.get(), size)); }};
  }
};

}  // namespace

PeerList host_peers() {
  return {{"OpenMP", std::make_shared<OpenMp>()},
          {"serial loop", std::make_shared<Serial>()},
          {"standard library", std::make_shared<Standard>()}};
}

}  // namespace bench

#include "support/functions.hpp"

namespace ossicle::test {
namespace {

struct Parsed {
  Map<int(int)> affine{
      "int affine(int v, int factor, int term) { return (uint)v * factor + term; }"};
  Zip<int(int, int)> subtract{"int subtract(int a, int b) { return (uint)a - (uint)b; }"};
  Map<int(Index)> position{"int position(Index i, int factor) { return i * factor; }"};
  Map<int(Index)> gather{
      "int gather(Index i, __global const int* table, long last) { return table[last - i]; }"};
  Map<void(int)> tally{
      "void tally(int v, __global int* bins, uint count) { atomic_inc(bins + (uint)v % count); }"};
  Reduce<int(int)> sum{"int sum(int a, int b) { return (uint)a + (uint)b; }", 0};
  // An element is the map x -> m * x + c modulo 2^16, with m in its low half. An odd m loses no
  // bits.
  Reduce<int(int)> compose{R"(int compose(int first, int second) {
    const uint a = first, b = second;
    return ((a | 1) * (b | 1) & 0xFFFF) | ((a >> 16) * (b | 1) + (b >> 16)) << 16;
  })"};
  Scan<int(int)> composing{compose.source()};
  Zip<float(float, float)> multiply{"float multiply(float a, float b) { return a * b; }"};
  Reduce<float(float)> float_sum{"float add(float a, float b) { return a + b; }", 0.0F};
};

const Parsed& parsed() {
  static const Parsed skeletons;
  return skeletons;
}

}  // namespace

CommonSkeletons::CommonSkeletons()
    : affine(parsed().affine),
      subtract(parsed().subtract),
      position(parsed().position),
      gather(parsed().gather),
      tally(parsed().tally),
      sum(parsed().sum),
      compose(parsed().compose),
      composing(parsed().composing),
      multiply(parsed().multiply),
      float_sum(parsed().float_sum) {}

Vector<int> CommonSkeletons::on_devices(const std::vector<int>& elements) const {
  Vector<int> result;
  affine(out(result), Vector<int>(host::affine(elements, 1, -1)), 1, 1);
  result.upload();  // which computes it
  return result;
}

namespace host {

std::vector<int> affine(std::vector<int> x, int a, int b) {
  for (int& v : x) v = static_cast<int>(static_cast<uint>(v) * a + b);
  return x;
}

std::vector<int> subtract(std::vector<int> x, const std::vector<int>& y) {
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = static_cast<int>(static_cast<uint>(x[i]) - y[i]);
  return x;
}

std::vector<int> position(std::size_t size, int a) {
  std::vector<int> x(size);
  for (std::size_t i = 0; i < size; ++i) x[i] = static_cast<int>(static_cast<Index>(i) * a);
  return x;
}

std::vector<int> reversed(const std::vector<int>& x) { return {x.rbegin(), x.rend()}; }

std::vector<int> tally(const std::vector<int>& x, std::vector<int> bins) {
  for (const int v : x) ++bins[static_cast<uint>(v) % bins.size()];
  return bins;
}

int sum(const std::vector<int>& x) {
  uint total = 0;
  for (const int v : x) total += v;
  return static_cast<int>(total);
}

int compose(const std::vector<int>& x) { return composing(x).at(x.size() - 1); }

std::vector<int> composing(std::vector<int> x, std::optional<int> start) {
  if (start) {
    x.insert(x.begin(), *start);
    x.pop_back();
  }
  for (std::size_t i = 1; i < x.size(); ++i) {
    const uint a = x[i - 1], b = x[i];
    x[i] = static_cast<int>(((a | 1) * (b | 1) & 0xFFFF) | ((a >> 16) * (b | 1) + (b >> 16)) << 16);
  }
  return x;
}

}  // namespace host
}  // namespace ossicle::test

#include "workloads.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <tuple>

#include <ossicle/image.hpp>
#include <ossicle/rearrange.hpp>

#include "data.hpp"
#include "support/text.hpp"

namespace ossicle::command::tune {
namespace {

using Byte = std::uint8_t;
using Word = std::uint32_t;
using Long = std::uint64_t;

template <class... Inputs>
auto filling(const std::shared_ptr<std::tuple<Inputs...>>& all) {
  return [=](Word seed) { std::apply([&](auto&... each) { (fill(each, seed++), ...); }, *all); };
}

/// `call(result, inputs...)` is the work.
template <class Result, class Call, class... Inputs>
Job job(const Call& call, Inputs... inputs) {
  const auto result = std::make_shared<Result>();
  const auto all = std::make_shared<std::tuple<Inputs...>>(std::move(inputs)...);
  return {filling(all), [=] { std::apply([&](auto&... each) { call(*result, each...); }, *all); },
          [=] { return digest(*result); }};
}

/// `call(container)` works in place.
template <class C, class Call>
Job job_in_place(const Call& call, C container) {
  const auto all = std::make_shared<C>(std::move(container));
  return {[=](Word seed) { fill(*all, seed); }, [=] { call(*all); }, [=] { return digest(*all); }};
}

template <class T>
Vector<T> vector_of(std::size_t size) {
  return Vector<T>(size * sizeof(float) / sizeof(T), unfilled);
}

/// A side of a square or cube of about `size / fraction` cells.
std::size_t side_of(std::size_t size, int rank, double fraction = 1) {
  const auto side = static_cast<std::size_t>(
      std::max(1.0, std::pow(static_cast<double>(size) / fraction, 1.0 / rank) + 1e-6));
  return std::has_single_bit(size) ? std::bit_floor(side) : side | 1;
}

template <class T>
Matrix<T> matrix_of(std::size_t size, std::size_t fraction = 1) {
  const std::size_t share = fraction * sizeof(T);
  const std::size_t columns = side_of(size, 2, static_cast<double>(share) / sizeof(float));
  return Matrix<T>(size * sizeof(float) / share / columns, columns, unfilled);
}

Volume<float> volume_of(std::size_t size, std::size_t fraction = 1) {
  const std::size_t side = side_of(size, 3, static_cast<double>(fraction));
  return Volume<float>(std::max<std::size_t>(size / fraction / side / side, 1), side, side,
                       unfilled);
}

/// A CPU gets less of the work that is heavy in arithmetic.
std::size_t cpu_fraction(std::size_t fraction) {
  return Context::current().devices()[0].kind == DeviceKind::cpu ? fraction : 1;
}

template <class T>
Source adding() {
  return source_for<T>("T func(T a, T b) { return a + b; }");
}

template <class T>
Source multiplying() {
  return source_for<T>("T func(T a, T b) { return a * b; }");
}

template <class T>
Job map(std::size_t size) {
  const Map<T(T)> square{source_for<T>("T func(T v) { return v * v + 1; }")};
  return job<Vector<T>>([=](auto& result, auto& x) { square(out(result), x); }, vector_of<T>(size));
}

Job zip(std::size_t size) {
  const Zip<float(float, float)> saxpy{
      "float func(float x, float y, float a) { return a * x + y; }"};
  return job<Vector<float>>([=](auto& result, auto& x, auto& y) { saxpy(out(result), x, y, 2); },
                            vector_of<float>(size), vector_of<float>(size));
}

/// With `Random`, as a gather does; otherwise as a solver without a matrix does.
template <bool Random>
Source looking_up() {
  return source_for<float>(
      Random ? "T func(Index i, float_vector_t x) { return get(x, mixed(i) % x.size); }"
             : R"(T func(Index i, float_vector_t x) {
                    return 2 * get(x, i) - (i > 0 ? get(x, i - 1) : 0) -
                           (i + 1 < x.size ? get(x, i + 1) : 0);
                  })");
}

template <bool Random>
Job look_up(std::size_t size) {
  const Map<float(Index)> read{looking_up<Random>()};
  return job<Vector<float>>([=](auto& result, auto& x) { read(out(result), indices(x.size()), x); },
                            vector_of<float>(Random ? size / 2 : size));
}

/// `call(inputs...)` returns a Scalar.
template <class Call, class... Inputs>
Job scalar_job(const Call& call, Inputs... inputs) {
  const auto bits = std::make_shared<Long>();
  const auto all = std::make_shared<std::tuple<Inputs...>>(std::move(inputs)...);
  return {filling(all),
          [=] {
            const auto value = std::apply(call, *all).value();
            std::memcpy(bits.get(), &value, sizeof value);
          },
          [=] { return *bits; }};
}

template <class T>
Job sum(std::size_t size) {
  return scalar_job(Reduce<T(T)>(adding<T>()), vector_of<T>(size));
}

Job dot(std::size_t size) {
  const Zip<float(float, float)> times{multiplying<float>()};
  const Reduce<float(float)> total{adding<float>()};
  return scalar_job([=](auto& x, auto& y) { return total(times(x, y)); }, vector_of<float>(size),
                    vector_of<float>(size));
}

Job sum_of_look_ups(std::size_t size) {
  const Map<float(Index)> read{looking_up<false>()};
  const Reduce<float(float)> total{adding<float>()};
  return scalar_job([=](auto& x) { return total(read(indices(x.size()), x)); },
                    vector_of<float>(size));
}

Job ordered(std::size_t size) {
  // Composes maps of the form a * x + b, whose odd `a` keeps each operand's mark on the result.
  const Reduce<Long(Long)> then{R"(ulong func(ulong f, ulong g) {
    const uint2 first = as_uint2(f | 1), second = as_uint2(g | 1);
    return as_ulong((uint2)(first.x * second.x, first.y * second.x + second.y));
  })"};
  return scalar_job(then, vector_of<Long>(size));
}

template <class T>
Job scan(std::size_t size) {
  const Scan<T(T)> add{adding<T>()};
  return job<Vector<T>>([=](auto& result, auto& x) { add.inclusive(out(result), x); },
                        vector_of<T>(size));
}

enum class Form : std::uint8_t { square, tall, wide };

template <class T, Form Shape, bool Rows>
Job lines(std::size_t size) {
  constexpr std::size_t few = 20;
  const Reduce<T(T)> total{adding<T>()};
  return job<Vector<T>>(
      [=](auto& result, auto& m) {
        Rows ? total.rows(out(result), m) : total.columns(out(result), m);
      },
      Shape == Form::square ? matrix_of<T>(size)
      : Shape == Form::tall ? Matrix<T>(size / few, few, unfilled)
                            : Matrix<T>(few, size / few, unfilled));
}

template <class T, Word RunLength>
Job by_key(std::size_t size) {
  // Each stretch of twice the mean length is cut at a random place.
  const Map<Word(Index)> keys_of{source_for<Word>(R"(T func(Index i, uint stretch) {
    return 2 * (i / stretch) + (i % stretch > mixed(i / stretch) % stretch);
  })")};
  const Reduce<T(T)> total{adding<T>()};
  Vector<T> values = vector_of<T>(size);
  const auto keys = std::make_shared<Vector<Word>>();
  keys_of(out(*keys), indices(values.size()), 2 * RunLength);
  const auto run_keys = std::make_shared<Vector<Word>>();
  Job made = job<Vector<T>>(
      [=](auto& result, auto& x) { total.by_key(out(*run_keys), out(result), *keys, x); },
      std::move(values));
  made.digest = [=, totals = made.digest] { return totals() + 3 * digest(*run_keys); };
  return made;
}

template <class T, Word Percent>
Job filter(std::size_t size) {
  const Filter<T> below{source_for<T>("bool func(T v, uint limit) { return (uchar)v < limit; }")};
  return job<Vector<T>>([=](auto& result, auto& x) { below(out(result), x, 256 * Percent / 100); },
                        vector_of<T>(size));
}

/// `Crowded` of 256 elements fall into one bin.
template <class T, Word Bins, Word Crowded>
Job histogram(std::size_t size) {
  const Histogram<T> count{source_for<T>(R"(long func(T v, uint mask, uint crowded) {
    return (uchar)v < crowded ? 1 : v & mask;
  })")};
  return job<Vector<Long>>(
      [=](auto& result, auto& x) { count(out(result), x, Bins, Bins - 1, Crowded); },
      vector_of<T>(size));
}

Job weighted_histogram(std::size_t size) {
  const Histogram<Word> count{"long func(uint v) { return v & 255; }"};
  return job<Vector<float>>(
      [=](auto& result, auto& x, auto& weights) { count.weighted(out(result), x, weights, 256); },
      vector_of<Word>(size / 4), vector_of<float>(size / 4));
}

template <class T, bool Comparator>
Sort<T> sorter() {
  return Comparator ? Sort<T>(source_for<T>("bool func(T a, T b) { return a < b; }")) : Sort<T>();
}

template <class T, bool Comparator>
Job sort_keys(std::size_t size) {
  return job<Vector<T>>(
      [sort = sorter<T, Comparator>()](auto& result, auto& x) { sort(out(result), x); },
      vector_of<T>(size / cpu_fraction(4)));
}

template <class V>
Job sort_pairs(std::size_t size) {
  Vector<V> values = vector_of<V>(size / cpu_fraction(4));
  Vector<Word> keys(values.size(), unfilled);
  const auto sorted = std::make_shared<Vector<Word>>();
  Job made = job<Vector<V>>(
      [=, sort = Sort<Word>()](auto& result, auto& k, auto& v) {
        sort.by_key(out(*sorted), out(result), k, v);
      },
      std::move(keys), std::move(values));
  made.digest = [=, moved = made.digest] { return moved() + 3 * digest(*sorted); };
  return made;
}

template <class T>
Job turn(std::size_t size) {
  return job<Matrix<T>>([](auto& result, auto& m) { transpose(out(result), m); },
                        matrix_of<T>(size));
}

/// Reads a cross in a Matrix, or a box. Its weights are powers of two.
template <class T>
Stencil<T(T)> smoothing(int reach, bool box) {
  std::vector<std::string> reads;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if ((x != 0 || y != 0) && (box || x * y == 0))
        reads.push_back(text("at(w, ", x, ", ", y, ')'));
    }
  }
  const char* type = type_name<T>;
  return Stencil<T(T)>(text(type, " func(", type, "_window w) { return at(w, 0, 0) / 2 + (",
                            join(reads, " + "), ") / 8; }"));
}

template <class T, int Reach, bool Box>
Job stencil(std::size_t size) {
  return job<Matrix<T>>(
      [smooth = smoothing<T>(Reach, Box)](auto& result, auto& m) { smooth(out(result), m); },
      matrix_of<T>(size));
}

Job volume_stencil(std::size_t size) {
  const Stencil<float(float)> smooth{R"(float func(float_window w) {
    return at(w, 0, 0, 0) / 4 + (at(w, -1, 0, 0) + at(w, 1, 0, 0) + at(w, 0, -1, 0) +
                                 at(w, 0, 1, 0) + at(w, 0, 0, -1) + at(w, 0, 0, 1)) / 8;
  })"};
  return job<Volume<float>>([=](auto& result, auto& v) { smooth(out(result), v); },
                            volume_of(size));
}

template <class T, int Reach = 1>
Job stencil_steps(std::size_t size) {
  // All lengths of a pass divide the number of steps.
  return job_in_place([smooth = smoothing<T>(Reach, false)](auto& m) { smooth.iterate(m, 48); },
                      matrix_of<T>(size, 4));
}

enum class Pairing : std::uint8_t { product, min_plus, shallow, one_column };

template <class T, Pairing Kind>
Job all_pairs(std::size_t size) {
  const bool least = Kind == Pairing::min_plus;
  const AllPairs<T(T, T)> pairs{
      Reduce<T(T)>(least ? source_for<T>("T func(T a, T b) { return min(a, b); }") : adding<T>(),
                   least ? 100 : 0),
      Zip<T(T, T)>(least ? adding<T>() : multiplying<T>())};
  const double fraction = Kind >= Pairing::shallow ? 2 : sizeof(T) * 2;
  const std::size_t side = side_of(size, 2, fraction * static_cast<double>(cpu_fraction(4)));
  const std::size_t depth = Kind == Pairing::shallow ? 3 : side;
  return job<Matrix<T>>([=](auto& result, auto& a, auto& b) { pairs(out(result), a, b); },
                        Matrix<T>(side, depth, unfilled),
                        Matrix<T>(depth, Kind == Pairing::one_column ? 1 : side, unfilled));
}

constexpr int frames = 32;

/// Each voxel samples between four pixels, at a place that a float holds exactly.
template <class Frame>
Job project(std::size_t size) {
  constexpr bool texture = std::is_same_v<Frame, Image2D>;
  const Accumulate<float(float, IndexPoint)> add{Source(R"(
    #if TEXTURE
    __constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
    #define Frame read_only image2d_t
    float sample(Frame frame, float u, float v) { return read_imagef(frame, smooth, (float2)(u, v)).x; }
    #else
    #define Frame float_matrix_t
    float sample(Frame frame, float u, float v) {
      const int columns = frame.columns, rows = frame.rows;
      const int x = min((int)u, columns - 2), y = min((int)v, rows - 2);
      __global const float *upper = frame.data + (y * columns + x), *lower = upper + columns;
      const float above = upper[0] + (u - x) * (upper[1] - upper[0]);
      const float below = lower[0] + (u - x) * (lower[1] - lower[0]);
      return above + (v - y) * (below - above);
    }
    #endif
    float func(float sum, IndexPoint p, Frame frame, float turn) {
      const float x = (int)p.x, y = (int)p.y, z = (int)p.z;
      return sum + sample(frame, turn * x + (1 - turn) * y, (1 - turn) * x / 2 + (turn * y + z) / 2);
    })")
                                                     .define("TEXTURE", texture ? "1" : "0")};
  Volume<float> volume = volume_of(size, 2 * cpu_fraction(16));
  const std::size_t side = std::max(volume.planes(), volume.rows()) + 2;
  const auto all = std::make_shared<std::vector<Frame>>();
  for (Word n = 0; n < frames; ++n) {
    Matrix<float> pixels(side, side, unfilled);
    fill(pixels, n);
    all->emplace_back(std::move(pixels));
  }
  return job_in_place(
      [=](auto& target) {
        for (int n = 0; n < frames; ++n) add(out(target), (*all)[n], static_cast<float>(n % 9) / 8);
      },
      std::move(volume));
}

Job stack(std::size_t size) {
  const Accumulate<Long(Long, Index)> add{
      "ulong func(ulong cell, Index i, uint gain) { return 3 * cell + i * gain; }"};
  return job_in_place(
      [=](auto& target) {
        for (int n = 0; n < frames; ++n) add(out(target), n);
      },
      vector_of<Long>(size / cpu_fraction(4)));
}

}  // namespace

const std::vector<Workload>& all_workloads() {
  using enum Form;
  using enum Pairing;
  static const std::vector<Workload> all{
      {{"map"}, "a Map of floats", true, map<float>},
      {{"map"}, "saxpy", true, zip},
      {{"map"}, "a Map of bytes", false, map<Byte>},
      {{"map"}, "a Map of longs", false, map<Long>},
      {{"map"}, "a Map over neighbours", false, look_up<false>},
      {{"map"}, "a gather", false, look_up<true>},
      {{"reduce"}, "a sum of floats", true, sum<float>},
      {{"reduce"}, "a dot product", true, dot},
      {{"reduce"}, "an ordered Reduce", false, ordered},
      {{"reduce"}, "a sum of bytes", false, sum<Byte>},
      {{"reduce"}, "a sum over neighbours", false, sum_of_look_ups},
      {{"scan", "reduce"}, "a Scan of floats", true, scan<float>},
      {{"scan", "reduce"}, "a Scan of integers", true, scan<Word>},
      {{"scan"}, "a Scan of longs", false, scan<Long>},
      {{"scan"}, "a Scan of bytes", false, scan<Byte>},
      {{"lines"}, "row sums", true, lines<float, square, true>},
      {{"lines"}, "column sums", true, lines<float, square, false>},
      {{"lines"}, "sums of short rows", false, lines<float, tall, true>},
      {{"lines"}, "sums of long columns", false, lines<float, tall, false>},
      {{"lines"}, "sums of long rows", false, lines<float, wide, true>},
      {{"lines"}, "sums of short columns", false, lines<float, wide, false>},
      {{"lines"}, "row sums of longs", false, lines<Long, square, true>},
      {{"lines"}, "column sums of longs", false, lines<Long, square, false>},
      {{"keyed"}, "sums over short runs", true, by_key<float, 8>},
      {{"keyed"}, "sums over long runs", true, by_key<float, 500>},
      {{"keyed"}, "sums of longs over runs", false, by_key<Long, 8>},
      {{"filter"}, "keeping half", true, filter<Word, 50>},
      {{"filter"}, "keeping few", false, filter<Word, 1>},
      {{"filter"}, "keeping most", false, filter<Word, 99>},
      {{"filter"}, "a Filter of longs", false, filter<Long, 50>},
      {{"filter"}, "a Filter of bytes", false, filter<Byte, 50>},
      {{"histogram"}, "an even Histogram", true, histogram<Word, 256, 0>},
      {{"histogram"}, "a skewed Histogram", false, histogram<Word, 256, 230>},
      {{"histogram"}, "a Histogram in one bin", false, histogram<Word, 256, 256>},
      {{"histogram"}, "a Histogram of longs in many bins", false, histogram<Long, 4096, 0>},
      {{"histogram"}, "a weighted Histogram", false, weighted_histogram},
      {{"sort"}, "a radix sort of keys", true, sort_keys<Word, false>},
      {{"sort"}, "a radix sort of pairs", true, sort_pairs<Word>},
      {{"sort"}, "a merge sort", true, sort_keys<Word, true>},
      {{"sort"}, "a radix sort of longs", false, sort_keys<Long, false>},
      {{"sort"}, "a radix sort with long values", false, sort_pairs<Long>},
      {{"sort"}, "a merge sort of longs", false, sort_keys<Long, true>},
      {{"transpose"}, "transposing floats", true, turn<float>},
      {{"transpose"}, "transposing longs", false, turn<Long>},
      {{"transpose"}, "transposing bytes", false, turn<Byte>},
      {{"stencil"}, "a 5-point Stencil", true, stencil<float, 1, false>},
      {{"stencil"}, "a 7-point Stencil in a Volume", true, volume_stencil},
      {{"stencil"}, "many steps of a Stencil", true, stencil_steps<float>},
      {{"stencil"}, "a 5 x 5 Stencil", false, stencil<float, 2, true>},
      {{"stencil"}, "a 3 x 3 Stencil of bytes", false, stencil<Byte, 1, true>},
      {{"stencil"}, "a Stencil of longs", false, stencil<Long, 1, false>},
      {{"stencil"}, "many steps of a wider Stencil", true, stencil_steps<float, 2>},
      {{"stencil"}, "many steps of a Stencil of longs", false, stencil_steps<Long>},
      {{"all_pairs"}, "a matrix product", true, all_pairs<float, product>},
      {{"all_pairs"}, "a min-plus product", false, all_pairs<float, min_plus>},
      {{"all_pairs"}, "a shallow product", false, all_pairs<float, shallow>},
      {{"all_pairs"}, "a matrix times a vector", false, all_pairs<float, one_column>},
      {{"all_pairs"}, "a product of longs", false, all_pairs<Long, product>},
      {{"accumulate"}, "a backprojection", true, project<Matrix<float>>},
      {{"accumulate"}, "a backprojection of images", false, project<Image2D>},
      {{"accumulate"}, "an Accumulate of longs", false, stack},
  };
  return all;
}

}  // namespace ossicle::command::tune

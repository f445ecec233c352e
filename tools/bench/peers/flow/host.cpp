#if defined(__AVX__)
#include <immintrin.h>
#endif
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#include "peers/flow/cavity.hpp"

namespace bench::cavity {
namespace {

constexpr float times(int factor, float value) { return static_cast<float>(factor) * value; }

// Directions 2k + 1 and 2k + 2 are opposite.
constexpr int q = 19;
constexpr int cx[q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0};
constexpr int cy[q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1};
constexpr int cz[q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1};
constexpr float weight(int i) { return i == 0 ? 1.f / 3 : i < 7 ? 1.f / 18 : 1.f / 36; }
constexpr int opposite(int i) { return i % 2 == 1 ? i + 1 : i - 1; }

#if defined(__AVX512F__)
constexpr std::size_t lanes = 16;
#elif defined(__AVX__)
constexpr std::size_t lanes = 8;
#else
constexpr std::size_t lanes = 4;
#endif
// Results go past the cache a whole line at a time, and inputs are fetched this many cells ahead.
constexpr std::size_t line = 16, ahead = 128;

using Floats = float __attribute__((vector_size(4 * lanes)));
using Links = std::int32_t __attribute__((vector_size(4 * lanes)));
using Block = Floats[q][line / lanes];

// A cell's bit i says that direction i comes from a wall. Bit 0 says that it is under the lid.
struct Walls {
  std::vector<std::int32_t> links;
  /// For each vector of cells, the links that any of them has.
  std::vector<std::int32_t> near;
};

template <class Vector, class T>
Vector load(const T* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

void stream(float* to, Floats values) {
#if defined(__AVX512F__)
  _mm512_stream_ps(to, values);
#elif defined(__AVX__)
  _mm256_stream_ps(to, values);
#else
  std::memcpy(to, &values, sizeof values);
#endif
}

[[gnu::always_inline]] inline void collide(const Floats (&f)[q], Block& block, std::size_t slot) {
  Floats d[9], excess = f[0];
#pragma GCC unroll 9
  for (int k = 0; k < 9; ++k) {
    excess += f[2 * k + 1] + f[2 * k + 2];
    d[k] = f[2 * k + 1] - f[2 * k + 2];
  }
  const Floats density = 1 + excess, inverse = 1 / density;
  const Floats x = (d[0] + d[3] + d[4] + (d[6] + d[7])) * inverse;
  const Floats y = (d[1] + d[3] + d[5] + (d[8] - d[6])) * inverse;
  const Floats z = (d[2] + d[4] + d[5] - (d[7] + d[8])) * inverse;
  const Floats base = excess - 1.5f * density * (x * x + y * y + z * z);
  const Floats along[9] = {x, y, z, x + y, x + z, y + z, x - y, x - z, y - z};
  block[0][slot] = (1 - omega) * f[0] + omega * weight(0) * base;
#pragma GCC unroll 9
  for (int k = 0; k < 9; ++k) {
    const float share = omega * weight(2 * k + 1);
    const Floats even = 4.5f * share * density * along[k] * along[k] + share * base;
    const Floats odd = 3 * share * density * along[k];
    block[2 * k + 1][slot] = (1 - omega) * f[2 * k + 1] + (even + odd);
    block[2 * k + 2][slot] = (1 - omega) * f[2 * k + 2] + (even - odd);
  }
}

void update(const float* from, std::size_t cell, Layout layout, const Walls& walls, Block& block,
            std::size_t slot) {
  const auto pitch = static_cast<std::ptrdiff_t>(layout.pitch);
  const auto plane = static_cast<std::ptrdiff_t>(layout.pitch * layout.side);
  const float* own = from + cell;
  Floats f[q];
#pragma GCC unroll 19
  for (int i = 0; i < q; ++i) {
    const float* pulled = own + i * layout.stride - (cx[i] + cy[i] * pitch + cz[i] * plane);
    f[i] = load<Floats>(pulled);
    if (slot == 0) __builtin_prefetch(pulled + ahead);
  }
  if (walls.near[cell / lanes] != 0) {
    const auto links = load<Links>(&walls.links[cell]);
#pragma GCC unroll 18
    for (int i = 1; i < q; ++i) {
      if ((walls.near[cell / lanes] >> i & 1) == 0) continue;
      f[i] = (links & 1 << i) != 0 ? load<Floats>(own + opposite(i) * layout.stride) : f[i];
      if (cy[i] < 0 && cx[i] != 0)
        f[i] = (links & 1) != 0 ? f[i] + static_cast<float>(cx[i]) * speed / 6 : f[i];
    }
  }
  collide(f, block, slot);
}

// The first and last cell of a row are walls, whose results nobody uses.
void step(const float* from, float* to, Layout layout, const Walls& walls) {
#pragma omp parallel
  {
    Block block;
#pragma omp for schedule(static)
    for (std::size_t z = 1; z < layout.side - 1; ++z) {
      const std::size_t end = ((z + 1) * layout.side - 1) * layout.pitch;
      for (std::size_t cell = (z * layout.side + 1) * layout.pitch; cell < end; cell += line) {
        for (std::size_t k = 0; k < line / lanes; ++k)
          update(from, cell + k * lanes, layout, walls, block, k);
#pragma GCC unroll 19
        for (int i = 0; i < q; ++i) {
          for (std::size_t k = 0; k < line / lanes; ++k)
            stream(to + i * layout.stride + cell + k * lanes, block[i][k]);
        }
      }
    }
  }
}

Walls walls_of(Layout layout) {
  Walls walls{std::vector<std::int32_t>(layout.stride),
              std::vector<std::int32_t>(layout.stride / lanes)};
  const std::size_t side = layout.side;
  const auto is_wall = [&](std::size_t place) { return place == 0 || place == side - 1; };
  for (std::size_t cell = 0; cell < side * side * side; ++cell) {
    const std::size_t x = cell % side, y = cell / side % side, z = cell / side / side;
    const bool inside = std::min({x, y, z}) > 1 && std::max({x, y, z}) < side - 2;
    if (inside || is_wall(x) || is_wall(y) || is_wall(z)) continue;
    std::int32_t links = y == side - 2 ? 1 : 0;
    for (int i = 1; i < q; ++i)
      links |= is_wall(x - cx[i]) || is_wall(y - cy[i]) || is_wall(z - cz[i]) ? 1 << i : 0;
    walls.links[layout.place(cell)] = links;
    walls.near[layout.place(cell) / lanes] |= links;
  }
  return walls;
}

/// Zeroes on huge pages, with room for reads just before the first cell and after the last.
std::shared_ptr<float> populations_for(Layout layout) {
  constexpr std::size_t huge_page = std::size_t{2} << 20, margin = line;
  const std::size_t bytes =
      (q * layout.stride + 2 * margin) * sizeof(float) / huge_page * huge_page + huge_page;
  const std::shared_ptr<void> memory(std::aligned_alloc(huge_page, bytes), &std::free);
  if (!memory) throw std::bad_alloc();
  madvise(memory.get(), bytes, MADV_HUGEPAGE);
  float* first = static_cast<float*>(memory.get()) + margin;
#pragma omp parallel for schedule(static)
  for (std::size_t cell = 0; cell < layout.stride; cell += line) {
    for (int i = 0; i < q; ++i) std::fill_n(first + i * layout.stride + cell, line, 0.f);
  }
  return {memory, first};
}

}  // namespace

void settle(Data& data, Layout layout, float* populations) {
  const std::span<const float> random = data.x().host();
#pragma omp parallel for schedule(static)
  for (std::size_t cell = 0; cell < layout.side * layout.side * layout.side; ++cell) {
    const auto [density, x, y, z] = start_of(random, cell);
    for (int i = 0; i < q; ++i) {
      const float cu = times(cx[i], x) + times(cy[i], y) + times(cz[i], z);
      populations[i * layout.stride + layout.place(cell)] =
          weight(i) *
          (density * (1 + 3 * cu + 4.5f * cu * cu - 1.5f * (x * x + y * y + z * z)) - 1);
    }
  }
}

Bytes moments(Layout layout, const float* populations, State* result) {
  const std::size_t side = layout.side, cells = side * side * side;
#pragma omp parallel for schedule(static)
  for (std::size_t cell = 0; cell < cells; ++cell) {
    float density = 1, x = 0, y = 0, z = 0;
    for (int i = 0; i < q; ++i) {
      const float f = populations[i * layout.stride + layout.place(cell)];
      density += f, x += times(cx[i], f), y += times(cy[i], f), z += times(cz[i], f);
    }
    const auto [low, high] = std::minmax({cell % side, cell / side % side, cell / side / side});
    result[cell] = cell / side % side == side - 1 ? State{0, 0, 0, -3}
                   : low == 0 || high == side - 1
                       ? State{0, 0, 0, -2}
                       : State{density, x / density, y / density, z / density};
  }
  return std::as_bytes(std::span(result, cells));
}

Trial openmp(Data& data, std::size_t side) {
  // Rows are whole lines of the cache, and the directions fall into different sets of it.
  const std::size_t pitch = (side + line - 1) / line * line;
  const Layout layout{side, pitch,
                      (pitch * side * side + 16383) / 16384 * 16384 + std::size_t{17} * 48};
  const auto walls = std::make_shared<const Walls>(walls_of(layout));
  const auto even = populations_for(layout), odd = populations_for(layout);
  const auto result = untouched<State>(side * side * side);
  static_assert(steps % 2 == 0);
  return {[=] {
            for (std::size_t done = 0; done < steps; done += 2) {
              step(even.get(), odd.get(), layout, *walls);
              step(odd.get(), even.get(), layout, *walls);
            }
          },
          [=] { return moments(layout, even.get(), result.get()); },
          [=, &data] { settle(data, layout, even.get()); }};
}

}  // namespace bench::cavity

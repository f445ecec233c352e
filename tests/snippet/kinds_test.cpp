#include "snippet/reference.hpp"

namespace ossicle::test {
namespace {

// One snippet reads every kind, so that each precision takes one build.
const char* const read_all = R"(
  void func(Index i, real3 place, real16* values, real16* curves, real16* grids, real16* images,
            integer count, integer2 pair, real gain, real2 two, real3 three, real4 four,
            real8 eight, real16 matrix, real3 option,
            real2_array weights, integer_array primes, real_array none, real_attribute others,
            real_lists groups, real_ramp ease, real3_ramp colour, real_ramp flat,
            real_field density, real3_field wind, real16_field stress,
            real_layer one, real2_layer uv, real3_layer rgb, real4_layer rgba) {
    *values = (real16)((count * pair.x + pair.y) * gain, two.y, three, four.w, eight.s7,
                       transform_point(matrix, place), transform_vector(matrix, place), option);

    real total = 0;
    for (long k = 0; k < list_size(groups, i); ++k) total += (k + 1) * get(groups, i, k);
    const real t = place.x / 4;
    *curves = (real16)(get(weights, i % weights.size), (real)get(primes, i % primes.size),
                       (real)none.size, get(others, others.size - 1 - i), (real)groups.size, total,
                       sample(ease, t), sample(colour, t), sample(flat, t), (real4)(0));

    const long x = floor(place.x), y = floor(place.y), z = floor(place.z);
    *grids = (real16)(voxel(density, x, y, z), sample_index(density, place), sample(wind, place),
                      to_index(wind, place), to_world(wind, place),
                      sample_index(stress, place).s0f, (real)wind.planes, (real)wind.rows,
                      (real)wind.columns);
    *images = (real16)(pixel(one, x, y), sample(one, place.xy), sample(uv, place.xy),
                       sample(rgb, place.xy), sample(rgba, place.xy), pixel(rgba, x, y), 0);
  })";

constexpr std::size_t size = 131;
constexpr int planes = 2, rows = 3, columns = 4;
constexpr std::size_t pixels = std::size_t{rows} * columns;
constexpr Matrix4 matrix{{{1, 2, 3, 4}, {-5, 6, 7, 8}, {9, 1, -2, 3}, {0, 0, 0, 2}}};
constexpr Matrix4 index_to_world{{{0, 2, 0, -1}, {-0.5, 0, 0, 1}, {0, 1, 4, 0.3}, {0, 0, 0, 1}}};
constexpr double4 fill{0.25, -0.5, 0.75, 1};

int through(Border border, int at, int extent) {
  while (at < 0 || at >= extent) {
    if (border == Border::constant) return -1;
    if (border == Border::clamp) return at < 0 ? 0 : extent - 1;
    if (border == Border::wrap) at += at < 0 ? extent : -extent;
    if (border == Border::mirror) at = at < 0 ? -1 - at : 2 * extent - 1 - at;
  }
  return at;
}

double curve(const Numbers& positions, const Numbers& values, std::size_t lanes, std::size_t lane,
             double t) {
  const auto value = [&](std::size_t k) { return values[k * lanes + lane]; };
  if (t <= positions.front()) return value(0);
  for (std::size_t k = 1; k < positions.size(); ++k) {
    if (t >= positions[k]) continue;
    return std::lerp(value(k - 1), value(k),
                     (t - positions[k - 1]) / (positions[k] - positions[k - 1]));
  }
  return value(positions.size() - 1);
}

/// A table with every kind, and what the snippet must make of it.
class EveryKind {
 public:
  explicit EveryKind(Precision precision) : precision_(precision) {
    offsets_.push_back(0);
    for (std::size_t i = 0; i < size; ++i) offsets_.push_back(offsets_.back() + i % 4);
    for (const char* name : {"values", "curves", "grids", "images"}) {
      table[name].attribute(std::vector<double16>(size)).precision(Precision::bits64);
    }
    table["place"].attribute({places_, 3});
    bind_values(1.1);
    bind_data();
  }

  void bind_values(double gain) {
    gain_ = gain;
    table["count"].set(7);
    table["pair"].set(int2{-3, 5});
    table["gain"].set(gain);
    table["two"].set(double2{0.1, 0.2});
    table["three"].set({0.3, 0.4, 0.5});
    table["four"].set(float4{1, 2, 3, 4.5f});
    table["eight"].set(std::array{1, 2, 3, 4, 5, 6, 7, 8});
    table["matrix"].set(matrix);
    table["option"].option({{"gravity", {0.6, -9.81, 0.7}}, {"other", {1}}}, "gravity");
  }

  void bind_data() {
    table["weights"].array({data(10), 2});
    table["primes"].array(std::vector{2, 3, 5, 7919});
    table["none"].array({});
    table["others"].attribute(data(size));
    table["groups"].lists(offsets_, data(offsets_.back()));
    table["ease"].ramp(data(5));
    table["colour"].ramp(keys_, {data(15), 3});
    table["flat"].ramp({0.625});
    table["density"].field({data(planes * pixels), 1, {planes, rows, columns}});
    table["wind"].field({data(planes * pixels * 3), 3, {planes, rows, columns}}, index_to_world);
    table["stress"].field({data(planes * pixels * 16), 16, {planes, rows, columns}});
    std::size_t lanes = 0;
    for (const char* name : {"one", "uv", "rgb", "rgba"}) {
      ++lanes;
      Elements image{data(pixels * lanes), lanes, {rows, columns}};
      const Border border = borders[lanes - 1];
      border == Border::constant ? table[name].layer(std::move(image), border, fill)
                                 : table[name].layer(std::move(image), border);
    }
  }

  void run_and_check() {
    snippet_(table);
    Numbers values, curves, grids, images;
    const Numbers places = rounded(places_, precision_);
    for (std::size_t i = 0; i < size; ++i) {
      const Point p{places[3 * i], places[3 * i + 1], places[3 * i + 2]};
      add_values(values, p);
      add_curves(curves, i, p[0] / 4);
      add_grids(grids, p);
      add_images(images, p);
    }
    EXPECT_TRUE(near(table["values"].read<double>(), values, tolerance(precision_)));
    EXPECT_TRUE(near(table["curves"].read<double>(), curves, tolerance(precision_)));
    EXPECT_TRUE(near(table["grids"].read<double>(), grids, tolerance(precision_)));
    EXPECT_TRUE(near(table["images"].read<double>(), images, tolerance(precision_)));
  }

  Bindings table;
  std::array<Border, 4> borders{Border::wrap, Border::mirror, Border::clamp, Border::constant};

 private:
  Numbers data(std::size_t count) const {
    return {data_.begin(), data_.begin() + static_cast<long>(count)};
  }

  static double product(const Matrix4& m, std::size_t row, const Point& p, double w) {
    return m[row][0] * p[0] + m[row][1] * p[1] + m[row][2] * p[2] + m[row][3] * w;
  }

  void add_values(Numbers& all, const Point& p) const {
    all.insert(all.end(), {-16 * gain_, 0.2, 0.3, 0.4, 0.5, 4.5, 8});
    for (std::size_t row = 0; row < 3; ++row) all.push_back(product(matrix, row, p, 1) / 2);
    for (std::size_t row = 0; row < 3; ++row) all.push_back(product(matrix, row, p, 0));
    all.insert(all.end(), {0.6, -9.81, 0.7});
  }

  void add_curves(Numbers& all, std::size_t i, double t) const {
    double total = 0;
    for (std::size_t k = 0; k < i % 4; ++k)
      total += static_cast<double>(k + 1) * stored_[offsets_[i] + k];
    all.insert(all.end(), {stored_[i % 5 * 2], stored_[i % 5 * 2 + 1],
                           Numbers{2, 3, 5, 7919}[i % 4], 0, stored_[size - 1 - i], size, total,
                           curve({0, 0.25, 0.5, 0.75, 1}, stored_, 1, 0, t)});
    for (std::size_t lane = 0; lane < 3; ++lane) all.push_back(curve(keys_, stored_, 3, lane, t));
    all.insert(all.end(), {0.625, 0, 0, 0, 0});
  }

  double field_at(const Point& index, int lanes, int lane) const {
    return interpolate(index, [&](int x, int y, int z) {
      const int row = std::clamp(z, 0, planes - 1) * rows + std::clamp(y, 0, rows - 1);
      return stored_[(row * columns + std::clamp(x, 0, columns - 1)) * lanes + lane];
    });
  }

  void add_grids(Numbers& all, const Point& p) const {
    const double y = (p[0] + 1) / 2;
    const Point index{(1 - p[1]) * 2, y, (p[2] - 0.3 - y) / 4};
    all.push_back(field_at({std::floor(p[0]), std::floor(p[1]), std::floor(p[2])}, 1, 0));
    all.push_back(field_at(p, 1, 0));
    for (int lane = 0; lane < 3; ++lane) all.push_back(field_at(index, 3, lane));
    all.insert(all.end(), index.begin(), index.end());
    for (std::size_t row = 0; row < 3; ++row) all.push_back(product(index_to_world, row, p, 1));
    all.insert(all.end(), {field_at(p, 16, 0), field_at(p, 16, 15), planes, rows, columns});
  }

  void add_layer(Numbers& all, const Point& place, int lanes) const {
    for (int lane = 0; lane < lanes; ++lane) {
      all.push_back(interpolate(place, [&](int x, int y, int /*z*/) {
        const int column = through(borders[lanes - 1], x, columns);
        const int row = through(borders[lanes - 1], y, rows);
        return column < 0 || row < 0 ? fill[lane]
                                     : stored_[(row * columns + column) * lanes + lane];
      }));
    }
  }

  void add_images(Numbers& all, const Point& p) const {
    const Point corner{std::floor(p[0]), std::floor(p[1]), 0};
    add_layer(all, corner, 1);
    for (int lanes = 1; lanes <= 4; ++lanes) add_layer(all, p, lanes);
    add_layer(all, corner, 4);
    all.push_back(0);
  }

  /// Most are in or near the grids, and some several periods away.
  static Numbers places() {
    Numbers all = spread(3 * size, -1.5, 4.5, 2);
    for (std::size_t k = 0; k < 60; ++k) all[k] = std::round(all[k] * 30) / 8;
    std::ranges::copy(Numbers{0, 0, 0, 4, 2, 1, 2, -1, 0, 3, 2, 1}, all.begin());
    return all;
  }

  Precision precision_;
  Snippet snippet_{read_all, "place", {.precision = precision_}};
  double gain_ = 0;
  Numbers places_ = places();
  Numbers data_ = spread(planes * pixels * 16, -1, 1, 1);
  Numbers stored_ = rounded(data_, precision_);
  Numbers keys_{0.125, 0.25, 0.5, 0.5, 0.875};
  std::vector<std::size_t> offsets_;
};

class SnippetKinds : public OnFirstSetup, public testing::WithParamInterface<Precision> {};
INSTANTIATE_TEST_SUITE_P(, SnippetKinds, every_precision, precision_name);

TEST_P(SnippetKinds, AllMatchTheHostUnderEachBorder) {
  EveryKind kinds(GetParam());
  for (int turn = 0; turn < 4; ++turn) {
    kinds.run_and_check();
    std::ranges::rotate(kinds.borders, kinds.borders.begin() + 1);
    kinds.bind_data();
  }
}

SUITE_ON_EVERY_SETUP(SnippetKindsKernelShapes);

TEST_P(SnippetKindsKernelShapes, NewValuesBuildNothingAndUnchangedDataStays) {
  EveryKind kinds(Precision::bits16);
  kinds.run_and_check();
  start_counting();
  kinds.bind_values(1.1);
  kinds.bind_data();
  kinds.run_and_check();
  EXPECT_EQ(context.stats().bytes_uploaded, 0U);

  kinds.bind_values(-2.5);
  kinds.table["flat"].ramp({0.5}, std::vector{0.625f});
  kinds.run_and_check();
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

class SnippetDefaults : public OnFirstSetup {};

TEST_F(SnippetDefaults, StandInForEveryKind) {
  Bindings table;
  table["place"].attribute(std::vector<float3>{{-7.5f, 1, 2}, {0.5f, 0.25f, 9}});
  for (const char* name : {"values", "curves", "grids", "images"}) {
    table[name].attribute(std::vector<double16>(2)).precision(Precision::bits64);
  }
  const Snippet snippet{read_all, "place"};
  const std::pair<const char*, std::size_t> counts[] = {
      {"count", 1},  {"pair", 2},    {"gain", 1},   {"two", 2},     {"three", 3},  {"four", 4},
      {"eight", 8},  {"matrix", 16}, {"option", 3}, {"weights", 4}, {"primes", 1}, {"none", 0},
      {"others", 1}, {"groups", 3},  {"ease", 1},   {"colour", 3},  {"flat", 1},   {"density", 1},
      {"wind", 3},   {"stress", 16}, {"one", 1},    {"uv", 2},      {"rgb", 3},    {"rgba", 4}};
  for (const auto& [name, count] : counts) {
    table[name].optional(tabulate<double>(count, [](std::size_t k) { return k + 2; }));
  }
  table["matrix"].optional(identity4);
  snippet(table);

  const auto second = [&](const char* name) {
    const Numbers both = table[name].read<double>();
    return Numbers(both.begin() + 16, both.end());
  };
  EXPECT_EQ(second("values"), (Numbers{14, 3, 2, 3, 4, 5, 9, 0.5, 0.25, 9, 0.5, 0.25, 9, 2, 3, 4}));
  EXPECT_EQ(second("curves"), (Numbers{4, 5, 2, 0, 2, 2, 20, 2, 2, 3, 4, 2, 0, 0, 0, 0}));
  EXPECT_EQ(second("grids"), (Numbers{2, 2, 2, 3, 4, 0.5, 0.25, 9, 0.5, 0.25, 9, 2, 17, 1, 1, 1}));
  EXPECT_EQ(second("images"), (Numbers{2, 2, 2, 3, 2, 3, 4, 2, 3, 4, 5, 2, 3, 4, 5, 0}));
}

}  // namespace
}  // namespace ossicle::test

#include "snippet/reference.hpp"

namespace ossicle::test {
namespace {

struct Marker {
  float3 place;
  int hits;
};
OSSICLE_STRUCT(Marker, place, hits)

Numbers ints_of(const std::vector<int>& values) { return {values.begin(), values.end()}; }

const Snippet& shift() {
  static const Snippet snippet{"void func(int* x, int y, int a) { *x = a * *x - y; }", "x"};
  return snippet;
}

SUITE_ON_EVERY_SETUP(SnippetKernelShapes);

TEST_P(SnippetKernelShapes, WorksOnContainersWhereTheyAre) {
  for (const std::size_t size : {0, 2, 1301}) {
    const std::vector<int> a = numbers(size), b = numbers(size, 2);
    for (const Distribution& distribution : distributions()) {
      Vector<int> x(a), y(b);
      x.distribute(distribution);
      Bindings table;
      table["x"].attribute(x);
      table["y"].attribute(std::as_const(y));
      table["a"].set(3);
      shift()(table);
      start_counting();
      subtract(out(x), x, y);
      shift()(table);
      context.finish();
      EXPECT_EQ(bytes_moved(context.stats()), 0U) << describe(distribution);
      const auto once = [&](const std::vector<int>& v) {
        return host::subtract(host::affine(v, 3, 0), b);
      };
      EXPECT_TRUE(holds(x, once(host::subtract(once(a), b)))) << describe(distribution);
    }
  }
}

TEST_P(SnippetKernelShapes, WriteBackSeesAllWrites) {
  const Snippet smooth{R"(
    void func(Index i, int_attribute x, int* next) {
      *next = get(x, (i + 1) % x.size) - get(x, (i + x.size - 1) % x.size);
    }
    int write_back(Index i, int_attribute next) { return get(next, next.size - 1 - i); })",
                       "x"};
  std::vector<int> expected = numbers(301);
  Vector<int> x(expected);
  x.distribute(Distribution::block());
  Bindings table;
  table["x"].attribute(x);
  table["next"].attribute(Numbers(301));
  for (int step = 0; step < 3; ++step) {
    smooth(table);
    expected = host::reversed(tabulate<int>(
        301, [&](std::size_t i) { return expected[(i + 1) % 301] - expected[(i + 300) % 301]; }));
  }
  EXPECT_TRUE(holds(x, expected));
}

TEST_P(SnippetKernelShapes, WritesEveryKindFromAGrid) {
  const Snippet paint{R"(
    real3 func(IndexPoint p, Index i, real_field cube, real2_layer turned, integer_lists pairs,
               real_attribute flat, global int* total) {
      set_voxel(cube, p.z, p.y, p.x, i + 0.5f);
      set_voxel(cube, p.z + 2, p.y, p.x, -1);
      if (p.z == 1) set_pixel(turned, p.y, p.x, (real2)(p.x, p.y));
      set_pixel(turned, -1, p.x, -1);
      for (long k = 0; k < list_size(pairs, i); ++k) set(pairs, i, k, 40000 * k - i);
      set(flat, flat.size - 1 - i, i);
      atomic_add(total, (int)i);
      return (real3)(p.x, p.y, p.z);
    })",
                      "places",
                      {.precision = Precision::bits16}};
  Volume<half3> places(2, 3, 5);
  Volume<float> cube(5, 3, 2);
  Vector<int> total(1);
  const Vector<int> offsets = position(indices(31), 2);
  Bindings table;
  table["places"].field(places);
  table["cube"].field(cube);
  table["turned"].layer(Matrix<double2>(5, 3));
  table["pairs"].lists(offsets, Numbers(60)).saturate();
  table["flat"].attribute(Numbers(30));
  table["total"].array(total);
  paint(table);

  const std::vector<float2> turned = table["turned"].read<float2>();
  const std::vector<int> pairs = table["pairs"].read<int>();
  const Numbers flat = table["flat"].read<double>();
  for (std::size_t i = 0; i < 30; ++i) {
    const std::size_t x = i % 5, y = i / 5 % 3, z = i / 15;
    const half3 place = places.get(i);
    EXPECT_EQ((Numbers{place.x, place.y, place.z}), (Numbers{1.0 * x, 1.0 * y, 1.0 * z}));
    EXPECT_EQ(cube(x, y, z), i + 0.5);
    EXPECT_EQ(turned[x * 3 + y], (float2{1.0f * x, 1.0f * y}));
    EXPECT_EQ(pairs[2 * i], -static_cast<int>(i));
    EXPECT_EQ(pairs[2 * i + 1], 32767);
    EXPECT_EQ(flat[29 - i], i);
  }
  EXPECT_EQ(total[0], 435);
}

class SnippetPrecisions : public OnFirstSetup, public testing::WithParamInterface<Precision> {};
INSTANTIATE_TEST_SUITE_P(, SnippetPrecisions, every_precision, precision_name);

TEST_P(SnippetPrecisions, ABindingsOwnGoesBeforeTheSnippets) {
  const Snippet add{R"(
    void func(Index i, real3* plain, real* coarse, double* fine, integer* count, real* mine,
              real step, real rough, real_array a, real_array b, int2* bytes, double* picked) {
      *plain += step;
      *coarse += step;
      *fine += 1e-9;
      *count += 1;
      *mine += step;
      *bytes = (int2)(sizeof(real), sizeof(integer));
      *picked = i == 0 ? rough : i == 1 ? get(a, 0) : get(b, 0);
    })",
                    "plain",
                    {.precision = GetParam()}};
  const Precision arithmetic = std::max(GetParam(), Precision::bits32);
  const Numbers start = spread(9, 1, 2, 3), few(start.begin(), start.begin() + 3);
  const auto stepped = [&](Numbers values, Precision storage) {
    for (double& v : values) {
      v = rounded(
          rounded(rounded(rounded(v, storage), arithmetic) + rounded(0.1, arithmetic), arithmetic),
          storage);
    }
    return values;
  };
  const double large = GetParam() == Precision::bits64   ? 1e15
                       : GetParam() == Precision::bits32 ? 1e9
                                                         : 3e4;
  Vector<double> mine(few);
  Bindings table;
  table["plain"].attribute({start, 3});
  table["coarse"].attribute(few).precision(Precision::bits16);
  table["fine"].attribute(few);
  table["count"].attribute({large, -large, 0});
  table["mine"].attribute(mine);
  table["step"].set(0.1);
  table["rough"].set(0.1).precision(Precision::bits16);
  table["a"].array({0.3}).precision(Precision::bits16);
  table["b"].array({0.3}).precision(Precision::bits64);
  table["bytes"].attribute(std::vector<int2>(3));
  table["picked"].attribute(few);
  add(table);

  EXPECT_EQ(table["plain"].read<double>(), stepped(start, GetParam()));
  EXPECT_EQ(table["coarse"].read<double>(), stepped(few, Precision::bits16));
  EXPECT_EQ(table["fine"].read<double>(), (Numbers{few[0] + 1e-9, few[1] + 1e-9, few[2] + 1e-9}));
  EXPECT_EQ(table["count"].read<double>(), (Numbers{large + 1, 1 - large, 1}));
  EXPECT_TRUE(holds(mine, stepped(few, Precision::bits64)));
  EXPECT_EQ(table["bytes"].read<int>(), std::vector(6, static_cast<int>(arithmetic) / 8));
  EXPECT_EQ(table["picked"].read<double>(),
            (Numbers{Half(0.1), Half(0.3), rounded(0.3, arithmetic)}));
}

class Snippets : public OnFirstSetup {
 protected:
  Bindings table;
};

TEST_F(Snippets, FollowThePresentOrMissingTable) {
  const Snippet weigh{R"(
    real2 func(real mass, real_field wind
    #ifdef HAS_extra
               , real extra
    #endif
    ) {
    #if defined(HAS_wind) || defined(HAS_extra)
      return (real2)(mass, voxel(wind, 0, 0, 0) + extra);
    #elif defined(HAS_mass)
      return (real2)(mass, -1);
    #else
      return (real2)(mass, -2);
    #endif
    })",
                      "result"};
  const auto result = [&] {
    weigh(table);
    return table["result"].read<double>();
  };
  table["result"].attribute(std::vector<float2>(2));
  EXPECT_TRUE(
      throws<ArgumentError>(result, {"Snippet \"func\"", "nothing is bound to `mass`, `wind`"}));

  table["mass"].optional(1.5);
  table["wind"].optional();
  EXPECT_EQ(result(), (Numbers{1.5, -2, 1.5, -2}));
  table["mass"].attribute({3, 4});
  EXPECT_EQ(result(), (Numbers{3, -1, 4, -1}));
  table["wind"].field(Volume<float>(1, 1, 1, 10.0f));
  table["extra"].optional().option({{"lift", {0.5}}}, "lift");
  EXPECT_EQ(result(), (Numbers{3, 10.5, 4, 10.5}));

  start_counting();
  table["wind"].remove();
  table["extra"].option({}, "lift");
  table["mass"].required().set(7);
  EXPECT_EQ(result(), (Numbers{7, -2, 7, -2}));
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_F(Snippets, ScaleValuesByTheTimeStep) {
  const Snippet gather_all{
      "real8 func(real a, real2 b, real c, real d, real_attribute e) {"
      "  return (real8)(a, b, c, d, get(e, 0), 0, 0); }",
      "all",
      {.precision = Precision::bits64}};
  table["all"].attribute(std::vector<double8>(1));
  table["a"].set(3);
  table["b"].set({3, -5}).time_scale(TimeScale::multiply);
  table["c"].set(3.0f).time_scale(TimeScale::divide);
  table["d"].optional(-3).time_scale(TimeScale::exp);
  table["e"].optional(7).time_scale(TimeScale::multiply);
  EXPECT_TRUE(throws<ArgumentError>([&] { gather_all(table); }, {"`b`", "no time step"}));
  for (const double dt : {0.1, -1 / 24.0}) {
    table.set_time_step(dt);
    gather_all(table);
    EXPECT_EQ(table["all"].read<double>(),
              (Numbers{3, 3 * dt, -5 * dt, 3 / dt, std::exp(-3 * dt), 7 * dt, 0, 0}));
  }
  table.set_time_step(0);
  EXPECT_TRUE(throws<ArgumentError>([&] { gather_all(table); }, {"`c`", "time step, which is 0"}));
}

TEST_F(Snippets, TakeSlicesBorrowedMemoryAndDeferredResults) {
  Vector<int> x{1, 2, 3, 4};
  std::vector<int> memory{10, 20};
  table["x"].attribute(x.slice(1, 2));
  table["y"].attribute(Vector<int>::borrow(memory.data(), 2));
  table["a"].set(2);
  const Vector<int> before = affine(x, 1, 0);
  memory[1] = 30;
  shift()(table);
  EXPECT_TRUE(holds(x, {1, -6, -24, 4}));
  EXPECT_TRUE(holds(before, {1, 2, 3, 4}));

  // The binding follows the container through an assignment.
  table["x"].attribute(x);
  table["y"].attribute(x);
  x = affine(Vector<int>{5, 6, 7}, 2, 0);
  table["a"].set(3);
  shift()(table);
  EXPECT_TRUE(holds(x, {20, 24, 28}));
}

TEST_F(Snippets, UploadAnAttributeUnlessItIsSureToBeOverwritten) {
  const Context copying = first_device(1, {.treat_as = DeviceKind::gpu});
  const Context::Scope scope(copying);
  const Snippet some{R"(
    void func(Index i, int* sure, int* own, int* inner, int* late) {
      *sure = 5;
      *own = *own + *sure;
      if (i == 0) *inner = 5;
      if (i == 1) return;
      *late = 5;
    })",
                     "sure"};
  for (const char* name : {"sure", "own", "inner", "late"}) table[name].attribute({1, 2});
  some(table);
  EXPECT_EQ(table["sure"].read<int>(), (std::vector{5, 5}));
  EXPECT_EQ(table["own"].read<int>(), (std::vector{6, 7}));
  EXPECT_EQ(table["inner"].read<int>(), (std::vector{5, 2}));
  EXPECT_EQ(table["late"].read<int>(), (std::vector{5, 2}));
  EXPECT_EQ(copying.stats().bytes_uploaded, 6 * sizeof(int));
}

TEST_F(Snippets, UploadOnlyTheRampsAndArraysThatChanged) {
  const Context copying = first_device(1, {.treat_as = DeviceKind::gpu});
  const Context::Scope scope(copying);
  const Snippet look_up{
      "real func(real t, real_ramp curve, real_array more) { return sample(curve, t) + get(more, "
      "0); }",
      "x"};
  table["x"].attribute({0});
  const auto uploaded = [&](double t, const Numbers& curve, const Numbers& more, double expected) {
    copying.reset_stats();
    table["t"].set(t);
    table["curve"].ramp(curve);
    table["more"].array(more);
    look_up(table);
    EXPECT_EQ(table["x"].read<double>(), Numbers{expected});
    return copying.stats().bytes_uploaded / sizeof(float);
  };
  EXPECT_EQ(uploaded(0.25, {0, 8}, {10}, 12), 3U);
  EXPECT_EQ(uploaded(0.5, {0, 8}, {10}, 14), 0U);
  EXPECT_EQ(uploaded(0.5, {0, 8}, {20}, 24), 1U);
  EXPECT_EQ(uploaded(std::nan(""), {1, 2, 3, 4}, {20}, 21), 4U);
  EXPECT_EQ(new_programs(copying.stats()), 0U);
}

TEST_F(Snippets, KeptValuesStartAnewWhenTheyAreBoundAgain) {
  const std::vector<int> start{1, 2, 3};
  table["y"].attribute({0, 0, 0});
  table["a"].set(2);
  for (int round = 0; round < 2; ++round) {
    table["x"].attribute(start);
    shift()(table);
    shift()(table);
    EXPECT_EQ(table["x"].read<double>(), ints_of(host::affine(start, 4, 0)));
  }
}

TEST_F(Snippets, TakeStructsFlagsAndTheViewsOfAnySkeleton) {
  const Snippet mark{Source(R"(
    float sample(float v) { return 2 * v; }
    void hit(Marker* markers, Marker by, bool on, bool* seen, const real* size, real* ignored,
             float_matrix_t grid, constant uchar* bytes, real4_layer picture, real hit) {
      markers->place += by.place + sample(*size);
      markers->hits += on ? by.hits + bytes[1] + get(grid, 1, 0) + pixel(picture, 9, 9).w : 0;
      *seen = markers->hits > 1000;
      *ignored += hit;
    }
    void finish(Marker* markers, real ignored) { markers->hits *= ignored; })")
                         .uses<Marker>()
                         .entry("hit"),
                     "markers",
                     {.write_back = "finish"}};
  Vector<Marker> markers{{{1, 2, 3}, 0}, {{4, 5, 6}, 1000}};
  Vector<bool> seen(2);
  const Matrix<uchar4> picture(1, 1, uchar4{0, 0, 0, 200});
  table["markers"].attribute(markers);
  table["by"].set(Marker{{10, 20, 30}, 1});
  table["on"].set(true);
  table["seen"].attribute(seen);
  table["size"].set(0.25);
  table["ignored"].optional(2);
  table["grid"].layer({Numbers{0, 30}, 1, {2, 1}});
  table["bytes"].array({0, 4});
  table["picture"].layer(picture);
  table["hit"].set(1);
  mark(table);
  EXPECT_EQ(markers[1].place, (float3{14.5f, 25.5f, 36.5f}));
  EXPECT_EQ(markers[0].hits, 470);
  EXPECT_EQ(markers[1].hits, 2470);
  EXPECT_FALSE(seen[0]);
  EXPECT_TRUE(seen[1]);
}

TEST_F(Snippets, ServeThreadsWithTablesOfTheirOwn) {
  const Snippet shared{"void func(int* x, int y, int a) { *x = a * *x - y; }", "x"};
  std::vector<std::vector<int>> results(4);
  in_threads(context, 4, [&](int thread) {
    Bindings own;
    own["x"].attribute(numbers(100, thread));
    own["y"].attribute(std::vector<int>(100));
    own["a"].set(thread);
    shared(own);
    results[thread] = own["x"].read<int>();
  });
  for (int thread = 0; thread < 4; ++thread) {
    EXPECT_EQ(results[thread], host::affine(numbers(100, thread), thread, 0));
  }
}

TEST(SnippetHalves, RoundToTheNearestEven) {
  for (unsigned bits = 0; bits < 0x7C00; ++bits) {
    const auto at = [](unsigned pattern) -> double {
      return std::bit_cast<Half>(static_cast<std::uint16_t>(pattern));
    };
    const double middle = (at(bits) + (bits == 0x7BFF ? 65536 : at(bits + 1))) / 2;
    ASSERT_EQ(Half(-at(bits)).bits, bits | 0x8000);
    ASSERT_EQ(Half(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(middle, 1e9)).bits, bits + 1);
  }
  EXPECT_EQ(Half(1).bits, 0x3C00);
  EXPECT_EQ(Half(0x1p-24).bits, 1);
  EXPECT_EQ(Half(1e300), std::numeric_limits<float>::infinity());
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(std::nan("")))));
}

class SnippetCorners : public OnFirstSetup {
 protected:
  Bindings table;
};

TEST_F(SnippetCorners, TheWriteBackOutlivesTheFormThatWasGiven) {
  table["x"].attribute(Numbers{1, 2, 3});
  Snippet("void func(real* x) { *x += 1; } void write_back(Index i, real* x) { *x *= i; }",
          "x")(table);
  EXPECT_EQ(table["x"].read<double>(), (Numbers{0, 3, 8}));
}

TEST_F(SnippetCorners, WhatIsReadAndUsedIsJudgedForTheDevice) {
  const Context::Scope use{same_devices({.treat_as = DeviceKind::cpu})};
  const Snippet snippet{R"(
    void func(int* x, int more) {
    #ifdef OSSICLE_CPU
      *x += more;
    #else
      *x = 0;
    #endif
    })",
                        "x"};
  Vector<int> x{1, 2, 3};
  table["x"].attribute(x);
  table["more"].optional();
  EXPECT_TRUE(throws<ArgumentError>([&] { snippet(table); }, {"`more` is optional and missing"}));
  table["more"].set(10);
  snippet(table);
  EXPECT_TRUE(holds(x, {11, 12, 13}));
}

TEST_F(SnippetCorners, LanesThatAreLeftAloneAreNotRounded) {
  Vector<double2> fine{{0.1, 0.2}, {0.3, 0.4}};
  Vector<int> large{16'777'217, 3};
  table["fine"].attribute(fine);
  table["large"].attribute(large);
  Snippet(
      "void func(Index i, real2* fine, real* large) { if (i > 0) { fine->y = 5; *large *= 2; } }",
      "fine")(table);
  EXPECT_TRUE(holds(fine, {{0.1, 0.2}, {0.3, 5}}));
  EXPECT_TRUE(holds(large, {16'777'217, 6}));
}

TEST_F(SnippetCorners, ASourceMayBeNamed) {
  const TemporaryFolder folder;
  folder.write("twice.cl", "void func(int* x) { x[0] *= 2; }");
  table["x"].attribute({1, 2});
  Snippet(Source::named("twice.cl").include_folder(folder.path()), "x")(table);
  EXPECT_EQ(table["x"].read<int>(), (std::vector{2, 4}));
}

}  // namespace
}  // namespace ossicle::test

// Element types and their layouts.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Body {
  float3 position;
  float mass;
  bool operator==(const Body&) const = default;
};
OSSICLE_STRUCT(Body, position, mass)

struct Record {
  char tag;
  double weight;
  int counts[3];
  Body body;
  std::array<short, 2> pair;
  bool operator==(const Record&) const = default;
};
OSSICLE_STRUCT(Record, tag, weight, counts, body, pair)

struct Span {
  int begin;
  int length;
};
OSSICLE_STRUCT(Span, begin, length)

struct Undescribed {
  int count;
  float mean;
};

struct ThreeFloats {
  float x, y, z;
};

namespace other {
struct Span {
  float width;
};
OSSICLE_STRUCT(Span, width)
}  // namespace other

enum class Level : std::uint8_t { none = 0, low = 1, high = 200 };

static_assert(sizeof(float3) == 16);
static_assert(alignof(float3) == 16);
static_assert(!std::is_same_v<float3, float4>);
static_assert(sizeof(uchar3) == 4 && sizeof(double16) == 128 && alignof(long2) == 16);
static_assert(std::is_same_v<vector_types::float3, ossicle::float3>);
static_assert(std::is_same_v<Index, std::int64_t>);
static_assert(std::is_same_v<decltype(IndexPoint::z), Index>);

SUITE_ON_EVERY_SETUP(ElementTypes);

TEST_P(ElementTypes, ANestedStructSurvivesAMap) {
  const Map<Record(Record)> map{R"(Record func(Record r) {
    r.tag += 1;
    r.weight *= 2;
    r.counts[2] += r.counts[0];
    r.body.position = r.body.position.zyx;
    r.body.mass += r.pair[1];
    return r;
  })"};
  std::vector<Record> records = tabulate<Record>(301, [](std::size_t index) {
    const auto i = static_cast<short>(index);
    const auto f = static_cast<float>(index);
    return Record{static_cast<char>(i % 100), i + 0.1, {i, 2, 3}, {{f, -f, 7}, f / 2}, {5, i}};
  });
  const Vector<Record> result = map(Vector<Record>(records));
  for (Record& r : records) {
    r.tag += 1;
    r.weight *= 2;
    r.counts[2] += r.counts[0];
    std::swap(r.body.position.x, r.body.position.z);
    r.body.mass += static_cast<float>(r.pair[1]);
  }
  EXPECT_TRUE(holds(result, records));
}

TEST_P(ElementTypes, InputsAndResultsOfEveryWidthMix) {
  const Zip<std::tuple<bool, short3>(Level, bool, char, short3, long long)> zip{R"(
    typedef struct { bool flag; short3 lanes; } Result;
    Result func(uchar level, bool flag, char small, short3 lanes, long wide) {
      Result r = {flag != (level == 200), lanes.zxy + (short3)(small, wide >> 40, 0)};
      return r;
    })"};
  const std::size_t size = 1001;
  Vector<Level> levels(size);
  Vector<bool> flags(size);
  Vector<char> smalls(size);
  Vector<short3> lanes(size);
  Vector<long long> wides(size);
  for (short i = 0; i < short{size}; ++i) {
    levels[i] = i % 3 == 0 ? Level::high : Level::low;
    flags[i] = i % 5 == 0;
    smalls[i] = static_cast<char>(-(i % 100));
    lanes[i] = {1, i, 3};
    wides[i] = static_cast<long long>(i) << 40;
  }
  const auto [new_flags, new_lanes] = zip(levels, flags, smalls, lanes, wides);
  for (short i = 0; i < short{size}; ++i) {
    ASSERT_EQ(new_flags[i], (i % 5 == 0) != (i % 3 == 0)) << i;
    ASSERT_EQ(new_lanes[i], (short3{static_cast<short>(3 - i % 100), static_cast<short>(1 + i), i}))
        << i;
  }
}

using StructSources = OnFirstSetup;

TEST_F(StructSources, MayComeFromUsesOrFromTheSourceItself) {
  const Zip<int(Span, Undescribed)> zip{Source(R"(
    typedef struct { int begin; int length; } Span;
    typedef struct { int count; float mean; } Undescribed;
    int func(Span span, Undescribed u, Body body, Body_vector_t bodies, struct Body tagged) {
      return span.begin - span.length + u.count * u.mean + body.mass + get(bodies, 1).position.z +
             tagged.position.y;
    })")
                                            .uses<Body>()};
  const Body body{{1, 20, 300}, 4000};
  EXPECT_TRUE(holds(zip(Vector<Span>{{5, 1}, {9, 2}}, Vector<Undescribed>{{2, 3.0F}, {4, 0.5F}},
                        body, Vector<Body>{Body{}, body}, body),
                    {4330, 4329}));
}

TEST_F(StructSources, AreCheckedAtTheCallWhenTheyAreExtras) {
  const Map<int(int)> map{R"(
    typedef struct { int begin; float length; } Span;
    int func(int v, Span span, __global const Span* spans) { return v; })"};
  EXPECT_TRUE(throws<ArgumentError>([&] { map(Vector<int>(3), Span{}, Vector<Span>(1)); },
                                    {"span", "length"}));
}

template <class T>
testing::AssertionResult refused_type(const Source& source, Words words) {
  return throws<SourceError>([&] { const Map<int(T)> map{source}; }, words);
}

std::string with_span(const std::string& members) {
  return "typedef struct { " + members + " } Span; int func(Span s) { return 0; }";
}

TEST(StructLayouts, AMismatchNamesTheMember) {
  EXPECT_TRUE(refused_type<Span>(with_span("int begin; float length;"), {"length"}));
  EXPECT_TRUE(refused_type<Span>(with_span("uint begin; int length;"), {"begin"}));
  EXPECT_TRUE(refused_type<Span>(with_span("int begin;"), {"length"}));
  EXPECT_TRUE(refused_type<Span>(with_span("int begin, length, surplus;"), {"surplus"}));
  EXPECT_TRUE(refused_type<Span>(with_span("int length, begin;"), {"begin"}));
  EXPECT_TRUE(refused_type<Span>(with_span("int begin; int length __attribute__((aligned(8)));"),
                                 {"length"}));
  EXPECT_TRUE(refused_type<Record>(R"(
    typedef struct { float4 position; float mass; } Body;
    typedef struct { char tag; double weight; int counts[3]; Body body; short pair[2]; } Record;
    int func(Record r) { return 0; })",
                                   {"position"}));
}

TEST(StructLayouts, TwelveBytesDoNotStandInForFloat3) {
  EXPECT_TRUE(
      refused_type<ThreeFloats>("int func(float3 v) { return 0; }", {"ThreeFloats", "float3"}));
}

TEST(StructLayouts, AnUndescribedStructNeedsADefinitionOfItsSizeAndAlignment) {
  EXPECT_TRUE(refused_type<Undescribed>("int func(Undescribed u) { return 0; }", {"Undescribed"}));
  for (const std::string members : {"int a, b, c;", "long a;"}) {
    EXPECT_TRUE(refused_type<Undescribed>(
        "typedef struct { " + members + " } Undescribed; int func(Undescribed u) { return 0; }",
        {"Undescribed"}));
  }
}

TEST(StructLayouts, AStructOutsideTheSignatureIsInvisibleWithoutUses) {
  EXPECT_TRUE(refused_type<int>("int func(int v, Body body) { return v; }", {"Body"}));
}

TEST(StructLayouts, TwoTypesCannotShareAName) {
  EXPECT_TRUE(
      refused_type<Span>(Source("int func(Span s) { return 0; }").uses<other::Span>(), {"Span"}));
}

}  // namespace
}  // namespace ossicle::test

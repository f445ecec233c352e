// What a CPU runs as vector code, or hands on between its threads.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Span {
  bool any;
  short ends[2];
  std::int64_t total;
  int2 first;
};
OSSICLE_STRUCT(Span, any, ends, total, first);

using VectorKernelShapes = OnFirstSetup;
using VectorCode = OnFirstSetup;

template <class T>
void check_latest(const std::string& type, std::size_t size) {
  const Scan<T(T)> latest{type + " func(" + type + " a, " + type +
                          " b) { return b != 0 ? b : a; }"};
  const std::vector<T> data =
      tabulate<T>(size, [](std::size_t i) { return static_cast<T>(i * i % 23 < 3 ? i % 100 : 0); });
  const auto later = [](T a, T b) { return b != 0 ? b : a; };
  std::vector<T> inclusive(size), exclusive(size);
  std::inclusive_scan(data.begin(), data.end(), inclusive.begin(), later);
  std::exclusive_scan(data.begin(), data.end(), exclusive.begin(), T{7}, later);
  EXPECT_TRUE(holds(latest.inclusive(Vector<T>(data)), inclusive)) << type;
  EXPECT_TRUE(holds(latest.exclusive(Vector<T>(data), 7), exclusive)) << type;
}

TEST_F(VectorKernelShapes, ScanInOrder) { check_latest<int>("int", 1001); }

TEST_F(VectorCode, ScansNumbersOfEveryWidthInOrder) {
  check_latest<std::uint8_t>("uchar", 400'003);
  check_latest<float>("float", 200'003);
  check_latest<std::int64_t>("long", 100'003);
}

TEST_F(VectorCode, FoldsEveryMemberOfAStructInOrder) {
  const Reduce<Span(Span)> join{R"(Span func(Span a, Span b) {
    return (Span){a.any | b.any, {a.ends[0], b.ends[1]}, a.total + b.total, a.first};
  })"};
  for (const int size : {1, 255, 256, 257, 100'003}) {
    const Vector<Span> spans(tabulate<Span>(size, [&](std::size_t i) {
      const auto n = static_cast<short>(i % 1000);
      return Span{i == size / 2U, {n, n}, std::int64_t{n} << 32, {n + 3, n - 4}};
    }));
    std::int64_t total = 0;
    for (const Span& span : spans.read()) total += span.total;
    const Span found = join(spans);
    EXPECT_TRUE(found.any);
    EXPECT_EQ(found.ends[0], 0);
    EXPECT_EQ(found.ends[1], (size - 1) % 1000);
    EXPECT_EQ(found.total, total);
    EXPECT_EQ(found.first, (int2{3, -4}));
  }
}

TEST_F(VectorCode, ScansTheSameWhileThreadsAreHeldUp) {
  const Scan<float(float)> add{float_sum.source()};
  const std::vector<float> data = fractions(3'000'001);
  const Vector<float> expected = add.inclusive(Vector<float>(data));
  const std::vector<float> bits(expected.begin(), expected.end());
  std::vector<std::jthread> rivals;
  const std::size_t count = std::size_t{2} * std::thread::hardware_concurrency();
  rivals.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    rivals.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  for (int round = 0; round < 30; ++round) {
    Vector<float> x(data);
    add.inclusive(out(x), x);
    ASSERT_TRUE(std::ranges::equal(x.read(), bits)) << round;
  }
}

TEST_F(VectorCode, HasPortableTwins) {
  const Context::Scope use{same_devices({.vendor_paths = false})};
  const std::vector<int> data = numbers(1'000'003);
  const Vector<int> x(data);
  EXPECT_TRUE(holds(composing.inclusive(x), host::composing(data)));
  Context::current().reset_stats();
  EXPECT_EQ(sum(x).value(), host::sum(data));
  EXPECT_GE(Context::current().stats().launches, 2U);
}

}  // namespace
}  // namespace ossicle::test

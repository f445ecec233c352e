// Every way to call a skeleton takes extras by name. Each function has two, and each call gives
// them in the other order.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class NamedExtras : public OnFirstSetup {
 protected:
  /// `call(extras...)` gives `expected` by name, and refuses each mistake before any launch.
  template <class Call>
  void check(const Call& call, const std::vector<int>& expected) {
    start_counting();
    const auto refuses = [&](const char* first, const char* second, Words words) {
      return throws<ArgumentError>([&] { call(arg(first, 1), arg(second, 10)); }, words);
    };
    EXPECT_TRUE(refuses("low", "hihg", {"\"func\"", "`hihg`", "did you mean `high`"}));
    EXPECT_TRUE(refuses("low", "low", {"\"func\"", "`low`", "twice"}));
    EXPECT_EQ(context.stats().launches, 0U);
    const auto result = call(arg("high", 10), arg("low", 3));
    EXPECT_EQ(std::vector<int>(result.begin(), result.end()), expected);
  }

  static Matrix<int> square() {
    Matrix<int> matrix(2, 2);
    std::ranges::copy(std::array{1, 2, 4, 9}, matrix.begin());
    return matrix;
  }

  // Associative: it adds with 7 as the price of each step.
  const char* const add =
      "int func(int a, int b, int low, int high) { return a + b + high - low; }";
  const Vector<int> x{1, 12, 4, 9}, keys{5, 5, 6, 6};
  Vector<int> y, z;
};

TEST_F(NamedExtras, MapAndZip) {
  const Map<int(int)> map{"int func(int v, int low, int high) { return clamp(v, low, high); }"};
  check([&](auto... named) { return map(x, named...); }, {3, 10, 4, 9});
  check([&](auto... named) { return map(out(y), x, named...); }, {3, 10, 4, 9});
  const Zip<int(int, int)> zip{add};
  check([&](auto... named) { return zip(x, keys, named...); }, {13, 24, 17, 22});
}

TEST_F(NamedExtras, Reduce) {
  const Reduce<int(int)> fold{add};
  check([&](auto... named) { return std::array{fold(x, named...).value()}; }, {47});
  check([&](auto... named) { return fold.rows(square(), named...); }, {10, 20});
  check([&](auto... named) { return fold.columns(out(y), square(), named...); }, {12, 18});
  check([&](auto... named) { return std::get<1>(fold.by_key(keys, x, named...)); }, {20, 20});
  check([&](auto... named) { return std::get<1>(fold.by_key(out(y), out(z), keys, x, named...)); },
        {20, 20});
}

TEST_F(NamedExtras, Scan) {
  const Scan<int(int)> scan{add};
  check([&](auto... named) { return scan.inclusive(x, named...); }, {1, 20, 31, 47});
  check([&](auto... named) { return scan.exclusive(x, 100, named...); }, {100, 108, 127, 138});
  check([&](auto... named) { return scan.exclusive(out(y), x, 0, named...); }, {0, 8, 27, 38});
  check([&](auto... named) { return scan.inclusive_by_key(keys, x, named...); }, {1, 20, 4, 20});
  check([&](auto... named) { return scan.exclusive_by_key(keys, x, 0, named...); }, {0, 8, 0, 11});
  check([&](auto... named) { return scan.exclusive_by_key(out(y), keys, x, 0, named...); },
        {0, 8, 0, 11});
}

TEST_F(NamedExtras, Stencil) {
  const Stencil<int(int)> step{
      "int func(int_window w, int low, int high) { return at(w, 1) + high - low; }"};
  check([&](auto... named) { return step(x, named...); }, {19, 11, 16, 16});
  const auto iterated = [&](auto how_long) {
    return [&, how_long](auto... named) {
      step.iterate(y = x, how_long, named...);
      return y;
    };
  };
  check(iterated(2), {18, 23, 23, 23});
  check(iterated(until([](const auto& now) { return now[1] > 20; })), {18, 23, 23, 23});
  check(iterated(until([](const auto& /*now*/, const auto& before) { return before[0] > 1; })),
        {18, 23, 23, 23});
}

TEST_F(NamedExtras, AllPairs) {
  const AllPairs<int(int, int)> lines{R"(int func(int_line a, int_line b, int low, int high) {
    return get(a, 0) * low + get(b, 1) * high;
  })"};
  check([&](auto... named) { return lines(square(), square(), named...); }, {43, 93, 52, 102});

  // Both functions have `low`, and get the one argument.
  const AllPairs<int(int, int)> pairs{
      Reduce<int(int)>{add},
      Zip<int(int, int)>{"int func(int a, int b, int low) { return a * b * low; }"}};
  Matrix<int> product;
  check([&](auto... named) { return pairs(out(product), square(), square(), named...); },
        {34, 67, 127, 274});
}

TEST_F(NamedExtras, FilterAndUnique) {
  const Filter<int> within{"bool func(int v, int low, int high) { return low < v && v < high; }"};
  check([&](auto... named) { return within(x, named...); }, {4, 9});
  check([&](auto... named) { return within(out(y), x, named...); }, {4, 9});
  check([&](auto... named) { return std::get<1>(within.partition(x, named...)); }, {1, 12});
  check([&](auto... named) { return std::get<1>(within.partition(out(y), out(z), x, named...)); },
        {1, 12});
  const Unique<int> near{
      "bool func(int a, int b, int low, int high) { return low < b - a && b - a < high; }"};
  check([&](auto... named) { return near(x, named...); }, {1, 12, 4});
}

TEST_F(NamedExtras, Sort) {
  const Sort<int> sort{
      "bool func(int a, int b, int low, int high) { return a * low % high < b * low % high; }"};
  check([&](auto... named) { return sort(x, named...); }, {4, 1, 12, 9});
  check([&](auto... named) { return std::get<1>(sort.by_key(x, keys, named...)); }, {6, 5, 5, 6});
}

TEST_F(NamedExtras, Histogram) {
  const Histogram<int> bin{"int func(int v, int low, int high) { return (v > low) + (v > high); }"};
  check([&](auto... named) { return bin(x, 3, named...); }, {1, 2, 1});
  check([&](auto... named) { return bin.weighted(x, keys, 3, named...); }, {5, 12, 5});
}

TEST_F(NamedExtras, AnyKindOfArgumentMayFollowThoseByPosition) {
  Vector<int> bins(2);
  tally(x, arg("count", Scalar<uint>(2)), arg("bins", out(bins)));
  EXPECT_TRUE(holds(bins, {2, 2}));
  const std::string name = "table";
  const Vector<int> backwards = gather(indices(2), arg("last", 1), arg(name, Vector<int>{7, 8}));
  EXPECT_TRUE(holds(backwards, {8, 7}));
  EXPECT_TRUE(holds(affine(x, 2, arg("term", 1)), {3, 25, 9, 19}));
}

TEST_F(NamedExtras, MistakesNameTheParameter) {
  const auto refused = [](Action call, Words words) { return throws<ArgumentError>(call, words); };
  EXPECT_TRUE(refused([&] { affine(x, arg("term", 1)); }, {"Map \"affine\"", "`factor`"}));
  EXPECT_TRUE(refused([&] { affine(x, arg("term", 1), 2); }, {"argument 3", "no name"}));
  EXPECT_TRUE(refused([&] { affine(x, 1, arg("factor", 2)); }, {"`factor`", "twice"}));
  EXPECT_TRUE(refused([&] { affine(x, 1, 2, arg("v", 2)); }, {"`v`", "is an input"}));
  EXPECT_TRUE(refused([&] { affine(x, 1, arg("", 2)); }, {"no parameter"}));
  EXPECT_TRUE(refused([&] { affine(x, arg("term", 0.5), arg("factor", 1)); },
                      {"argument 2", "0.5", "`term`"}));
  EXPECT_TRUE(refused([&] { Sort<int>()(x, arg("low", 1)); }, {"Sort", "`low`"}));
  EXPECT_TRUE(refused([&] { Unique<int>()(x, arg("low", 1)); }, {"Unique", "`low`"}));
}

}  // namespace
}  // namespace ossicle::test

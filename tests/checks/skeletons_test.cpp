// One bad index among many good ones, in each skeleton and kernel shape.

#include <ossicle/accumulate.hpp>
#include <ossicle/image.hpp>
#include <ossicle/program.hpp>
#include <ossicle/snippet.hpp>
#include <ossicle/sort.hpp>

#include "checks/checks.hpp"

namespace ossicle::test {
namespace {

constexpr std::size_t size = 40'003;
constexpr int bad_place = 1'000'000'007;

class CheckedSkeletons : public OnEverySetup {
 protected:
  /// `read(places)` makes a call and reads its result, which it compares unless that throws.
  void check(const std::function<void(const Vector<int>&)>& read) {
    read(Vector<int>(places));
    for (const std::size_t at : {std::size_t{0}, size / 2, size - 1}) {
      std::vector<int> spoilt = places;
      spoilt[at] = 1000 + bad_place;
      const Vector<int> input(spoilt);
      EXPECT_TRUE(misses(1, bad_place, entries.size(), [&] { read(input); })) << "at " << at;
      EXPECT_TRUE(holds(input, spoilt));
    }
    EXPECT_TRUE(holds(table, entries));
  }

  /// A rank's own read would throw on that rank alone.
  template <class C>
  testing::AssertionResult gives(const C& result,
                                 const std::vector<typename C::value_type>& expected) const {
    if (on_ranks != nullptr) context.finish();
    return holds(result, expected);
  }

  /// Places count from 1000, so that a zero in some padding would be a bad one.
  int entry(int place) const { return entries[place - 1000]; }

  const std::vector<int> entries = numbers(100);
  const Vector<int> table{entries};
  const std::vector<int> places = host::affine(places_in(entries.size(), size), 1, 1000);
  const std::vector<int> found =
      tabulate<int>(size, [&](std::size_t i) { return entry(places[i]); });
  const Map<int(int)> look_up{"int func(int k, global const int* t) { return t[k - 1000]; }"};
};
INSTANTIATE_TEST_SUITE_P(, CheckedSkeletons, testing::ValuesIn(device_setups()), setup_name);

TEST_P(CheckedSkeletons, Map) {
  check([&](const Vector<int>& k) { EXPECT_TRUE(gives(look_up(k, table), found)); });
}

TEST_P(CheckedSkeletons, ProducerOfAFold) {
  check([&](const Vector<int>& k) { EXPECT_EQ(sum(look_up(k, table)).value(), host::sum(found)); });
  check([&](const Vector<int>& k) {
    EXPECT_TRUE(gives(composing.inclusive(look_up(k, table)), host::composing(found)));
  });
}

TEST_P(CheckedSkeletons, ReduceAndScan) {
  const char* source =
      "int func(int a, int b, int_vector_t t) { return get(t, b - 1000) > get(t, a - 1000) ? b : "
      "a; }";
  std::vector<int> best = places;
  for (std::size_t i = 1; i < size; ++i)
    if (found[i] <= entry(best[i - 1])) best[i] = best[i - 1];
  const Reduce<int(int)> largest{source};
  const Scan<int(int)> so_far{source};
  check([&](const Vector<int>& k) { EXPECT_EQ(largest(k, table).value(), best.back()); });
  check([&](const Vector<int>& k) { EXPECT_TRUE(gives(so_far.inclusive(k, table), best)); });
}

TEST_P(CheckedSkeletons, FilterAndHistogram) {
  const Filter<int> positive{"bool func(int k, global const int* t) { return t[k - 1000] > 0; }"};
  const Histogram<int> signs{"int func(int k, global const int* t) { return t[k - 1000] > 0; }"};
  std::vector<int> kept = places;
  std::erase_if(kept, [&](int k) { return entry(k) <= 0; });
  check([&](const Vector<int>& k) { EXPECT_TRUE(gives(positive(k, table), kept)); });
  check([&](const Vector<int>& k) {
    EXPECT_TRUE(gives(signs(k, 2, table), {size - kept.size(), kept.size()}));
  });
}

TEST_P(CheckedSkeletons, Comparator) {
  const Sort<int> by_entry{
      "bool func(int a, int b, global const int* t) { return t[a - 1000] < t[b - 1000]; }"};
  std::vector<int> sorted = places;
  std::ranges::stable_sort(sorted, {}, [&](int k) { return entry(k); });
  check([&](const Vector<int>& k) { EXPECT_TRUE(gives(by_entry(k, table), sorted)); });
}

TEST_P(CheckedSkeletons, Stencil) {
  const Stencil<int(int)> change{
      "int func(int_window w, global const int* t) { return t[at(w, 1) - 1000] - t[at(w, 0) - "
      "1000]; }"};
  const auto expected = tabulate<int>(
      size, [&](std::size_t i) { return found[std::min(i + 1, size - 1)] - found[i]; });
  check([&](const Vector<int>& k) { EXPECT_TRUE(gives(change(k, table), expected)); });
}

TEST_P(CheckedSkeletons, StencilSteps) {
  const Stencil<int(int)> climb{
      "int func(int_window w, int_vector_t t) { const int a = at(w, 0), b = at(w, 1); "
      "return get(t, b - 1000) > get(t, a - 1000) ? b : a; }"};
  std::vector<int> expected = places;
  for (int step = 0; step < 20; ++step) {
    for (std::size_t i = 0; i + 1 < size; ++i)
      if (entry(expected[i + 1]) > entry(expected[i])) expected[i] = expected[i + 1];
  }
  check([&](const Vector<int>& k) {
    Vector<int> cells = k;
    climb.iterate(cells, 20, table);
    EXPECT_TRUE(gives(cells, expected));
  });
}

TEST_P(CheckedSkeletons, StencilBeyondItsReach) {
  const Stencil<int(int)> shift{"int func(int_window w, int d) {\nreturn at(w, d); }",
                                {.reach = 1}};
  const Vector<int> x{1, 2, 3};
  EXPECT_TRUE(gives(shift(x, 1), {2, 3, 3}));
  EXPECT_TRUE(misses(2, 2, 1, [&] { gives(shift(x, 2), {}); }, {"dx = 2", "reach of 1"}));
  EXPECT_TRUE(misses(2, -9, 1, [&] { gives(shift(x, -9), {}); }));
}

class CheckedFronts : public OnFirstSetup {};

TEST_F(CheckedFronts, AllPairs) {
  const AllPairs<int(int, int)> product{
      "int func(int_line r, int_line c, int k) {\nreturn get(r, k) * get(c, k); }"};
  const Reduce<int(int)> plus{"int func(int a, int b) { return a + b; }", 0};
  const Zip<int(int, int)> divide{"int func(int a, int b) { return a / b; }"};
  const AllPairs<int(int, int)> quotients{plus, divide};
  // No padding may reach the function, or it would divide by that.
  const Matrix<int> a(37, 3, 6);
  Matrix<int> b(3, 41, 2);
  EXPECT_TRUE(holds(product(a, b, 2), std::vector(a.rows() * b.columns(), 12)));
  EXPECT_TRUE(misses(2, 3, 3, [&] { product(a, b, 3).read(); }, {"`r`"}));
  EXPECT_TRUE(holds(quotients(a, b), std::vector(a.rows() * b.columns(), 9)));
  b(2, 40) = 0;
  EXPECT_TRUE(throws<IndexError>([&] { quotients(a, b).read(); }, {"divided by zero"}));
}

TEST_F(CheckedFronts, Accumulate) {
  const Accumulate<int(int, Index)> stack{
      "int func(int sum, Index i, int_vector_t frame) {\nreturn sum + get(frame, i); }"};
  Vector<int> total(100, 0);
  for (int k = 0; k < 3; ++k) stack(out(total), Vector<int>(100, 2));
  EXPECT_TRUE(holds(total, std::vector(100, 6)));
  stack(out(total), Vector<int>(99, 2));
  stack(out(total), Vector<int>(100, 2));
  EXPECT_TRUE(misses(2, 99, 99, [&] { total.read(); }));

  // A cell of the type Index is no position.
  const Accumulate<Index(Index, Index)> follow{
      "Index func(Index cell, Index i, int_vector_t frame) { return get(frame, cell); }"};
  Vector<Index> cells{0, 7};
  follow(out(cells), Vector<int>{1, 0});
  EXPECT_TRUE(misses(1, 7, 2, [&] { cells.read(); }));
}

TEST_F(CheckedFronts, Snippets) {
  const Snippet pick{R"(integer func(integer way, integer k, integer_array a, integer_lists l) {
      if (way == 2) return get(a, k);
      if (way == 3) return get(l, 0, k);
      return list_size(l, k);
    })",
                     "x"};
  const auto run = [&](int way, int k) {
    Bindings table;
    table["x"].attribute(std::vector{0});
    table["a"].array(std::vector{5, 6, 7});
    table["l"].lists(std::vector{0, 2, 3}, std::vector{1, 2, 3});
    table["way"].set(way);
    table["k"].set(k);
    pick(table);
    return table["x"].read<int>().at(0);
  };
  EXPECT_EQ(run(2, 2), 7);
  EXPECT_EQ(run(3, 1), 2);
  EXPECT_EQ(run(4, 1), 1);
  EXPECT_TRUE(misses(2, 3, 3, [&] { run(2, 3); }, {"Snippet", "`a`"}));
  EXPECT_TRUE(misses(3, 2, 2, [&] { run(3, 2); }));
  EXPECT_TRUE(misses(4, -1, 2, [&] { run(4, -1); }));
}

TEST_F(CheckedFronts, Images) {
  const Map<void(int)> mark{R"(void func(int x, write_only image2d_t to) {
    write_imagef(to, (int2)(x, 1), (float4)x); })"};
  const Map<float(int)> read{R"(float func(int x, read_only image2d_t from, sampler_t s) {
    return read_imagef(from, (int2)(x, 1)).x + read_imagef(from, (int2)(0, x - 1)).x; })"};
  Image2D image(Matrix<float>(2, 3, 10.0F));
  mark(Vector<int>{2}, out(image));
  EXPECT_TRUE(holds(read(Vector<int>{2}, image, Sampler{}), {12.0F}));
  EXPECT_TRUE(misses(2, -1, 2, [&] { read(Vector<int>{0}, image, Sampler{}).read(); }, {"row"}));
  mark(Vector<int>{3}, out(image));
  EXPECT_TRUE(misses(2, 3, 3, [&] { context.finish(); }, {"column", "`to`"}));
}

TEST_F(CheckedFronts, LocalMemoryAndBarriers) {
  const Map<int(int)> exchange{R"(int func(int k, local int* shared) {
      for (int round = 0; round < 3; ++round) {
        shared[k] += 1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      return shared[get_local_id(0)];
    })",
                               {.work_group_size = 4}};
  const Context one = first_device(1);
  const Context::Scope use(one);
  EXPECT_TRUE(holds(exchange(Vector<int>{3, 2, 1, 0}, local(16)), {3, 3, 3, 3}));
  EXPECT_TRUE(misses(3, 4, 4, [&] { exchange(Vector<int>{3, 4, 1, 0}, local(16)).read(); }));
}

TEST_F(CheckedFronts, KernelsThatAskForIt) {
  const Program program{Source{R"(kernel void turn(global int* y, int shift) {
      local int held[4];
      held[get_local_id(0)] = y[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      y[get_global_id(0)] = held[get_local_id(0) ^ shift];
    })"}
                            .checked()};
  const Kernel turn = program.kernel("turn");
  Vector<int> y{1, 2, 3, 4};
  turn(NDRange{4}.group(4), out(y), 3);
  EXPECT_TRUE(holds(y, {4, 3, 2, 1}));
  turn(NDRange{4}.group(4), out(y), 4);
  EXPECT_TRUE(throws<IndexError>([&] { y.read(); }, {":5:", "`held`", "4 elements"}));
  y = Vector<int>(7);
  turn(NDRange{8}.group(4), out(y), 0);
  EXPECT_TRUE(misses(3, 7, 7, [&] { y.read(); }, {"`y`"}));
}

}  // namespace
}  // namespace ossicle::test

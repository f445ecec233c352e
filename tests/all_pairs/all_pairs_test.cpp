#include "all_pairs/pairings.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(AllPairing);
using AllPairsErrors = OnFirstSetup;
using AllPairsFusion = OnFirstSetup;

constexpr int factor = Horner::factor;
constexpr int weight = Horner::weight;

const Horner& horner() { return Horner::skeletons(); }

void expect_horner(const PairExtents& e, const Matrix<int>& a, const Matrix<int>& b) {
  SCOPED_TRACE(e);
  const std::vector<int> expected = Horner::from_start(a, b);
  for (const auto* pairs : horner().forms()) {
    EXPECT_TRUE(is_matrix((*pairs)(a, b, factor, weight), e, expected));
  }
  if (e.d == 0) return;
  EXPECT_TRUE(is_matrix(horner().unstarted(a, b, factor, weight), e, Horner::from_first(a, b)));
}

void expect_horner(const PairExtents& e) {
  expect_horner(e, number_matrix(e.n, e.d, 1), number_matrix(e.d, e.m, 2));
}

TEST_P(AllPairing, FoldsInOrderAtAwkwardSizes) {
  for (const PairExtents& e : std::vector<PairExtents>{{1, 1, 1},
                                                       {2, 2, 2},
                                                       {1, 1000, 1},
                                                       {700, 33, 1},
                                                       {70, 128, 1},
                                                       {33, 257, 3},
                                                       {65, 129, 8},
                                                       {1, 33, 700},
                                                       {6, 16, 16},
                                                       {32, 17, 32},
                                                       {384, 8, 256},
                                                       {383, 18, 255},
                                                       {385, 1, 257}}) {
    expect_horner(e);
  }
}

TEST_P(AllPairing, RandomShapesOnRandomDeviceCounts) {
  Random random(device_count());
  for (int round = 0; round < 12; ++round) {
    const Context::Scope use{first_device(1 + random.below(4))};
    const auto extent = [&](std::size_t most) { return 1 + random.below(1 + random.below(most)); };
    expect_horner({extent(300), extent(70), extent(300)});
  }
}

TEST_P(AllPairing, EmptyLinesGiveTheStartValueAndEmptyResultsKeepTheirShape) {
  for (const PairExtents& e :
       std::vector<PairExtents>{{5, 0, 40}, {0, 3, 4}, {3, 4, 0}, {0, 0, 0}}) {
    expect_horner(e);
  }
  EXPECT_EQ(horner().unstarted(Matrix<int>(0, 0), Matrix<int>(0, 3), 1, 1).columns(), 3U);
}

TEST_P(AllPairing, TakesEveryDistribution) {
  const PairExtents e{41, 9, 35};
  for (const Distribution& left : distributions()) {
    for (const Distribution& right : distributions()) {
      SCOPED_TRACE(describe(left) + " and " + describe(right));
      Matrix<int> a = number_matrix(e.n, e.d, 1);
      Matrix<int> b = number_matrix(e.d, e.m, 2);
      a.distribute(left);
      b.distribute(right);
      affine(out(b), b, 3, 1);
      expect_horner(e, a, b);

      Matrix<int> result;
      result.distribute(right);
      horner().started(out(result), a, b, factor, weight);
      EXPECT_TRUE(is_matrix(result, e, Horner::from_start(a, b)));
    }
  }
}

TEST_P(AllPairing, TheResultMayReplaceAnInput) {
  for (const auto* pairs : horner().forms()) {
    const Matrix<int> first = number_matrix(70, 70, 1);
    Matrix<int> a = first;
    (*pairs)(out(a), a, a, factor, weight);
    EXPECT_TRUE(holds(a, Horner::from_start(first, first)));

    Matrix<int> b = number_matrix(70, 5, 2);
    const Matrix<int> left = number_matrix(3, 70, 3);
    const std::vector<int> expected = Horner::from_start(left, b);
    EXPECT_EQ(&(*pairs)(out(b), left, b, factor, weight), &b);
    EXPECT_TRUE(is_matrix(b, {3, 70, 5}, expected));
  }
}

TEST_P(AllPairing, WorksInBorrowedMemory) {
  const Matrix<int> first = number_matrix(20, 20, 1);
  std::vector<int> memory(first.begin(), first.end());
  Matrix<int> a = Matrix<int>::borrow(memory.data(), 20, 20);
  horner().started(out(a), a, a, factor, weight);
  EXPECT_EQ(memory, Horner::from_start(first, first));
}

TEST_P(AllPairing, TakesInDeferredInputs) {
  const PairExtents e{37, 37, 37};
  const Matrix<int> a = number_matrix(e.n, e.d, 1);
  const Matrix<int> b = number_matrix(e.d, e.m, 2);
  const Matrix<int> left(e.n, e.d, host::affine(numbers(a.size(), 1), 3, 1));
  const Matrix<int> right(e.d, e.m, host::affine(numbers(b.size(), 2), 2, 9));
  for (const auto* pairs : horner().forms()) {
    start_counting();
    const Matrix<int> result = (*pairs)(affine(a, 3, 1), affine(b, 2, 9), factor, weight);
    EXPECT_TRUE(holds(result, Horner::from_start(left, right)));
    if (pairs == &horner().started && device_count() == 1) {
      EXPECT_EQ(context.stats().launches, 3U);
    }
  }
}

TEST_F(AllPairsFusion, ADeferredInputThatIsStoredOnTheWayStaysRight) {
  const PairExtents e{37, 37, 37};
  const Matrix<int> stored(e.n, e.d, host::subtract(numbers(e.n * e.d, 1), numbers(e.n * e.d, 2)));
  const Matrix<int> named = subtract(number_matrix(e.n, e.d, 1), number_matrix(e.n, e.d, 2));
  for (int use = 0; use < 3; ++use) {
    EXPECT_TRUE(
        holds(horner().started(named, named, factor, weight), Horner::from_start(stored, stored)));
  }
  EXPECT_TRUE(holds(named, {stored.begin(), stored.end()}));
}

TEST_P(AllPairing, AFewColumnsTakeInDeferredInputs) {
  const PairExtents e{37, 150, 2};
  const Matrix<int> left(e.n, e.d, host::subtract(numbers(e.n * e.d, 1), numbers(e.n * e.d, 2)));
  const Matrix<int> right(e.d, e.m, host::affine(numbers(e.d * e.m, 3), 2, 9));
  const Matrix<int> named = subtract(number_matrix(e.n, e.d, 1), number_matrix(e.n, e.d, 2));
  for (int use = 0; use < 3; ++use) {
    EXPECT_TRUE(
        holds(horner().started(named, affine(number_matrix(e.d, e.m, 3), 2, 9), factor, weight),
              Horner::from_start(left, right)));
  }
  EXPECT_TRUE(holds(named, {left.begin(), left.end()}));
}

TEST_P(AllPairing, LittleMemoryIsEnoughForTheScratch) {
  constexpr std::size_t memory = 1 << 20;
  const Context small = same_devices({.max_memory = memory});
  const Context::Scope use{small};
  // Packed whole, these would not fit.
  for (const PairExtents& e :
       std::vector<PairExtents>{{1, 40'000, 2}, {300, 270, 17}, {3, 270, 300}}) {
    expect_horner(e);
  }
  EXPECT_LE(small.stats().peak_bytes_allocated, memory * device_count());
}

TEST_P(AllPairing, SmallWorkGroupsGiveTheSameResults) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context::Scope use{same_devices({.max_work_group_size = limit})};
    for (const PairExtents& e : std::vector<PairExtents>{{1, 33, 1}, {33, 17, 129}, {257, 2, 5}}) {
      const Matrix<int> a = number_matrix(e.n, e.d, 1);
      const Matrix<int> b = number_matrix(e.d, e.m, 2);
      EXPECT_TRUE(holds(horner().started(a, b, factor, weight), Horner::from_start(a, b))) << e;
    }
  }
}

TEST_P(AllPairing, NewValuesAndSizesOfAKnownClassCauseNoBuild) {
  expect_horner({3, 2, 3});
  expect_horner({1400, 3, 1500});
  expect_horner({50, 100, 2});
  start_counting();
  expect_horner({1536, 2, 1408});
  expect_horner({2, 0, 300});
  expect_horner({40, 300, 1});
  const AllPairs<int(int, int)> other{Reduce<int(int)>{horner().reducer, -1}, horner().zipper};
  EXPECT_TRUE(holds(other(Matrix<int>{{4}}, Matrix<int>{{1}}, 10, 3), {-9}));
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_F(AllPairsErrors, NameTheMistakeAndChangeNothing) {
  const Matrix<int> a(2, 3);
  const Matrix<int> b(3, 4);
  Matrix<int> result{{1, 2}};
  EXPECT_TRUE(throws<ArgumentError>([&] { horner().started(out(result), b, a, 1, 1); },
                                    {"AllPairs", "3 x 4", "2 x 3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { horner().started(out(result), a, b, 1); },
                                    {"`factor`, `weight`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { horner().started(out(result), a, b, 1, -1); },
                                    {"argument 5", "`weight`"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { horner().unstarted(out(result), Matrix<int>(2, 0), Matrix<int>(0, 2), 1, 1); },
      {"no start value"}));
  const std::size_t huge = std::size_t{1} << 40;
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { horner().started(out(result), Matrix<int>(huge, 0), Matrix<int>(0, huge), 1, 1); },
      {"2^63"}));
  EXPECT_TRUE(is_matrix(result, {1, 0, 2}, {1, 2}));

  std::array<int, 4> memory{};
  Matrix<int> borrowed = Matrix<int>::borrow(memory.data(), 2, 2);
  EXPECT_TRUE(throws<ArgumentError>([&] { horner().started(out(borrowed), a, b, 1, 1); },
                                    {"2 x 4", "cannot be resized"}));
}

TEST_F(AllPairsErrors, ASourceMustTakeLinesOfTheSignaturesTypes) {
  using Pairs = AllPairs<int(int, float)>;
  EXPECT_TRUE(throws<SourceError>([] { Pairs{"int func(int a, float b) { return a; }"}; },
                                  {"`a`", "int_line"}));
  EXPECT_TRUE(throws<SourceError>([] { Pairs{"int func(int_line a, int_line b) { return 0; }"}; },
                                  {"`b`", "float"}));
}

}  // namespace
}  // namespace ossicle::test

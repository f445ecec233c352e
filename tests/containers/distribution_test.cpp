#include "support/support.hpp"

namespace ossicle::test {
namespace {

TEST(PartSizes, AreEvenWithTheLargerFirst) {
  EXPECT_TRUE(holds(Distribution::block().part_sizes(11, 3), {4, 4, 3}));
  EXPECT_TRUE(holds(Distribution::block().part_sizes(2, 3), {1, 1, 0}));
  EXPECT_TRUE(holds(Distribution::block().part_sizes(0, 2), {0, 0}));
  EXPECT_TRUE(holds(Distribution::copy().part_sizes(11, 3), {4, 4, 3}));
  EXPECT_TRUE(holds(Distribution::single(1).part_sizes(11, 3), {0, 11, 0}));
}

TEST(PartSizes, FollowTheWeights) {
  EXPECT_TRUE(holds(Distribution::block({3, 1}).part_sizes(100, 2), {75, 25}));
  EXPECT_TRUE(holds(Distribution::block({0.5, 0, 1.5}).part_sizes(8, 3), {2, 0, 6}));
}

TEST(PartSizes, AddUpForAnyCount) {
  for (const std::size_t count : {std::size_t{1}, std::size_t{7}, (std::size_t{1} << 62) + 1}) {
    const std::vector<std::size_t> sizes =
        Distribution::block({0.1, 0.7, 0.2, 0}).part_sizes(count, 4);
    EXPECT_EQ(sizes[0] + sizes[1] + sizes[2], count);
    EXPECT_EQ(sizes[3], 0U);
  }
}

TEST(PartSizes, NeedSensibleWeights) {
  for (const std::vector<double>& weights :
       std::vector<std::vector<double>>{{0, 0}, {1, -1}, {1, NAN}, {1, INFINITY}}) {
    EXPECT_TRUE(throws<ArgumentError>([&] { Distribution::block(weights); }, {"weight"}));
  }
}

SUITE_ON_EVERY_SETUP(Distributions);

TEST_P(Distributions, AnyPairGivesTheSameAnswer) {
  for (const std::size_t size : {2, 1001}) {
    const std::vector<int> a = numbers(size, 1);
    const std::vector<int> b = numbers(size, 2);
    for (const Distribution& first : distributions()) {
      for (const Distribution& second : distributions()) {
        SCOPED_TRACE(describe(first) + " and " + describe(second));
        Vector<int> x(a);
        Vector<int> y(b);
        x.distribute(first);
        y.distribute(second);
        affine(out(y), y, 2, 1);
        EXPECT_TRUE(holds(subtract(x, y), host::subtract(a, host::affine(b, 2, 1))));
      }
    }
  }
}

TEST_P(Distributions, DataFollowsEveryChange) {
  std::vector<int> model = numbers(1001);
  Vector<int> x(model);
  for (const Distribution& first : distributions()) {
    for (const Distribution& second : distributions()) {
      for (const Distribution& next : {first, second}) {
        x.distribute(next);
        affine(out(x), x, 3, 1);
        model = host::affine(model, 3, 1);
      }
    }
  }
  EXPECT_TRUE(holds(x, model));
}

TEST_P(Distributions, AResultInheritsTheFirstThatWasChosen) {
  const Distribution last = Distribution::single(device_count() - 1);
  const Distribution weighted = distributions()[1];
  Vector<int> x(10), y(10), target(10);
  EXPECT_TRUE(subtract(x, y).distribution() == Distribution::block());
  y.distribute(last);
  EXPECT_TRUE(subtract(x, y).distribution() == last);

  const Vector<int> inherited = affine(y, 1, 0);
  EXPECT_TRUE(subtract(inherited, x).distribution() == last);
  EXPECT_TRUE(subtract(x, inherited).distribution() == Distribution::block());

  x.distribute(weighted);
  EXPECT_TRUE(subtract(x, y).distribution() == weighted);
  EXPECT_TRUE(subtract(inherited, x).distribution() == weighted);
  target.distribute(last);
  EXPECT_TRUE(subtract(out(target), x, x).distribution() == last);
  EXPECT_TRUE(x.distribution() == weighted);
}

TEST_P(Distributions, OneThatDoesNotFitTheContextIsRefusedAtTheCall) {
  Vector<int> x{1, 2, 3};
  x.distribute(Distribution::single(device_count()));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(x, 1, 0); }, {"device"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { gather(indices(3), x, 2); }, {"device"}));
  x.distribute(Distribution::block(std::vector<double>(device_count() + 1, 1)));
  EXPECT_TRUE(throws<ArgumentError>([&] { sum(x); }, {"weight"}));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

TEST_P(Distributions, AnInheritedOneThatDoesNotFitFallsBackToBlock) {
  Vector<int> inherited;
  {
    const Context::Scope use{first_device(device_count() + 1)};
    Vector<int> x{1, 2, 3};
    x.distribute(Distribution::single(device_count()));
    inherited = affine(x, 2, 0);
  }
  const Vector<int> result = affine(inherited, 1, 1);
  EXPECT_TRUE(result.distribution() == Distribution::block());
  EXPECT_TRUE(holds(result, {3, 5, 7}));
}

TEST(CombinedCopies, RefuseAnIdentityThatTheElementsCannotHold) {
  Vector<int> x(3);
  EXPECT_TRUE(throws<ArgumentError>(
      [&] { x.distribute(Distribution::copy(std::plus<>{}, Index{1} << 40)); },
      {"identity", "1099511627776"}));
}

}  // namespace
}  // namespace ossicle::test

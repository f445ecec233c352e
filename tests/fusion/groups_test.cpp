// Which calls share a kernel. A group launches no more than its anchor would alone, and stores
// nothing in between.

#include "fusion/models.hpp"

namespace ossicle::test {
namespace {

class Groups : public OnEverySetup {
 protected:
  static constexpr std::size_t rows = 203, columns = 300, size = rows * columns;
  static constexpr std::size_t bytes = size * sizeof(int);

  Groups() {
    x.upload();
    m.upload();
  }

  const Anchors& with = anchors();
  const std::vector<int> elements = numbers(size);
  const Vector<int> x{elements};
  const Matrix<int> m{rows, columns, elements};
};
INSTANTIATE_TEST_SUITE_P(, Groups, testing::ValuesIn(device_setups()), setup_name);

TEST_P(Groups, SiblingReducesShareAPass) {
  const Cost one = cost_of([&] { EXPECT_EQ(sum(x).value(), host::sum(elements)); });
  const Cost all = cost_of([&] {
    const Scalar<int> a = sum(x), b = compose(x), c = sum(affine(x, 3, 1));
    EXPECT_EQ(b.value(), host::compose(elements));
    EXPECT_EQ(a.value(), host::sum(elements));
    EXPECT_EQ(c.value(), host::sum(host::affine(elements, 3, 1)));
  });
  EXPECT_LE(all.launches, one.launches);
  EXPECT_LT(all.bytes, bytes / 4);
}

TEST_P(Groups, SiblingMapsShareAPass) {
  const Cost both = cost_of([&] {
    const Vector<int> a = affine(x, 3, 1), b = affine(x, 5, 2);
    EXPECT_TRUE(holds(a, host::affine(elements, 3, 1)));
    EXPECT_TRUE(holds(b, host::affine(elements, 5, 2)));
  });
  EXPECT_EQ(both.launches, device_count());
}

TEST_P(Groups, SiblingHistogramsTakeReducesAndMapsAlong) {
  const Cost all = cost_of([&] {
    const Vector<std::uint64_t> few = with.low_bits(x, 8, 7);
    const Vector<std::uint64_t> more = with.low_bits(affine(x, 3, 0), 256, 255);
    const Scalar<int> total = compose(x);
    const Vector<int> y = affine(x, 5, 2);
    EXPECT_TRUE(holds(few, host::low_bits(elements, 7)));
    EXPECT_TRUE(holds(more, host::low_bits(host::affine(elements, 3, 0), 255)));
    EXPECT_EQ(total.value(), host::compose(elements));
    EXPECT_TRUE(holds(y, host::affine(elements, 5, 2)));
  });
  // After the one pass, each device folds its totals and then one folds theirs. Each Histogram adds
  // its tables up.
  EXPECT_LE(all.launches, 2 * device_count() + (device_count() > 1 ? 1 : 0) + 2);
}

TEST_P(Groups, MapsLeaveThroughTheKernelBeforeThem) {
  const auto expect_free_map = [&](const auto& anchor, const std::vector<int>& expected) {
    const Cost alone = cost_of([&] { EXPECT_TRUE(holds(anchor(), expected)); });
    const Cost mapped =
        cost_of([&] { EXPECT_TRUE(holds(affine(anchor(), 3, 1), host::affine(expected, 3, 1))); });
    if (are_mixed()) return;
    EXPECT_EQ(mapped.launches, alone.launches);
    EXPECT_LE(mapped.bytes, alone.bytes);
  };
  const std::vector<int> few = numbers(columns * 20);
  const Matrix<int> narrow(columns, 20, few);
  expect_free_map([&] { return composing.inclusive(x); }, host::composing(elements));
  expect_free_map([&] { return with.cross(m); }, host::cross(elements, columns));
  expect_free_map([&] { return with.has_bit(x, 2); }, host::has_bit(elements, 2));
  expect_free_map([&] { return compose.rows(m); }, host::composed_rows(elements, columns));
  expect_free_map([&] { return with.differences(m, narrow); },
                  host::differences(elements, few, columns));
}

TEST_P(Groups, AReduceTakesResultsThatAreNeverStored) {
  const std::vector<int> running = host::composing(elements), kept = host::has_bit(elements, 1);
  const Cost all = cost_of([&] {
    EXPECT_EQ(sum(subtract(composing.inclusive(x), x)).value(),
              host::sum(host::subtract(running, elements)));
    EXPECT_EQ(compose(composing.inclusive(x)).value(), host::compose(running));
    EXPECT_EQ(sum(with.cross(m)).value(), host::sum(host::cross(elements, columns)));
    EXPECT_EQ(compose(with.cross(m)).value(), host::compose(host::cross(elements, columns)));
    EXPECT_EQ(compose(with.smooth(x)).value(), host::compose(host::smooth(elements)));
    EXPECT_EQ(sum(affine(with.has_bit(x, 1), 3, 1)).value(), host::sum(host::affine(kept, 3, 1)));
    EXPECT_EQ(compose(with.has_bit(x, 1)).value(), host::compose(kept));
  });
  if (!are_mixed()) {
    EXPECT_LT(all.bytes, bytes / 4);
  }
}

TEST_P(Groups, AReduceTakesResultsThatAreKept) {
  const auto expect_one_pass = [&](const auto& anchor, const std::vector<int>& expected) {
    const auto middle = anchor();
    EXPECT_EQ(sum(middle).value(), host::sum(expected));
    EXPECT_EQ(cost_of([&] { EXPECT_TRUE(holds(middle, expected)); }).launches, 0U);
  };
  expect_one_pass([&] { return composing.inclusive(x); }, host::composing(elements));
  expect_one_pass([&] { return with.cross(m); }, host::cross(elements, columns));
  expect_one_pass([&] { return with.has_bit(x, 3); }, host::has_bit(elements, 3));
}

TEST_P(Groups, AReduceOfAFilterThatKeepsNothingGivesItsStartOrAnError) {
  const Vector<int> evens = affine(x, 2, 0);
  EXPECT_EQ(sum(with.has_bit(evens, 0)).value(), 0);
  EXPECT_TRUE(throws<ArgumentError>([&] { compose(with.has_bit(evens, 0)); }, {"empty"}));
  const Vector<int> none = affine(with.has_bit(evens, 0), 3, 1);
  EXPECT_EQ(sum(none).value(), 0);
  EXPECT_TRUE(none.empty());
}

TEST_P(Groups, ArithmeticOnScalarsNeedsNoLaunch) {
  const Scalar<int> total = sum(x);
  const int expected = host::sum(elements) / 1024 - 3;
  const Cost all = cost_of([&] {
    EXPECT_TRUE(holds(affine(x, total / 1024 - 3, 1), host::affine(elements, expected, 1)));
  });
  EXPECT_EQ(all.launches, device_count());
}

TEST_P(Groups, ALoopWithArithmeticOnScalarsSoonBuildsNoMore) {
  Vector<int> v = x;
  std::vector<int> expected = elements;
  std::uint64_t programs = 0;
  for (int round = 0; round < 8; ++round) {
    const Scalar<int> total = sum(v);
    v = affine(v, 1, total / (1 << 24) - 3);
    EXPECT_EQ(total.value(), host::sum(expected));
    expected = host::affine(expected, 1, host::sum(expected) / (1 << 24) - 3);
    if (round == 4) programs = new_programs(context.stats());
  }
  EXPECT_EQ(new_programs(context.stats()), programs);
  EXPECT_TRUE(holds(v, expected));
}

TEST_P(Groups, ScalarsInAKernelHaveTheBitsOfTheHost) {
  const Map<float(float)> second{"float second(float v, float given) { return given; }"};
  const Vector<float> one(1);
  const std::vector<float> terms = fractions(64);
  for (std::size_t k = 0; k < terms.size(); k += 2) {
    const Scalar<float> a = float_sum(Vector<float>{terms[k]}),
                        b = float_sum(Vector<float>{terms[k + 1]});
    const volatile float product = terms[k] * terms[k + 1];
    EXPECT_TRUE(
        holds(second(one, sqrt(a * b + a) / b), {std::sqrt(product + terms[k]) / terms[k + 1]}));
  }
}

TEST_P(Groups, FillsAreNeitherUploadedNorStored) {
  const Cost all = cost_of([&] {
    EXPECT_EQ(sum(subtract(x, Vector<int>(size, 7))).value(),
              host::sum(host::affine(elements, 1, -7)));
  });
  EXPECT_LT(all.bytes, bytes / 4);
  // A total reaches another kind of device through the host.
  EXPECT_LE(context.stats().bytes_uploaded, are_mixed() ? sizeof(int) * device_count() : 0);

  Vector<int> bins(100);
  bins.fill(3);
  tally(x, out(bins), 100);
  EXPECT_LT(context.stats().bytes_uploaded, device_count() == 1 ? 1 : 2 * bytes);
  EXPECT_TRUE(holds(bins, host::tally(elements, std::vector<int>(100, 3))));
}

TEST_P(Groups, CallsWithOutJoinToo) {
  Vector<int> y = on_devices(elements);
  const Cost all = cost_of([&] {
    for (int k = 0; k < 3; ++k) affine(out(y), y, 3, 0);
    EXPECT_TRUE(holds(y, host::affine(elements, 27, 0)));
  });
  EXPECT_EQ(all.launches, device_count());
  EXPECT_EQ(all.bytes, 0U);
}

}  // namespace
}  // namespace ossicle::test

#include "support/support.hpp"

namespace ossicle::test {
namespace {

TEST(VectorOnHost, IsMadeLikeAStdVector) {
  const std::vector<int> data = numbers(10);
  std::istringstream text("4 5 6");
  EXPECT_TRUE(Vector<int>().empty());
  EXPECT_TRUE(holds(Vector<int>(3), {0, 0, 0}));
  EXPECT_TRUE(holds(Vector<int>(2, 7), {7, 7}));
  EXPECT_TRUE(holds(Vector<int>{2, 7}, {2, 7}));
  EXPECT_TRUE(holds(Vector<int>(data.begin(), data.end()), data));
  EXPECT_TRUE(holds(Vector<int>(std::istream_iterator<int>(text), {}), {4, 5, 6}));
  EXPECT_EQ(Vector<int>(5, unfilled).size(), 5U);
}

TEST(VectorOnHost, TakesOverAStdVectorWithoutACopy) {
  std::vector<int> data = numbers(1000);
  const int* memory = data.data();
  const Vector<int> x(std::move(data));
  EXPECT_EQ(x.data(), memory);
  EXPECT_TRUE(holds(x, numbers(1000)));
}

TEST(VectorOnHost, StoresBoolAsBytes) {
  const Vector<bool> flags(std::vector<bool>{true, false, true});
  const bool* bytes = flags.data();
  EXPECT_TRUE(flags.size() == 3 && bytes[0] && !bytes[1] && bytes[2]);
}

TEST(VectorOnHost, AlignsWideElements) {
  const Vector<double16> wide(3);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(wide.data()) % alignof(double16), 0U);
}

TEST(VectorOnHost, IteratesAndCompares) {
  Vector<int> x{3, 1, 2};
  std::sort(x.begin(), x.end());
  EXPECT_TRUE(holds(std::vector<int>(x.rbegin(), x.rend()), {3, 2, 1}));
  EXPECT_EQ(x.front(), 1);
  EXPECT_EQ(x.back(), 3);
  EXPECT_TRUE(x == (Vector<int>{1, 2, 3}));
  EXPECT_FALSE(x == (Vector<int>{1, 2}));
  EXPECT_FALSE(x == (Vector<int>{1, 2, 4}));
}

TEST(VectorOnHost, RefusesIndicesOutOfRange) {
  Vector<int> x{1, 2, 3};
  Vector<int> none;
  EXPECT_TRUE(throws<ArgumentError>([&] { x.at(3); }, {"3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.get(17); }, {"17", "3"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.set(SIZE_MAX, 0); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { none.front(); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { none.back(); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { none.pop_back(); }));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

TEST(VectorOnHost, KeepsItsElementsWhenASizeIsImpossible) {
  Vector<int> x{1, 2, 3};
  for (const std::size_t size : {SIZE_MAX, SIZE_MAX / 4 + 2, std::size_t{1} << 58}) {
    EXPECT_TRUE(throws<Error>([&] { Vector<int>(size).read(); })) << size;
    EXPECT_TRUE(throws<Error>([&] { x.resize(size); })) << size;
    ASSERT_EQ(x.size(), 3U);
    EXPECT_TRUE(holds(x, {1, 2, 3}));
  }
}

SUITE_ON_EVERY_SETUP(VectorOnDevices);

TEST_P(VectorOnDevices, EveryEditCarriesTheNewestData) {
  std::vector<int> model = numbers(1000);
  Vector<int> x(model);
  const auto edit = [&](const char* name, const auto& change) {
    affine(out(x), x, 3, 1);
    model = host::affine(model, 3, 1);
    change(x);
    change(model);
    EXPECT_TRUE(holds(affine(x, 1, 0), model)) << name << ", seen by the devices";
    EXPECT_TRUE(holds(x, model)) << name;
  };
  edit("[]", [](auto& v) { v[500] += 1; });
  edit("shrink", [](auto& v) { v.resize(700); });
  edit("grow within the capacity", [](auto& v) { v.resize(900); });
  edit("grow", [](auto& v) { v.resize(5000, 9); });
  edit("reserve", [](auto& v) { v.reserve(20'000); });
  edit("push_back", [](auto& v) { v.push_back(4); });
  edit("pop_back", [](auto& v) { v.pop_back(); });
  edit("insert", [](auto& v) { v.insert(v.begin() + 10, {1, 2, 3}); });
  edit("erase", [](auto& v) { v.erase(v.cbegin() + 5, v.cbegin() + 50); });
  edit("assign", [](auto& v) { v.assign(300, 6); });
  edit("clear", [](auto& v) { v.clear(); });
  edit("grow from nothing", [](auto& v) { v.resize(10); });
  edit("assign a list", [](auto& v) { v.assign({7, 8, 9, 10}); });
}

TEST_P(VectorOnDevices, SwapsAndMovesCarryTheNewestData) {
  Vector<int> a = on_devices(numbers(100, 1));
  Vector<int> b = on_devices(numbers(200, 2));
  swap(a, b);
  Vector<int> c = std::move(a);
  a = std::move(b);
  EXPECT_TRUE(holds(affine(c, 1, 0), numbers(200, 2)));
  EXPECT_TRUE(holds(a, numbers(100, 1)));
}

TEST_P(VectorOnDevices, CopiesAreDeep) {
  const std::vector<int> data = numbers(1000);
  Vector<int> original = on_devices(data);
  Vector<int> constructed = original;
  Vector<int> assigned{1};
  assigned = original;
  const Vector<int>& same = assigned;
  assigned = same;
  affine(out(original), original, 2, 0);
  constructed[0] += 1;
  EXPECT_TRUE(holds(original, host::affine(data, 2, 0)));
  EXPECT_TRUE(holds(assigned, data));
  constructed[0] -= 1;
  EXPECT_TRUE(holds(constructed, data));
}

TEST_P(VectorOnDevices, ACopyIgnoresAnEarlierMutablePointer) {
  Vector<int> original{1, 2, 3};
  int* pointer = original.data();
  const Vector<int> copy = original;
  pointer[0] = 9;
  EXPECT_TRUE(holds(copy, {1, 2, 3}));
  EXPECT_TRUE(holds(affine(original, 1, 0), {9, 2, 3}));
}

TEST_P(VectorOnDevices, EveryHostWriteIsSeenByTheNextCall) {
  std::vector<int> model = numbers(999);
  Vector<int> x(model);
  const auto seen = [&] { return holds(affine(x, 2, 1), host::affine(model, 2, 1)); };
  EXPECT_TRUE(seen());
  x[1] = model[1] = 11;
  EXPECT_TRUE(seen());
  x.write()[998] = model[998] = 12;
  EXPECT_TRUE(seen());
  *x.begin() = model[0] = 13;
  EXPECT_TRUE(seen());
  x.set(500, model[500] = 14);
  EXPECT_TRUE(seen());
  x.fill(15);
  model.assign(999, 15);
  EXPECT_TRUE(seen());
}

TEST_P(VectorOnDevices, GetAndSetReachEveryPart) {
  std::vector<int> model = numbers(10);
  Vector<int> x = on_devices(model);
  for (std::size_t i = 0; i < model.size(); ++i) {
    EXPECT_EQ(x.get(i), model[i]);
    if (i % 3 == 0) x.set(i, model[i] = static_cast<int>(i));
  }
  EXPECT_TRUE(holds(affine(x, 1, 0), model));
  EXPECT_TRUE(holds(x, model));
}

TEST_P(VectorOnDevices, ConstPointersOutliveCallsThatOnlyRead) {
  const std::vector<int> data = numbers(5000);
  Vector<int> x = on_devices(data);
  const std::span<const int> view = x.read();  // NOLINT(bugprone-dangling-handle): `x` lives
  for (const Distribution& distribution : distributions()) {
    x.distribute(distribution);
    EXPECT_EQ(sum(x).value(), host::sum(data));
  }
  EXPECT_EQ(x.read().data(), view.data());
  EXPECT_TRUE(holds(view, data));
}

TEST_P(VectorOnDevices, AFillKeepsItsBits) {
  const Vector<float> ones(100, 1.0F);
  for (const float value :
       {std::nextafter(1.0F, 2.0F), -0.0F, std::numeric_limits<float>::infinity()}) {
    EXPECT_TRUE(holds(multiply(Vector<float>(100, value), ones), std::vector<float>(100, value)));
  }
}

TEST_P(VectorOnDevices, ATakenOverStdVectorWorksInPlaceAndGrows) {
  Vector<int> x(numbers(1001));
  affine(out(x), x, 2, 1);
  x.push_back(5);
  std::vector<int> expected = host::affine(numbers(1001), 2, 1);
  expected.push_back(5);
  EXPECT_TRUE(holds(x, expected));
}

}  // namespace
}  // namespace ossicle::test

// Which results a failed check spoils, and when the program hears of it.

#include "checks/checks.hpp"

namespace ossicle::test {
namespace {

class CheckedResults : public OnFirstSetup {
 protected:
  static testing::AssertionResult is_spoilt(Action read) { return misses(1, 3, 3, read); }

  const Map<int(int)> look_up{"int func(int k, global const int* t) { return t[k]; }"};
  const Vector<int> table{10, 11, 12}, good{2, 0, 1, 1}, bad{2, 0, 3, 1};
};

TEST_F(CheckedResults, ThrowAtEveryReadOfAllThatDependsOnThem) {
  const Vector<int> y = look_up(bad, table);
  const Vector<int> copy = y, later = affine(y, 2, 1);  // NOLINT(performance-*): it is the point
  const Scalar<int> total = sum(later);
  const Vector<int> scaled = affine(good, total, 0);
  for (int again = 0; again < 2; ++again) {
    EXPECT_TRUE(is_spoilt([&] { scaled.read(); }));
    EXPECT_TRUE(is_spoilt([&] { total.value(); }));
    EXPECT_TRUE(is_spoilt([&] { later.get(0); }));
    EXPECT_TRUE(is_spoilt([&] { copy.read(); }));
    EXPECT_TRUE(is_spoilt([&] { y.slice(0, 1).read(); }));
  }
}

TEST_F(CheckedResults, LeaveOthersAlone) {
  const Vector<int> before = affine(bad, 1, 0), fine = look_up(good, table);
  const Vector<int> y = look_up(before, table);
  EXPECT_TRUE(is_spoilt([&] { y.read(); }));
  EXPECT_TRUE(holds(before, {2, 0, 3, 1}));
  EXPECT_TRUE(holds(fine, {12, 10, 11, 11}));
  EXPECT_TRUE(holds(look_up(good, table), {12, 10, 11, 11}));
}

TEST_F(CheckedResults, AreGoodAgainOnceTheyAreReplaced) {
  Vector<int> y;
  look_up(out(y), bad, table);
  y.upload();
  look_up(out(y), good, table);
  EXPECT_TRUE(holds(y, {12, 10, 11, 11}));
  look_up(out(y), bad, table);
  y.upload();
  y.fill(4);
  EXPECT_TRUE(holds(y, {4, 4, 4, 4}));
  EXPECT_TRUE(is_spoilt([&] { context.finish(); }));
}

TEST_F(CheckedResults, ThrowAtFinishUnlessTheProgramHasBeenTold) {
  const Vector<int> unread = look_up(bad, table);
  EXPECT_TRUE(is_spoilt([&] { context.finish(); }));
  EXPECT_NO_THROW(context.finish());
  EXPECT_TRUE(is_spoilt([&] { unread.read(); }));

  EXPECT_TRUE(is_spoilt([&] { look_up(bad, table).read(); }));
  EXPECT_NO_THROW(context.finish());
}

TEST_F(CheckedResults, RememberAFailureThroughThousandsOfCalls) {
  const Context three = first_device(3);
  const Context::Scope use(three);
  Vector<int> steps{1, 2, 0}, y = good;
  for (int k = 0; k < 3000; ++k) look_up(out(y), y, steps);
  EXPECT_TRUE(holds(y, {2, 0, 1, 1}));
  y.set(2, 3);
  for (int k = 0; k < 3000; ++k) look_up(out(y), y, steps);
  EXPECT_TRUE(is_spoilt([&] { y.read(); }));
}

TEST_F(CheckedResults, OutliveTheirContext) {
  Vector<int> y;
  {
    const Context other = same_devices();
    const Context::Scope use(other);
    look_up(out(y), bad, table);
  }
  EXPECT_TRUE(is_spoilt([&] { y.read(); }));
  EXPECT_NO_THROW(context.finish());
}

TEST_F(CheckedResults, ThrowAtTheCallThatWritesTheCallersMemory) {
  std::vector<int> memory(4);
  Vector<int> borrowed = Vector<int>::borrow(memory.data(), memory.size());
  EXPECT_TRUE(is_spoilt([&] { look_up(out(borrowed), bad, table); }));
  look_up(out(borrowed), good, table);
  EXPECT_EQ(memory, (std::vector{12, 10, 11, 11}));

  Vector<int> y(4);
  const auto shown = y.write();
  EXPECT_TRUE(is_spoilt([&] { look_up(out(y), bad, table); }));
  look_up(out(y), good, table);
  EXPECT_EQ(shown[0], 12);
}

}  // namespace
}  // namespace ossicle::test

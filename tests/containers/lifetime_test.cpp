// Slices and borrowed memory when containers are moved, assigned and destroyed.

#include <optional>

#include "support/heap.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Ints = std::vector<int>;

static_assert(std::is_nothrow_move_constructible_v<Vector<int>> &&
              std::is_nothrow_swappable_v<Vector<int>>);

SUITE_ON_EVERY_SETUP(SliceLifetimes);

TEST_P(SliceLifetimes, ASliceKeepsTheElementsOfATemporary) {
  const Vector<int> x{1, 2, 3};
  auto s = affine(x, 1, 1).slice(1, 2);
  const auto rows = Matrix<int>{{1, 2}, {3, 4}}.row_range(1, 1);
  const auto planes = Volume<int>(2, 1, 2, 7).plane_range(1, 1);
  const Vector<int> other(3, -1);
  EXPECT_EQ(sum(s).value(), 7);
  affine(out(s), s, 10, 0);
  EXPECT_TRUE(holds(s, {30, 40}));
  EXPECT_TRUE(holds(affine(rows, 1, 0), {3, 4}));
  EXPECT_TRUE(holds(planes, {7, 7}));
}

TEST_P(SliceLifetimes, SlicesShareWhatIsLeftAndFreeItLast) {
  start_counting();
  const std::uint64_t idle = context.stats().bytes_allocated;
  {
    std::optional<Vector<int>> x = on_devices({1, 2, 3});
    auto front = x->slice(0, 2);
    const auto back = x->slice(1, 2);
    x.reset();
    front.set(1, 9);
    EXPECT_TRUE(holds(affine(back, 1, 0), {9, 3}));
  }
  EXPECT_EQ(context.stats().bytes_allocated, idle);
}

TEST_P(SliceLifetimes, ASliceFollowsAMove) {
  std::vector<Vector<int>> all(1, Vector<int>{1, 2, 3});
  auto s = all[0].slice(1, 2);
  all.resize(100);
  all[0] = affine(all[0], 10, 0);
  EXPECT_EQ(sum(s).value(), 50);

  Vector<int> next;
  next = std::move(all[0]);
  s[0] = 7;
  EXPECT_TRUE(holds(next, {10, 7, 30}));

  all.clear();
  Matrix<int> m(1, 3, std::move(next));
  affine(out(s), s, 1, 1);
  EXPECT_TRUE(holds(m, {10, 8, 31}));
}

TEST_P(SliceLifetimes, ASliceStaysWithAContainerThatGetsOtherElements) {
  Vector<int> a{1, 2}, b{3, 4};
  const auto of_a = a.slice(0, 1);
  const auto of_b = b.slice(0, 1);
  const auto seen = [&] { return Ints{sum(of_a).value(), of_b[0]}; };
  std::swap(a, b);
  EXPECT_EQ(seen(), (Ints{3, 1}));
  a.swap(b);
  EXPECT_EQ(seen(), (Ints{1, 3}));

  const Vector<int> old_a = std::move(a);
  const Vector<int> old_b = std::move(b);
  EXPECT_EQ(seen(), (Ints{1, 3}));
  a = affine(old_a, 10, 0);
  affine(out(b), old_b, 10, 0);  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(seen(), (Ints{10, 30}));
}

TEST(SliceLifetimesOnHost, ManyMovesTakeNoMemory) {
  auto x = std::make_unique<Vector<int>>(3, 7);
  const auto s = x->slice(1, 2);
  const std::size_t before = heap_in_use();
  for (int k = 0; k < 100'000; ++k) x = std::make_unique<Vector<int>>(std::move(*x));
  EXPECT_LT(heap_in_use(), before + 100'000);
  (*x)[1] = 8;
  EXPECT_TRUE(holds(s, {8, 7}));
}

SUITE_ON_EVERY_SETUP(BorrowedAssignment);

TEST_P(BorrowedAssignment, TheCallersMemoryGetsTheElements) {
  const Ints data = numbers(100'003);
  Ints memory = data;
  auto b = Vector<int>::borrow(memory);
  const auto s = b.slice(1, 1);
  b = affine(b, 2, 1);
  b = affine(b, 2, 1);
  EXPECT_TRUE(holds(memory, host::affine(data, 4, 3)));
  EXPECT_EQ(s[0], memory[1]);

  const Vector<int> copied = on_devices(data);
  b = copied;
  EXPECT_TRUE(holds(memory, data));
  EXPECT_EQ(b.data(), memory.data());
}

TEST_P(BorrowedAssignment, ListsAndAssignWriteItToo) {
  Ints memory{1, 2, 3};
  auto b = Vector<int>::borrow(memory);
  b = {4, 5, 6};
  EXPECT_EQ(memory, (Ints{4, 5, 6}));
  b.assign({7, 8, 9});
  EXPECT_EQ(memory, (Ints{7, 8, 9}));
  b.assign(3, 1);
  EXPECT_EQ(memory, (Ints{1, 1, 1}));
}

TEST_P(BorrowedAssignment, KeepsTheGapsOfARowPitch) {
  Ints memory{1, 2, -1, 3, 4};
  auto m = Matrix<int>::borrow(memory.data(), 2, 2, 3);
  m = affine(m, 10, 0);
  EXPECT_EQ(memory, (Ints{10, 20, -1, 30, 40}));
}

TEST_P(BorrowedAssignment, AnotherShapeIsRefusedAndNothingChanges) {
  Ints memory{1, 2, 3, 4};
  auto b = Vector<int>::borrow(memory);
  auto m = Matrix<int>::borrow(memory.data(), 2, 2);
  Vector<int> shorter{5, 6};
  EXPECT_TRUE(throws<ArgumentError>([&] { b = std::move(shorter); }, {"2 elements", "borrows"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { b = shorter; }, {"2 elements", "4"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { b.assign(2, 0); }, {"borrows"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { m = Matrix<int>(1, 4); }, {"1 x 4", "2 x 2"}));
  EXPECT_TRUE(holds(shorter, {5, 6}));
  EXPECT_TRUE(holds(b, {1, 2, 3, 4}));
  EXPECT_EQ(b.data(), memory.data());
}

TEST_P(BorrowedAssignment, AResultThatHappensToBeEmptyIsRefusedToo) {
  std::vector<int> memory{1, 2, 3};
  auto b = Vector<int>::borrow(memory.data(), 3);
  const Filter<int> large{"bool func(int v) { return v > 9; }"};
  EXPECT_TRUE(throws<ArgumentError>([&] { b = large(b); }, {"borrows"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { b = affine(Vector<int>(), 1, 0); }, {"borrows"}));
  b = affine(b, 2, 0);
  EXPECT_EQ(memory, (std::vector{2, 4, 6}));
}

TEST_P(BorrowedAssignment, ACopyOfOverlappingMemoryIsReadFirst) {
  Ints memory = numbers(10'001);
  Ints expected = memory;
  std::shift_right(expected.begin(), expected.end(), 1);
  auto later = Vector<int>::borrow(memory.data() + 1, 10'000);
  const auto earlier = Vector<int>::borrow(memory.data(), 10'000);
  later = earlier;
  EXPECT_TRUE(holds(memory, expected));
}

TEST_P(BorrowedAssignment, MovesAndSwapsPassTheLoanOn) {
  Ints first{1, 2}, second{3, 4, 5};
  auto b = Vector<int>::borrow(first);
  b = Vector<int>::borrow(second);
  EXPECT_EQ(b.data(), second.data());

  Vector<int> own{6};
  std::swap(b, own);
  EXPECT_EQ(own.data(), second.data());
  EXPECT_TRUE(holds(b, {6}));

  std::vector<Vector<int>> all;
  all.push_back(Vector<int>::borrow(first));
  all.push_back(std::move(own));
  all.insert(all.begin(), Vector<int>{7});
  all.erase(all.begin() + 1);
  EXPECT_EQ(all[1].data(), second.data());
  EXPECT_EQ(first, (Ints{1, 2}));
  EXPECT_EQ(second, (Ints{3, 4, 5}));
}

TEST_P(BorrowedAssignment, AnEmptyContainerEndsTheLoanAndSoDoesAnyForConstMemory) {
  Ints memory{1, 2, 3};
  auto b = Vector<int>::borrow(memory);
  b = {};
  b = {7, 8, 9};
  auto c = Vector<int>::borrow(std::as_const(memory));
  c = affine(c, 2, 0);
  EXPECT_TRUE(holds(c, {2, 4, 6}));
  EXPECT_EQ(memory, (Ints{1, 2, 3}));
}

}  // namespace
}  // namespace ossicle::test

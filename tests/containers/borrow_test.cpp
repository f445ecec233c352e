// Containers in the caller's memory.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(BorrowedMemory);

TEST_P(BorrowedMemory, IsReadAnewAndFinishedWithAtEachCall) {
  std::vector<int> memory = numbers(100'003);
  const auto x = Vector<int>::borrow(memory);
  const Vector<int> first = affine(x, 2, 1);
  const Scalar<int> total = sum(x);
  std::fill(memory.begin(), memory.end(), 5);
  const Vector<int> second = affine(x, 2, 1);
  std::fill(memory.begin(), memory.end(), 6);
  EXPECT_TRUE(holds(first, host::affine(numbers(100'003), 2, 1)));
  EXPECT_EQ(total.value(), host::sum(numbers(100'003)));
  EXPECT_TRUE(holds(second, std::vector<int>(100'003, 11)));
  EXPECT_TRUE(holds(x, memory));
}

TEST_P(BorrowedMemory, HoldsTheResultWhenTheCallReturns) {
  std::vector<int> memory = numbers(100'003);
  auto x = Vector<int>::borrow(memory);
  affine(out(x), x, 2, 1);
  EXPECT_TRUE(holds(memory, host::affine(numbers(100'003), 2, 1)));
}

TEST_P(BorrowedMemory, WorksAsAnExtra) {
  std::vector<int> memory{1, 2, 3};
  auto bins = Vector<int>::borrow(memory);
  const Vector<int> before = gather(indices(3), bins, 2);
  tally(Vector<int>{0, 2, 2}, out(bins), 3);
  EXPECT_TRUE(holds(memory, {2, 2, 5}));
  EXPECT_TRUE(holds(before, {3, 2, 1}));
}

TEST_P(BorrowedMemory, MayStartAtAnyByte) {
  const Map<uchar(uchar)> invert{"uchar func(uchar v) { return ~v; }"};
  for (const std::size_t offset : {0, 1, 3, 17}) {
    std::vector<uchar> memory = tabulate<uchar>(1100, [](std::size_t i) { return i * 7 % 251; });
    std::vector<uchar> expected = memory;
    for (std::size_t i = offset; i < offset + 1001; ++i) expected[i] = ~expected[i];
    auto bytes = Vector<uchar>::borrow(memory.data() + offset, 1001);
    invert(out(bytes), bytes);
    EXPECT_TRUE(holds(memory, expected)) << "from byte " << offset;
  }
}

TEST_P(BorrowedMemory, MayStartAtAnyElementOfAReduce) {
  const std::vector<int> memory = numbers(10'001);
  const std::vector<int> rest(memory.begin() + 1, memory.end());
  const auto x = Vector<int>::borrow(memory.data() + 1, rest.size());
  EXPECT_EQ(sum(x).value(), host::sum(rest));
  EXPECT_EQ(compose(x).value(), host::compose(rest));
}

TEST_P(BorrowedMemory, KeepsTheGapsOfARowPitch) {
  constexpr std::size_t rows = 8, columns = 5, pitch = 7;
  // The last row has no gap after it.
  std::vector<int> memory = numbers((rows - 1) * pitch + columns);
  std::vector<int> expected = memory;
  std::vector<int> packed;
  for (std::size_t i = 0; i < memory.size(); ++i) {
    if (i % pitch < columns) packed.push_back(expected[i] = 4 * memory[i] + 3);
  }
  auto m = Matrix<int>::borrow(memory.data(), rows, columns, pitch);
  auto g = Volume<int>::borrow(memory.data(), 2, rows / 2, columns, pitch);
  affine(out(m), m, 2, 1);
  affine(out(g), g, 2, 1);
  EXPECT_TRUE(holds(memory, expected));
  EXPECT_TRUE(holds(m, packed));
  EXPECT_EQ(compose(m).value(), host::compose(packed));

  m(2, 1) = 41;
  m.set(3, 4, 42);
  EXPECT_EQ(memory[2 * pitch + 1], 41);
  EXPECT_EQ(memory[3 * pitch + 4], 42);
  EXPECT_EQ(g.get(0, 3, 4), 42);
  EXPECT_TRUE(throws<ArgumentError>([&] { m.write(); }));
}

TEST_P(BorrowedMemory, IsNotSharedByACopy) {
  std::vector<int> memory{1, 2, 3};
  const auto x = Vector<int>::borrow(memory);
  Vector<int> copy = x;
  memory[0] = 9;
  copy.push_back(4);
  EXPECT_TRUE(holds(copy, {1, 2, 3, 4}));
  EXPECT_TRUE(holds(memory, {9, 2, 3}));
}

TEST_P(BorrowedMemory, CannotGrowOrChangeShape) {
  std::vector<int> memory{1, 2, 3};
  auto x = Vector<int>::borrow(memory);
  EXPECT_TRUE(throws<ArgumentError>([&] { x.push_back(4); }, {"orrow"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.resize(4); }, {"orrow"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(out(x), Vector<int>(2), 1, 0); }, {"orrow"}));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { Matrix<int>::borrow(memory.data(), 1, 3, 2); }, {"pitch"}));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

TEST_P(BorrowedMemory, IsOnlyReadIfItIsConst) {
  const std::vector<int> memory{1, 2, 3};
  auto x = Vector<int>::borrow(memory);
  EXPECT_TRUE(throws<ArgumentError>([&] { x.write(); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.set(0, 9); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { x.fill(9); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { affine(out(x), x, 2, 0); }));
  EXPECT_TRUE(throws<ArgumentError>([&] { tally(Vector<int>{0}, out(x), 3); }));
  EXPECT_TRUE(holds(affine(x, 2, 0), {2, 4, 6}));
  EXPECT_TRUE(holds(memory, {1, 2, 3}));
}

}  // namespace
}  // namespace ossicle::test

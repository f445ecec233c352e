// One call that reads and writes the same elements through different arguments.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(Aliasing);

constexpr std::size_t size = 100'000;

TEST_P(Aliasing, WhatIsAlsoAnOutExtraIsReadWithItsOldContents) {
  const Zip<void(Index, int)> mirror{
      R"(void func(Index i, int v, int_vector_t from, int_vector_t to) {
    set(to, to.size - 1 - i, 2 * v - get(from, i));
  })"};
  Vector<int> x = on_devices(numbers(size));
  mirror(indices(size), x, x, out(x));
  EXPECT_TRUE(holds(x, host::reversed(numbers(size))));
}

TEST_P(Aliasing, BorrowedMemoryMayOverlap) {
  std::vector<int> memory = numbers(size);
  Vector<int> all = Vector<int>::borrow(memory);
  gather(out(all), indices(size), Vector<int>::borrow(memory), size - 1);
  std::vector<int> expected = host::reversed(numbers(size));
  EXPECT_EQ(memory, expected);

  Vector<int> later = Vector<int>::borrow(memory.data() + 1, size - 1);
  affine(out(later), Vector<int>::borrow(memory.data(), size - 1), 1, 0);
  std::shift_right(expected.begin(), expected.end(), 1);
  EXPECT_EQ(memory, expected);
}

}  // namespace
}  // namespace ossicle::test

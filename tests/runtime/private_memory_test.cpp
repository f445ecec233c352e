// Functions whose private arrays are too large for a whole group, or for anything.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

Source filling(int count, const char* between) {
  return Source{R"(int func(int v) {
    int own[COUNT];
    for (int k = 0; k < COUNT; ++k) own[k] = k ^ v;
    BETWEEN;
    return own[(uint)v % COUNT] + own[(uint)(v + 1) % COUNT];
  })"}
      .define("COUNT", count)
      .define("BETWEEN", between);
}

class PrivateMemory : public OnFirstSetup {
 protected:
  const Vector<int> x{tabulate<int>(5000, [](std::size_t i) { return i; })};
};

TEST_F(PrivateMemory, MakesGroupsSmaller) {
  const auto expected = tabulate<int>(x.size(), [](std::size_t i) { return i ^ (i + 1); });
  EXPECT_TRUE(holds(Map<int(int)>{filling(10'000, "barrier(CLK_LOCAL_MEM_FENCE)")}(x), expected));
  EXPECT_EQ(sum(Map<int(int)>{filling(10'000, "")}(x)).value(), host::sum(expected));
}

TEST_F(PrivateMemory, IsRefusedWhereAThreadHasNoRoomForIt) {
  const Map<int(int)> huge{filling(400'000'000, "")};
  EXPECT_TRUE(throws<ArgumentError>([&] { huge(x).read(); }, {"1600000000 bytes", "private"}));
}

}  // namespace
}  // namespace ossicle::test

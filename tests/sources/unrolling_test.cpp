// Which of a function's loops the driver is asked to unroll.

#include <ossicle/detail/rehearsal.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SourceLoops : public OnFirstSetup {
 protected:
  /// For statements that may use `v` and an array `a`.
  static std::size_t hints_in(const std::string& statements) {
    const detail::Rehearsal rehearsal;
    Map<int(int)>{"int func(int v, global const int* t) { int a[64]; " + statements +
                  " return a[v & 63]; }"}(Vector<int>{1}, Vector<int>(4))
        .read();
    const std::string& text = rehearsal.kernels.at(0).text;
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find("#pragma unroll", at + 1)) != std::string::npos;)
      ++count;
    return count;
  }
};

TEST_F(SourceLoops, AreUnrolledIfShortAndOverAPrivateArray) {
  const std::size_t none = hints_in("a[1] = t[0];");
  EXPECT_EQ(hints_in("for (int k = 0; k < 6; ++k) for (int j = 2; j >= 0; j -= 2) a[k + j] += v;"),
            none + 2);
  EXPECT_EQ(hints_in("for (int k = 0; k < 32; ++k) for (int j = 0; j < 32; ++j) a[k + j] += v;"),
            none + 1);
  EXPECT_EQ(hints_in(R"(for (int k = 0; k < 64; ++k) a[k] = v;
                        for (int k = 0; k < (v & 7); ++k) a[k] += k;
                        for (int k = 0; k < 4; ++k) a[0] += t[k];
                        for (int k = 0; k < 4; ++k) while (a[k] < 9) ++a[k];)"),
            none);
}

TEST_F(SourceLoops, KeepTheirMeaningAndTheirChecks) {
  const Map<int(int)> map{R"(int func(int v, int shift) {
    int a[6];
    if (v > 0) for (int k = 0; k < 6; ++k) a[k] = v * k;
    else for (int k = 5; k >= 0; k -= 2) a[k] = k - v;
    int sum = 0;
    #pragma unroll 2
    for (int k = 0; k < 6; ++k) sum += a[k];
    for (uint k = 0; k <= 5; ++k) {
      if (a[k + shift] == 9) break;
      sum = 2 * sum + a[k];
    }
    return sum;
  })"};
  EXPECT_TRUE(holds(map(Vector<int>{1, 3, 0}, 0), {1017, 372, 609}));
  EXPECT_THROW(map(Vector<int>{1}, 1).read(), IndexError);
}

}  // namespace
}  // namespace ossicle::test

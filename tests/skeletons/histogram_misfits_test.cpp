// Floats that a Histogram's function converts to an integer that cannot hold them.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Counts = std::vector<std::uint64_t>;

/// One for each of the bins 0, 1 and 2, and five that no integer of 32 bits holds. On x86 those
/// all convert to a multiple of 256.
const std::vector<float>& values() {
  static const std::vector<float> all{-0.25F,   1.25F,     2,     not_a_number,
                                      infinite, -infinite, 1e30F, -1e30F};
  return all;
}

Counts counts_of(const std::string& source, const std::vector<float>& data = values()) {
  const Vector<std::uint64_t> counts = Histogram<float>{source}(Vector<float>(data), 4);
  return {counts.begin(), counts.end()};
}

SUITE_ON_EVERY_SETUP(HistogramMisfits);

TEST_P(HistogramMisfits, AreLeftOut) {
  const Histogram<float> bytes{"uchar func(float v) { return v; }"};
  const std::vector<float> kinds{not_a_number, 256, 257.5F, -1, -255, infinite, -0.99F, 1, 255.9F};
  const Vector<float> x(tabulate<float>(9000, [&](std::size_t i) { return kinds[i % 9]; }));
  Counts expected(256);
  expected[0] = expected[1] = expected[255] = 1000;
  EXPECT_TRUE(holds(bytes(x, 256), expected));
  EXPECT_TRUE(holds(bytes.weighted(x, Vector<uchar>(x.size(), uchar{1}), 256), expected));
}

class HistogramConversions : public OnFirstSetup {};

TEST_F(HistogramConversions, AreFoundWhereverTheyStand) {
  for (const char* source :
       {"long func(float v) { return (int)v & 3; }",
        "long func(float v) { return clamp((int)(v * 1.0), 0, 3); }",
        "long func(float v) { return convert_uint_rte(v) % 4; }",
        "long func(float v) { return convert_short2_rtn((float2)(v + 0.5f, M_PI_F)).x & 3; }",
        R"(int low(int); int whole(float); int zero(void) { float f = 0; return f; }
           long func(float v) { return low(whole(v)) + zero(); }
           int low(int n) { return n & 3; } int whole(float v) { return v; })",
        "long func(float v) { int n = v, m; m = n; m = m & 3; return ((int2)m).y; }",
        "long func(float v) { int n = 1; n *= v; return n & 3; }",
        "long func(float v) { struct { int n; } s = {0}; s.n += v; return s.n & 3; }",
        "long func(float v) { int n[2] = {(int)2.5f, v}; return n[1] & 3; }",
        "long func(float v) { int n = v; if (n < 0 || n > 2) n = 3; return n; }"}) {
    EXPECT_EQ(counts_of(source), (Counts{1, 1, 1, 0})) << source;
  }
}

TEST_F(HistogramConversions, DoNotCountIfTheirResultIsNotUsed) {
  for (const char* source : {"long func(float v) { return fabs(v) < 3 ? (int)v : 3; }",
                             "long func(float v) { const int n = v; return fabs(v) < 3 ? n : 3; }",
                             "int whole(float v) { return v; } long func(float v) { int n = "
                             "whole(v); if (!(fabs(v) < 3)) n = 3; return n; }",
                             "long func(float v) { int n = v; n += 1; n = fabs(v) < 3 ? n - 1 : 3; "
                             "n |= n; return n; }"}) {
    EXPECT_EQ(counts_of(source), (Counts{1, 1, 1, 5})) << source;
  }
}

TEST_F(HistogramConversions, SaturateWhereAskedButDropNan) {
  EXPECT_EQ(counts_of("long func(float v) { return convert_uchar_sat(v) & 3; }"),
            (Counts{3, 1, 1, 2}));
}

TEST_F(HistogramConversions, KeepTheEndsOfTheRange) {
  EXPECT_EQ(counts_of("long func(float v) { return ((int)v >> 30) + 2; }",
                      {-0x1p31F, -0x1.000002p31F, 0x1.fffffep30F, 0x1p31F}),
            (Counts{1, 0, 0, 1}));
  EXPECT_EQ(
      counts_of("long func(float v) { return ((char)v >> 6) + 2; }", {-128.9F, -129, 127.9F, 128}),
      (Counts{1, 0, 0, 1}));
}

}  // namespace
}  // namespace ossicle::test

// Rare but valid sources and types.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SourceCorners : public OnFirstSetup {};

struct Inner {
  float a;
  int b;

  bool operator==(const Inner&) const = default;
};
OSSICLE_STRUCT(Inner, a, b)

struct Derived : Inner {
  double more[4];
};

TEST_F(SourceCorners, ADerivedStructIsNotItsBase) {
  const Vector<Derived> x(1000, Derived{{1, 2}, {3, 4, 5, 6}});
  EXPECT_EQ(x[999].more[3], 6);
}

TEST_F(SourceCorners, ATupleHoldsStructs) {
  const Map<std::tuple<Inner, int>(int)> split{R"(typedef struct { Inner first; int second; } Both;
    Both func(int v) { return (Both){{v, 2 * v}, 3 * v}; })"};
  const auto [first, second] = split(Vector<int>{1, 2});
  EXPECT_TRUE(holds(first, {{1, 2}, {2, 4}}));
  EXPECT_TRUE(holds(second, {3, 6}));
}

struct alignas(2) TwoBytes {
  uchar first, second;
};

TEST_F(SourceCorners, NamesInAttributesAndInExpressionsAreRenamed) {
  const Map<int(int)> f{R"(enum { N = 4 };
    typedef float Real;
    typedef int Lanes __attribute__((ext_vector_type(N)));
    kernel __attribute__((reqd_work_group_size(N, 1, 1))) void unused(void) {}
    int func(int v, uchar2 bytes) {
      const Lanes lanes = v;
      return lanes.w + sizeof(struct { Real r[N]; }) + ((union { Real f; int i; }){.f = 0}).i + bytes.y;
    })"};
  EXPECT_TRUE(holds(f(Vector<int>{1, 2}, TwoBytes{7, 100}), {117, 118}));
}

TEST_F(SourceCorners, WhatCannotWorkIsRefusedAtConstruction) {
  EXPECT_TRUE(fails_at_line(1,
                            [] {
                              Map<float(float)>{
                                  "__attribute__((overloadable)) int sqrt(int n) { return n; }\n"
                                  "float func(float v) { return sqrt(v); }"}
                                  .facts();
                            },
                            {"sqrt", "overloaded"}));
  EXPECT_TRUE(
      fails_at_line(2,
                    [] {
                      Map<std::tuple<int>(int)>{
                          "typedef struct { const int a; } R;\nR func(int v) { return (R){v}; }"}
                          .facts();
                    },
                    {"const member"}));
  EXPECT_TRUE(
      throws<SourceError>([] { Source("").options("-cl-fast-relaxed"); }, {"-cl-fast-relaxed"}));
}

}  // namespace
}  // namespace ossicle::test

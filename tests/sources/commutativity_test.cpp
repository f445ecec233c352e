// The proof of commutativity. A wrong yes reorders operands, so most cases are near-misses.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Bodies = std::initializer_list<const char*>;

template <class T>
bool proved(const std::string& type, const std::string& body) {
  return Reduce<T(T)>("typedef " + type + R"( T;
    #define PLUS(x, y) ((x) + (y))
    T add(T x, T y) { return x + y; }
    T first(T x, T y) { return x; }
    T twice(T x) { return x + x; }
    void clear(T* x) { *x = 0; }
    T func(T a, T b, T k, __global const T* table) { )" +
                      body + " }")
      .facts()
      .commutative;
}

TEST(CommutativityProofs, HoldForSymmetricIntegerFunctions) {
  for (const char* body : Bodies{"return a + b;",
                                 "return b * a;",
                                 "return a & b;",
                                 "return a | b;",
                                 "return a ^ b;",
                                 "return min(a, b);",
                                 "return max(b, a);",
                                 "return add_sat(a, b);",
                                 "return a && b;",
                                 "return a || b;",
                                 "return a < b ? a : b;",
                                 "return a >= b ? a : b;",
                                 "if (a > b) return a; return b;",
                                 "return (uint)a + (uint)b;",
                                 "return (a + b) % k;",
                                 "return a + b + a * b;",
                                 "return table[a + b];",
                                 "return PLUS(a, b);",
                                 "return add(a, b);",
                                 "return twice(a) + twice(b);",
                                 "return first(a, b) + first(b, a);",
                                 "const T x = a, y = b; T total = x + y; return total;",
                                 "a += b; return a;"}) {
    EXPECT_TRUE(proved<int>("int", body)) << body;
  }
}

TEST(CommutativityProofs, FailForIntegerNearMisses) {
  for (const char* body : Bodies{"return a;",
                                 "return b;",
                                 "return a - b;",
                                 "int t[2] = {0, 0}; int* p = t; t[0] = a; t[1] = b; return p[1];",
                                 "return a / b;",
                                 "return a % b;",
                                 "return a << b;",
                                 "return a < b;",
                                 "return a + 2 * b;",
                                 "return a + a;",
                                 "return a * k + b;",
                                 "return a + b * b;",
                                 "return a & ~b;",
                                 "return -a + b;",
                                 "return (a + b) * a;",
                                 "return (a | b) & a;",
                                 "return (a + 1) * (b + 2);",
                                 "return (char)a + b;",
                                 "return (char)a + (uchar)b;",
                                 "return (a, b);",
                                 "return a ? a : b;",
                                 "return a < b ? a : a;",
                                 "return a < b ? a : k;",
                                 "return a < b ? b : b + 1;",
                                 "return a < 0 ? a : b;",
                                 "return a == b ? 0 : a;",
                                 "return abs(a) < abs(b) ? a : b;",
                                 "return (a & 15) < (b & 15) ? a : b;",
                                 "return (char)a < (char)b ? a : b;",
                                 "return (float)a < (float)b ? a : b;",
                                 "return a + 1 < b ? a : b;",
                                 "return sub_sat(a, b);",
                                 "return rotate(a, b);",
                                 "return clamp(a, b, k);",
                                 "return mad24(a, k, b);",
                                 "return select(a, b, k);",
                                 "return bitselect(a, b, k);",
                                 "return min(a, -b);",
                                 "return table[a] + b;",
                                 "return table[2 * a + b];",
                                 "return first(a, b);",
                                 "return add(a, twice(b));",
                                 "return PLUS(a, a);",
                                 "a = 2 * a; return a + b;",
                                 "a++; return a * b;",
                                 "T x = a; a = b; return a + b + x;",
                                 "T x = a++; return x * b + a;",
                                 "clear(&a); return a + b;",
                                 "T* p = &b; *p = 1; return a + b;",
                                 "T x[2] = {a, b}; x[k & 1] = 0; return x[0] + x[1];",
                                 "{ T a = 1; return a + b; }",
                                 "if (a == 7) return 0; return a + b;",
                                 "if (k) a = 0; return a + b;",
                                 "k && (a = 0); return a + b;",
                                 "k ? (a = 0) : 0; return a + b;",
                                 "switch (a) { case 1: return 0; } return a + b;",
                                 "if (k) goto end; a = 0; end: return a + b;",
                                 "while (a > 9) a /= 2; return a + b;",
                                 "do { a /= 2; } while (0); return a + b;",
                                 "char x = a; return x + b;",
                                 "char x = 0; x += a; return x + b;",
                                 "int2 v = (int2)(a, b); return v.x + v.x;",
                                 "int2 v = (int2)(a, b); v.x = 0; return v.x + v.y;"}) {
    EXPECT_FALSE(proved<int>("int", body)) << body;
  }
}

TEST(CommutativityProofs, DoNotEnterLoops) {
  EXPECT_FALSE(proved<int>("int", "while (b) { T rest = a % b; a = b; b = rest; } return a;"));
}

TEST(CommutativityProofs, HoldForSymmetricFloatFunctions) {
  for (const char* body :
       Bodies{"return a + b;", "return a * b;", "return fmin(a, b);",
              "return fmax(fabs(a), fabs(b));", "return hypot(a, b);", "return add(b, a) * k;"}) {
    EXPECT_TRUE(proved<float>("float", body)) << body;
  }
}

TEST(CommutativityProofs, MindNanSignedZeroAndRounding) {
  for (const char* body :
       Bodies{"return a < b ? a : b;", "return a >= b ? a : b;", "if (a > b) return a; return b;",
              "return min(a, b);", "return max(a, b);", "return a == b ? a : a + b;",
              "return a + k + b;", "return a * k * b;", "return (a + 0.0f) * (b + -0.0f);",
              "return (a + 1.0f) * (b + 1.0000001f);", "return a - b;",
              "int t[2] = {0, 0}; int* p = t; t[0] = a; t[1] = b; return p[1];",
              "return pow(a, b);", "return copysign(a, b);", "return fdim(a, b);",
              "return fma(a, k, b);", "return sin(a) + cos(b);", "return (int)a + b;"}) {
    EXPECT_FALSE(proved<float>("float", body)) << body;
  }
}

TEST(CommutativityProofs, FollowLanes) {
  for (const char* body : Bodies{"return a + b;", "return max(a, b);",
                                 "return (int2)(min(a.x, b.x), max(a.y, b.y));"}) {
    EXPECT_TRUE(proved<int2>("int2", body)) << body;
  }
  for (const char* body :
       Bodies{"return a + b.yx;", "return (int2)(a.x + b.y, a.y + b.x);",
              "return (int2)(a.x * b.x, a.y * b.x + b.y);", "return a.x < b.x ? a : b;",
              "a.x += b.x; return a;", "a.xy = a.yx; return a + b;"}) {
    EXPECT_FALSE(proved<int2>("int2", body)) << body;
  }
}

struct Best {
  int value;
  int place;
};
OSSICLE_STRUCT(Best, value, place)

bool proved_for_struct(const std::string& body) {
  return Reduce<Best(Best)>("Best func(Best a, Best b) { " + body + " }").facts().commutative;
}

TEST(CommutativityProofs, FollowMembers) {
  for (const char* body :
       Bodies{"Best r = {a.value + b.value, min(a.place, b.place)}; return r;",
              "Best r; r.value = a.value + b.value; r.place = a.place | b.place; return r;",
              "a.value += b.value; a.place *= b.place; return a;"}) {
    EXPECT_TRUE(proved_for_struct(body)) << body;
  }
  for (const char* body :
       Bodies{"return a.value < b.value ? a : b;", "a.value += b.value; return a;",
              "Best r = {a.value + b.place, a.place + b.value}; return r;",
              "Best r = {a.value + b.value, b.place}; return r;",
              "Best r = a; if (b.value > a.value) r = b; return r;"}) {
    EXPECT_FALSE(proved_for_struct(body)) << body;
  }
}

TEST(CommutativityProofs, JudgeAFunctionByItsBodyAndNotItsName) {
  for (const char* text : Bodies{
           "#define min(x, y) (x)\nint func(int a, int b) { return min(a, b); }",
           "int sum(int x, int y) { return x - y; } int func(int a, int b) { return sum(a, b); }",
           "int func(int a, int b, __global int* last) { *last = a; return *last + b * 0; }"}) {
    EXPECT_FALSE(Reduce<int(int)>(text).facts().commutative) << text;
  }
}

TEST(CommutativityProofs, GiveUpOnAnExplodingExpressionWithoutSayingYes) {
  std::string body;
  for (int i = 0; i < 200; ++i) body += "a = a * a + (a ^ b); ";
  EXPECT_FALSE(proved<int>("int", body + "return a;"));
}

}  // namespace
}  // namespace ossicle::test

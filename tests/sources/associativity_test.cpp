// A wrong refusal stops a valid program, so most cases are functions that must be accepted.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Bodies = std::initializer_list<const char*>;

struct Tally {
  int count;
  float sums[2];
};
OSSICLE_STRUCT(Tally, count, sums)

class AssociativityProofs : public OnFirstSetup {
 protected:
  /// The message, or nothing if the function is accepted. An empty input builds no kernel.
  template <class T>
  static std::string refusal(const std::string& body) {
    const Reduce<T(T)> fold{"typedef " + detail::type_of<T>().name + R"( T;
      enum { modulus = 7 };
      constant float decay = 0.999f;
      constant int table[4] = {0, 1, 2, 3};
      float square(float x) { return x * x; }
      T func(T a, T b, int k) { )" +
                                body + " }",
                            T{}};
    try {
      fold(Vector<T>(), 1);
    } catch (const ArgumentError& error) {
      return error.what();
    }
    return "";
  }

  template <class T>
  static void accepts(Bodies bodies) {
    for (const char* body : bodies) EXPECT_EQ(refusal<T>(body), "") << body;
  }

  template <class T>
  static void refuses(Bodies bodies) {
    for (const char* body : bodies)
      EXPECT_TRUE(mentions(refusal<T>(body), {"not associative"})) << body;
  }
};

TEST_F(AssociativityProofs, AcceptWhatHoldsForAllIntegers) {
  accepts<int>({"return a + b;",
                "return a * b;",
                "return a & b;",
                "return a | b;",
                "return a ^ b;",
                "return ~(a ^ b);",
                "return abs(a - b);",
                "return 1 - (a - b) * (a - b);",
                "return min(a, b);",
                "return a > b ? a : b;",
                "return a;",
                "return b;",
                "return 4;",
                "return a && b;",
                "return a || b;",
                "return a + b + 1;",
                "return a + b + a * b;",
                "return a + b - a * b;",
                "return a != 0 ? a : b;",
                "return b == -1 ? a : b;",
                "return a == b ? a : -1;",
                "return abs(a) + abs(b);",
                "return max(abs(a), abs(b));",
                "return abs(b) > abs(a) ? b : a;",
                "return (a & 1) ? a - b : a + b;",
                "a += b; return ++a;",
                "return -(-a - b);",
                "return 2 * a * b;"});
  accepts<std::uint64_t>({"return a * b * 0xF00000000000000FUL;", "return a + b - 100;",
                          "return min(a + b - 9, ~0UL);"});
  accepts<uchar>(
      {"return a + b;", "return a * b;", "return add_sat(a, b);", "return min(a + b, 255);"});
  accepts<bool>({"return a != b;", "return a == b;", "return a && b;", "return a + b;"});
}

TEST_F(AssociativityProofs, AcceptWhatHoldsOnItsOwnIntegers) {
  accepts<int>({"return (a + b) % modulus;",
                "return (long)a * b % 1000000007;",
                "return (a + b - 1) % 12 + 1;",
                "int s = a + b; return s >= 2 ? s - 2 : s;",
                "int s = a + b; return s >= 3 ? s - 3 : s;",
                "int s = a + b; return s >= modulus ? s - modulus : s;",
                "int s = a + b; return s > 12 ? s - 12 : s;",
                "int s = a + b; return s > 1 ? s - 3 : s < -1 ? s + 3 : s;",
                "int s = a + b - '0'; return s > '9' ? s - 10 : s;",
                "return min(a + b, 50);",
                "return max(a + b - 100, 0);",
                "return clamp(a + b, 0, 10);",
                "return a != b;",
                "return a == b;",
                "return abs_diff(a, b) == 1;",
                "return a == b ? 1 : -1;",
                "return a > 1 || b > 1 ? -1 : a != b;",
                "return a < 0 || b < 0 ? -1 : a + b;",
                "return b < 0 ? b : a < 0 ? a - b : a + b;",
                "return a + b - 2 * a * b;",
                "int s = a + b; return (s & 0xFFFF) + (s >> 16);",
                "int s = a + b; return (s & 15) > 9 ? s + 6 : s;"});
}

TEST_F(AssociativityProofs, AcceptIntegersThatRound) {
  accepts<int>({"return a * b / 255;", "return (a * b + 128) >> 8;", "return a + b - a * b / 100;",
                "return a * b / (a + b);", "return sqrt((float)(a * a + b * b)) + 0.5f;",
                "return 100 * log(exp(a / 100.0f) + exp(b / 100.0f));"});
}

TEST_F(AssociativityProofs, AcceptPackedStates) {
  accepts<uint>({"return ((a | 1) * (b | 1) & 0xFFFF) | ((a >> 16) * (b | 1) + (b >> 16)) << 16;",
                 "return (b >> 2 * (a & 3) & 3) | (b >> 2 * (a >> 2 & 3) & 3) << 2 | (b >> 2 * (a "
                 ">> 4 & 3) & 3) << 4;",
                 // Permutations of three, composed through their inverses.
                 "uint i = 1 << 2 * (b >> 2 & 3) | 2 << 2 * (b >> 4 & 3);"
                 "return (a & 3) << 2 * (i & 3) | (a >> 2 & 3) << 2 * (i >> 2 & 3) | (a >> 4 & 3) "
                 "<< 2 * (i >> 4 & 3);",
                 "return b >> 31 ? b : a + b;"});
}

TEST_F(AssociativityProofs, AcceptFloatsOnTheirDomainAndUpToRounding) {
  accepts<float>(
      {"return a + b;",
       "return a * b;",
       "return fmin(a, b);",
       "return a < b ? b : a;",
       "return hypot(a, b);",
       "return sqrt(square(a) + square(b));",
       "return pow(a * a * a + b * b * b, 0.333f);",
       "return log(exp(a) + exp(b));",
       "return fmax(a, b) + log1p(exp(-fabs(a - b)));",
       "return 4.343f * log(exp(0.2303f * a) + exp(0.2303f * b));",
       "return a * b / (a + b);",
       "return 1 / (1 / a + 1 / b);",
       "return (a + b) / (1 + a * b);",
       "return a + b - a * b;",
       "return fmax(0, a + b - 1);",
       "return fmin(1, a + b);",
       "return fmin(1, a * b);",
       "return a * b / (2 - (a + b - a * b));",
       "return a * b / (a * b + (1 - a) * (1 - b) + 1e-6f);",
       "return a == 1 ? b : b == 1 ? a : 0;",
       "return a + b > 1 ? fmin(a, b) : 0;",
       "return fmod(a + b, 0.1f);",
       "float s = a + b; return s >= 1 ? s - 1 : s;",
       "float s = a + b; return s >= 0.5f ? s - 0.5f : s;",
       "float s = a + b; return s > M_PI_F ? s - 2 * M_PI_F : s;",
       "return a + b - floor(a + b);",
       "return fabs(a) + fabs(b);",
       "return fmax(fabs(a), fabs(b));",
       "return fabs(a) < fabs(b) ? b : a;",
       "return isnan(a) ? b : isnan(b) ? a : a + b;",
       "return (a * 0.1f + b * 0.1f) * 10;",
       "return a != b;",
       "return a * b >= 0 ? a + b - a * fabs(b) : (a + b) / (1 - fmin(fabs(a), fabs(b)));"});
}

TEST_F(AssociativityProofs, DoNotJudgeExtrasTablesLoopsOrOtherMembers) {
  accepts<int>({"return a * k + b;", "return k ? a + b : a - b;", "return table[(a - b) & 3];",
                "while (b) { int r = a % b; a = b; b = r; } return a;"});
  accepts<float2>({"return (T)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);",
                   "return (T)(a.x * b.x, a.y * b.x + b.y);",
                   "return (T)(a.x + b.x, (a.x * a.y + b.x * b.y) / (a.x + b.x));",
                   "return a < b ? a : b;"});
  accepts<int2>(
      {"return a < b ? b : a;", "return -(a != b);", "return (a & (a > b)) | (b & (a <= b));"});
  accepts<Tally>({"if (a.count == 0) return b; a.sums[0] -= b.sums[0]; return a;",
                  "T r; r.count = a.count + b.count; return r;"});
}

TEST_F(AssociativityProofs, RefuseTheUsualMistakes) {
  const Bodies both{"return a + b * b;",     "return a * a + b * b;",
                    "return a - b;",         "return b - a;",
                    "return a + 1;",         "return ++a;",
                    "return (a + b) / 2;",   "return a / b;",
                    "return a * 31 + b;",    "return a + square(b);",
                    "return a + (b > 0);",   "if (b > 10) a++; return a;",
                    "return a + (b == 7);",  "return b > 1000 ? a + b - 1001 : a;",
                    "return a * b + 1;",     "return a < b;",
                    "return a + b / 10;",    "T d = b - 4; return a + d * d;",
                    "return max(a, b) + 1;", "return a + modulus * b;"};
  refuses<int>(both);
  refuses<float>(both);
  refuses<int>({"return a + abs(b);", "return max(a, (int)abs(b));", "return hadd(a, b);",
                "return (a + b) >> 1;", "return a ^ (b << 1);", "return a + (b & 1);",
                "return !(a && b);"});
  refuses<std::uint64_t>({"return a - b;", "return a * 0x100000001B3UL ^ b;"});
  refuses<uchar>({"return a + b * b;", "return (a + b) / 2;", "return sub_sat(a, b);"});
  refuses<bool>({"return !(a && b);", "return a && !b;"});
  refuses<float>({"return a + fabs(b);", "return fmax(a, fabs(b));", "return decay * a + b;",
                  "return mix(a, b, 0.5f);", "return sqrt(a * b);", "return a + log(b);",
                  "return a + exp(b);", "return fma(b, b, a);", "return pow(a, b);",
                  "return a + b / 1000;"});
  refuses<float4>({"return a + b * b;", "return fmax(a, fabs(b));", "return 0.5f * (a + b);"});
}

TEST_F(AssociativityProofs, ShowTheCounterexampleAndWhatToDo) {
  EXPECT_TRUE(
      mentions(refusal<int>("return a + b * b;"),
               {"Reduce \"func\"", "func(func(1, 2), 3) is 14, but func(1, func(2, 3)) is 122",
                "Map", "sum(square(x))", ".associative = true"}));
  EXPECT_TRUE(mentions(
      refusal<Tally>("a.count += b.count; a.sums[1] = (a.sums[1] + b.sums[1]) / 2; return a;"),
      {"in `.sums[1]`, func(func(1, 2), 3) is 2.25, but func(1, func(2, 3)) is 1.75"}));
  EXPECT_TRUE(mentions(refusal<int2>("return (T)(a.x + b.x, a.y + 1);"), {"in `.y`"}));
}

constexpr const char* magnitudes = "int func(int a, int b) { return a + abs(b); }";

TEST_F(AssociativityProofs, AreAskedByEveryFoldAtEverySize) {
  const Reduce<int(int)> reduce{magnitudes, 0};
  const Scan<int(int)> scan{magnitudes};
  const auto refused = [](Action call) { return throws<ArgumentError>(call, {"not associative"}); };
  for (const std::size_t size : {0, 1, 2, 1000}) {
    const Vector<int> x(numbers(size));
    const Matrix<int> m(1, size, numbers(size));
    Vector<int> kept{7};
    EXPECT_TRUE(refused([&] { reduce(x); }));
    EXPECT_TRUE(refused([&] { reduce.rows(out(kept), m); }));
    EXPECT_TRUE(refused([&] { reduce.columns(out(kept), m); }));
    EXPECT_TRUE(refused([&] { reduce.by_key(x, x); }));
    EXPECT_TRUE(refused([&] { scan.inclusive(out(kept), x); }));
    EXPECT_TRUE(refused([&] { scan.exclusive(x, 0); }));
    EXPECT_TRUE(refused([&] { scan.inclusive_by_key(out(kept), x, x); }));
    EXPECT_TRUE(refused([&] { scan.exclusive_by_key(x, x, 0); }));
    EXPECT_TRUE(refused([&] { kept.distribute(Distribution::copy(reduce, 0)); }));
    EXPECT_TRUE(refused([&] { kept.distribute(Distribution::copy(magnitudes, 0)); }));
    EXPECT_TRUE(holds(kept, {7}));
  }
}

TEST_F(AssociativityProofs, GiveWayToTheUsersWord) {
  const Reduce<int(int)> reduce{magnitudes, 0, {.associative = true}};
  const Scan<int(int)> scan{magnitudes, {.associative = true}};
  const Vector<int> x{1, 2, 3}, keys{4, 4, 5};
  EXPECT_EQ(reduce(x).value(), 6);
  EXPECT_TRUE(holds(reduce.rows(Matrix<int>{{1, 2}, {3, 4}}), {3, 7}));
  EXPECT_TRUE(holds(std::get<1>(reduce.by_key(keys, x)), {3, 3}));
  EXPECT_TRUE(holds(scan.inclusive(x), {1, 3, 6}));
  EXPECT_TRUE(holds(scan.inclusive_by_key(keys, x), {1, 3, 3}));

  const Context::Scope use{first_device(3)};
  Vector<int> bins(1);
  bins.distribute(Distribution::copy(reduce, 0));
  tally(x, out(bins), 1);
  EXPECT_TRUE(holds(bins, {3}));
}

TEST_F(AssociativityProofs, AreNotAskedOfAFoldFromLeftToRight) {
  const AllPairs<int(int, int)> pairs{
      Reduce<int(int)>{"int func(int a, int b) { return a + b * b; }", 0}, subtract};
  EXPECT_TRUE(holds(pairs(Matrix<int>{{5, 7}}, Matrix<int>(2, 1, 3)), {20}));
}

TEST_F(AssociativityProofs, JudgeWhatTheDeviceSees) {
  const Context::Scope use{first_device(1, {.max_work_group_size = 64})};
  const auto body = [](const char* test) {
    return std::string("\n#if ") + test + "\nreturn a - b;\n#else\nreturn a + b;\n#endif\n";
  };
  EXPECT_TRUE(
      mentions(refusal<int>(body("OSSICLE_MAX_WORK_GROUP_SIZE == 64")), {"not associative"}));
  EXPECT_EQ(refusal<int>(body("OSSICLE_MAX_WORK_GROUP_SIZE != 64")), "");
}

}  // namespace
}  // namespace ossicle::test

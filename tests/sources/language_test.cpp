// What a source may contain. Each source checks many things at once, since each costs a build.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SourceLanguage : public OnFirstSetup {
 protected:
  const std::vector<int> data = numbers(100);
  const Vector<int> x{data};
};

TEST_F(SourceLanguage, TakesEveryKindOfDeclaration) {
  const Map<int(int)> map{R"(
    // float func(float v) { return 0; }
    #pragma OPENCL FP_CONTRACT OFF
    #define TWICE(v) (2 * (v))
    #define GLUE(a, b) a##b
    #define DEFINE(name, amount) int GLUE(add_, name)(int v) { return v + amount; }
    typedef int whole;
    typedef struct { whole low, high; } Range;
    struct Node { int value; struct Inner { int bias; } inner; };
    union Bits { int whole; uchar bytes[4]; };
    enum Colour { red = 3, green, blue = green * 2 };
    typedef enum { off, on } Switch;
    __constant int primes[] = {2, 3, 5, 7}, squares[2][2] = {{0, 1}, {4, 9}};
    __constant Range limits = {.low = -500000, .high = 500000};
    __constant char text[] = "func } /* limits */ \" //";
    static inline whole bound(whole v, Range range);
    whole func(whole);
    DEFINE(one, 1) DEFINE(ten, 10)
    __attribute__((overloadable)) int kind(int v) { return 100; }
    __attribute__((overloadable)) int kind(float v) { return 200; }
    int unused(int v) { return v; }
    whole func(const whole v) { /* } */
      struct Node node = {v, {blue}};
      union Bits bits = {.whole = v};
      Switch state = on;
      int total = bound(node.value, limits) + node.inner.bias + state;
      #pragma unroll
      for (int i = 0; i < 4; ++i) total += primes[i];
      if (v & 1) goto done;
      total += squares[1][v >> 1 & 1];
    done:
      return add_ten(GLUE(add_, one)(TWICE(total))) + bits.bytes[0] + text[0] + sizeof(text) +
             kind(v) + kind(1.0f);
    }
    static inline whole bound(whole v, Range range) { return clamp(v, range.low, range.high); }
    // The source ends in a comment with no line end.)"};
  EXPECT_TRUE(holds(map(x), tabulate<int>(data.size(), [&](std::size_t i) {
                      const int v = data[i];
                      int total = std::clamp(v, -500'000, 500'000) + 8 + 1 + 17;
                      if ((v & 1) == 0) total += (v >> 1 & 1) != 0 ? 9 : 4;
                      return 2 * total + 11 + (v & 255) + 'f' + 25 + 300;
                    })));
}

TEST_F(SourceLanguage, TakesAFunctionThatAMacroGenerates) {
  const Map<int(int)> map{R"(
    #define PARAMETERS(T) T v, T gain, __global const T* table
    #define GENERATE(T, name, op) \
      T name##_helper(T a, T b) { return a op b; } \
      T name(PARAMETERS(T)) { return name##_helper(v * gain, table[1]); }
    GENERATE(int, shifted, -))"};
  EXPECT_EQ(map.facts().name, "shifted");
  EXPECT_TRUE(holds(map(x, 3, Vector<int>{5, 7}), host::affine(data, 3, -7)));
}

TEST_F(SourceLanguage, KnowsTheSystemMacrosAndBuiltIns) {
  const Map<uint16(int)> map{R"(uint16 func(int v) {
    float whole;
    const float part = fract(2.25f, &whole);
    const size_t width = sizeof(ptrdiff_t) / sizeof(uintptr_t);
    const int4 lanes = (int4)(v, 1, 2, 3).wzyx;
    return (uint16)(as_uint(FLT_MAX), as_uint(FLT_EPSILON), as_uint(M_PI_F), as_uint(-INFINITY),
                    as_uint(MAXFLOAT), isnan(NAN), (uint)INT_MIN, (uint)(ULONG_MAX >> 40),
                    convert_uchar_sat(v), popcount(v), (uint)round(sqrt(49.0f)),
                    (uint)(4 * part + whole), (uint)width, lanes.s3 + lanes.lo.x, CHAR_BIT + true,
                    __LINE__);
  })"};
  using Limits = std::numeric_limits<float>;
  const auto bits = [](float v) { return std::bit_cast<uint>(v); };
  EXPECT_TRUE(holds(map(x), tabulate<uint16>(data.size(), [&](std::size_t i) {
                      const auto v = static_cast<uint>(data[i]);
                      return uint16{{bits(Limits::max()), bits(Limits::epsilon()),
                                     bits(3.14159274F), bits(-Limits::infinity()),
                                     bits(Limits::max()), 1, 0x80000000, 0xFFFFFF,
                                     static_cast<uint>(std::clamp(data[i], 0, 255)),
                                     static_cast<uint>(std::popcount(v)), 7, 3, 1, v + 3, 9, 10}};
                    })));
}

TEST_F(SourceLanguage, LeavesShortNamesToHelpersMacrosAndParameters) {
  const Map<int(int)> helpers{R"(
    typedef int T;
    __constant T n = 3;
    T load(T i) { return i * n; }
    T store(T out) { return out + 1; }
    T map(T in) { return store(load(in)); }
    T apply(T in, T out, T i, T size) { return map(in) + out - i * size; })"};
  EXPECT_TRUE(holds(helpers(x, 10, 2, 3), host::affine(data, 3, 5)));

  const Reduce<int(int)> macros{R"(
    #define T int
    #define n 1
    #define i 2
    #define in(v) (v)
    #define out(v) return v
    #define load(v) in(v)
    #define size !
    #define barrier nothing
    #define get_global_id(d) 0
    T func(T total, T value) { out(load(total) + value * (i - n) + get_global_id(0)); })"};
  EXPECT_EQ(macros(x).value(), host::sum(data));
}

TEST_F(SourceLanguage, KeepsShadowedNamesAndMembersApart) {
  const Map<int(int)> map{R"(
    __constant int scale = 2;
    struct scale { int scale, x, func; };
    int x(int x) { return x * scale; }
    int func(int v) {
      struct scale s = {.scale = scale, .x = x(v), .func = 1};
      int2 pair = (int2)(s.x, s.func);
      { int scale = 40; pair.y += scale; }
      return pair.x + pair.y + s.scale;
    })"};
  EXPECT_TRUE(holds(map(x), host::affine(data, 2, 43)));
}

TEST_F(SourceLanguage, PrefersItsOwnDefinitionsToOssicles) {
  const Map<int(int)> map{R"(
    typedef char Index;
    typedef struct { int only; } IndexPoint;
    typedef struct { short first; } int_vector_t;
    int get(int v) { return 2 * v; }
    void set(int* place, int v) { *place = v; }
    int at(int v) { return v + 1; }
    int philox(void) { return 1000; }
    #define random_bits 20000
    int func(int v) {
      int result;
      set(&result, at(get(v)));
      return result + sizeof(Index) + sizeof(IndexPoint) + sizeof(int_vector_t) + philox() +
             random_bits;
    })"};
  EXPECT_TRUE(holds(map(x), host::affine(data, 2, 21'008)));
}

TEST_F(SourceLanguage, UsesAViewBesideItsOwnGet) {
  const Map<int(int)> map{R"(
    int get(int_vector_t table, int from_end) { return table.data[table.size - from_end]; }
    int func(int v, int_vector_t table) { return v + get(table, 1); })"};
  EXPECT_TRUE(holds(map(x, Vector<int>{5, 6, 7}), host::affine(data, 1, 7)));
}

TEST_F(SourceLanguage, SeesTheMacrosOfEachDevice) {
  const Map<int(int)> map{R"(int func(int v) {
    int flags = 0;
    #ifdef cl_khr_fp64
      flags |= (int)(double)1;
    #endif
    #if defined(OSSICLE_CPU) && OSSICLE_CPU
      flags |= 2;
    #endif
    #if defined(OSSICLE_GPU) && OSSICLE_GPU
      flags |= 4;
    #endif
    #if __OPENCL_VERSION__ >= 120 && defined(__ENDIAN_LITTLE__)
      flags |= 8;
    #endif
    #if defined(POCL_DEVICE_ADDRESS_BITS) || defined(__NV_CL_C_VERSION) || defined(__x86_64__)
      flags |= 16;
    #endif
    return v + flags;
  })"};
  for (const Context& each :
       {first_device(1, {.treat_as = DeviceKind::cpu}),
        first_device(1, {.treat_as = DeviceKind::gpu, .hidden_extensions = {"cl_khr_fp64"}})}) {
    const Context::Scope use{each};
    const DeviceInfo& device = each.devices().front();
    const int flags = (device.supports("cl_khr_fp64") ? 1 : 0) +
                      (device.treated_as == DeviceKind::cpu ? 2 : 4) + 8;
    EXPECT_TRUE(holds(map(x), host::affine(data, 1, flags)));
  }
}

TEST_F(SourceLanguage, CountsAWriteThatOnlyThisDeviceSees) {
  const Map<int(int)> map{R"(int func(int v, __global int* seen) {
    #ifndef cl_khr_fp64
      *seen = 1;
    #endif
    return v;
  })"};
  const Context::Scope use{same_devices({.hidden_extensions = {"cl_khr_fp64"}})};
  const Vector<int> seen(1);
  EXPECT_TRUE(throws<ArgumentError>([&] { map(x, seen); }, {"seen"}));
  EXPECT_TRUE(holds(seen, {0}));
}

TEST_F(SourceLanguage, RefusesParametersThatDependOnTheDevice) {
  const Map<int(int)> map{R"(
    #ifdef cl_khr_fp64
      int func(int v, int amount) { return v + amount; }
    #else
      int func(int v, short amount) { return v + amount; }
    #endif)"};
  const Context::Scope use{same_devices({.hidden_extensions = {"cl_khr_fp64"}})};
  EXPECT_TRUE(throws<Error>([&] { map(x, 1).read(); }, {"parameter"}));
}

}  // namespace
}  // namespace ossicle::test

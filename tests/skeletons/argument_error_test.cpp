// A wrong argument is refused at the call, by the name of its parameter, and changes nothing.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class ArgumentErrors : public OnFirstSetup {
 protected:
  testing::AssertionResult refused(Action call, Words words = {}) const {
    return throws<ArgumentError>(call, words);
  }

  static Map<int(int)> taking(const std::string& parameter, const std::string& body = "") {
    return Map<int(int)>("int func(int v, " + parameter + ") { " + body + " return v; }");
  }

  void TearDown() override {
    context.finish();
    EXPECT_EQ(context.stats().launches, 0U);
    EXPECT_TRUE(holds(x, {1, 2, 3}));
    EXPECT_TRUE(holds(target, {7, 8}));
  }

  Vector<int> x{1, 2, 3};
  Vector<int> target{7, 8};
};

TEST_F(ArgumentErrors, TooFewOrTooManyExtras) {
  EXPECT_TRUE(refused([&] { affine(out(target), x, 1); }, {"Map", "affine", "term"}));
  EXPECT_TRUE(refused([&] { affine(out(target), x, 1, 2, 3); }, {"affine"}));
  EXPECT_TRUE(refused([&] { affine(Vector<int>()); }, {"factor"}));
  EXPECT_TRUE(refused([&] { sum(x, 1); }, {"Reduce", "sum"}));
}

TEST_F(ArgumentErrors, InputsOfDifferentShapes) {
  EXPECT_TRUE(refused([&] { subtract(out(target), x, Vector<int>(41)); }, {"subtract", "3", "41"}));
  EXPECT_TRUE(refused([&] { subtract(Vector<int>(), x); }));
  EXPECT_TRUE(refused([&] { subtract(Matrix<int>(2, 3), Matrix<int>(3, 2)); }));
  EXPECT_TRUE(refused([&] { subtract(Volume<int>(2, 3, 4), Volume<int>(2, 4, 3)); }));
}

TEST_F(ArgumentErrors, NumbersThatAnIntegerCannotHold) {
  const auto refuses = [&](const std::string& type, auto value) {
    return refused([&] { taking(type + " amount")(out(target), x, value); }, {"amount"});
  };
  EXPECT_TRUE(refuses("int", 2.5));
  EXPECT_TRUE(refuses("int", 2147483648.0F));
  EXPECT_TRUE(refuses("int", NAN));
  EXPECT_TRUE(refuses("int", -INFINITY));
  EXPECT_TRUE(refuses("int", 0x80000000U));
  EXPECT_TRUE(refuses("int", Index{INT32_MIN} - 1));
  EXPECT_TRUE(refuses("uint", -1));
  EXPECT_TRUE(refuses("uint", -0.5));
  EXPECT_TRUE(refuses("char", 128));
  EXPECT_TRUE(refuses("char", -129));
  EXPECT_TRUE(refuses("uchar", 256));
  EXPECT_TRUE(refuses("ushort", 65'536));
  EXPECT_TRUE(refuses("long", UINT64_MAX));
  EXPECT_TRUE(refuses("long", 0x1p63));
  EXPECT_TRUE(refuses("ulong", Index{-1}));
  EXPECT_TRUE(refuses("ulong", 0x1p64));
}

TEST_F(ArgumentErrors, NumbersAtTheLimitsAreAccepted) {
  const Map<int(int)> map = taking("char a, uchar b, int c, long d, ulong e, uint f, float g");
  EXPECT_TRUE(
      map(Vector<int>(), 127, 255.0F, Index{INT32_MIN}, -0x1p63, 0x1p63, -0.0, UINT64_MAX).empty());
}

TEST_F(ArgumentErrors, TheWrongKindOfArgument) {
  const auto refuses = [&](const std::string& type, const auto& argument) {
    return refused([&] { taking(type + " wanted")(out(target), x, argument); }, {"wanted"});
  };
  EXPECT_TRUE(refuses("int", x));
  EXPECT_TRUE(refuses("int", local(4)));
  EXPECT_TRUE(refuses("int", int2{}));
  EXPECT_TRUE(refuses("int", indices(3)));
  EXPECT_TRUE(refuses("float4", float3{}));
  EXPECT_TRUE(refuses("float4", int4{}));
  EXPECT_TRUE(refuses("float4", Scalar<float>()));
  EXPECT_TRUE(refuses("IndexPoint", 1));
  EXPECT_TRUE(refuses("__global const int*", 1));
  EXPECT_TRUE(refuses("__global const int*", local(4)));
  EXPECT_TRUE(refuses("__global const uint*", x));
  EXPECT_TRUE(refuses("__local int*", x));
  EXPECT_TRUE(refuses("__local int*", local(0)));
  EXPECT_TRUE(refuses("__constant int*", out(x)));
  EXPECT_TRUE(refuses("float_vector_t", x));
  EXPECT_TRUE(refuses("int_matrix_t", x));
  EXPECT_TRUE(refuses("int_volume_t", Matrix<int>(1, 1)));
}

TEST_F(ArgumentErrors, NameBothTypes) {
  EXPECT_TRUE(refused([&] { taking("__global const float* weights")(x, x); },
                      {"Vector<int>", "weights", "float"}));
}

TEST_F(ArgumentErrors, AWrittenContainerWithoutOut) {
  EXPECT_TRUE(refused([&] { tally(x, target, 2); }, {"bins", "out("}));
  EXPECT_TRUE(
      refused([&] { taking("int_vector_t view", "set(view, 0, 1);")(x, target); }, {"view"}));
  EXPECT_TRUE(refused(
      [&] { taking("__global const int* sly", "*(__global int*)sly = 1;")(x, target); }, {"sly"}));
}

TEST_F(ArgumentErrors, MoreThanADeviceOffers) {
  const DeviceInfo& device = context.devices().front();
  const Map<int(int)> wide{affine.source(), {.work_group_size = 2 * device.max_work_group_size}};
  EXPECT_TRUE(throws<Error>([&] { wide(out(target), x, 1, 0); }, {"group"}));
  EXPECT_TRUE(throws<Error>(
      [&] { taking("__local int* room")(out(target), x, local(device.local_memory + 1)); },
      {"local"}));
}

TEST_F(ArgumentErrors, ACombinerOfAnotherType) {
  EXPECT_TRUE(throws<SourceError>([&] { target.distribute(Distribution::copy(float_sum, 0)); },
                                  {"float", "int"}));
  const Distribution for_floats = Distribution::copy(std::plus<>(), 0.0F);
  EXPECT_TRUE(refused([&] {
    target.distribute(for_floats);
    tally(x, out(target), 2);
  }));
}

}  // namespace
}  // namespace ossicle::test

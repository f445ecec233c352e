// A call that is past a device's limits is the caller's mistake, and no failure of the device.

#include <dlfcn.h>

#include <ossicle/program.hpp>

#include "faults/faulty_driver.hpp"
#include "interop/plain_opencl.hpp"

namespace {

/// A lenient driver builds past its own limits, but not with this.
constexpr const char* unbuildable = "--no-such-option";

/// If set, the deepest work-group that a device reports when it is opened.
std::size_t deepest_group = 0;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they vary between headers.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* needed) {
  static const auto real =
      reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, "clGetDeviceInfo"));
  const cl_int status = real(device, name, size, value, needed);
  if (deepest_group != 0 && name == CL_DEVICE_MAX_WORK_ITEM_SIZES && value != nullptr) {
    static_cast<std::size_t*>(value)[2] = deepest_group;
  }
  return status;
}

namespace ossicle::test {
namespace {

class ArgumentLimits : public OnFirstSetup {
 protected:
  template <class T>
  static T limit(cl_device_info name) {
    T value = 0;
    ok(clGetDeviceInfo(interop::Handles().device(), name, sizeof value, &value, nullptr));
    return value;
  }

  const Vector<int> x{1, 2, 3};
};

TEST_F(ArgumentLimits, AGroupThatIsTooDeep) {
  cl_device_id device = interop::Handles().device();
  cl_context own = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  deepest_group = 2;
  const Context shallow = interop::adopt_context(own);
  deepest_group = 0;
  ok(clReleaseContext(own));

  const Context::Scope use{shallow};
  const Kernel count =
      Program{"kernel void count(global int* n) { atomic_inc(n); }"}.kernel("count");
  Vector<int> n(1);
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        count(NDRange{1, 1, 4}.group(1, 1, 4), out(n));
      },
      {"1 x 1 x 4", "2 work-items in dimension 2"}));
  count(NDRange{1, 1, 4}.group(1, 1, 2), out(n));
  EXPECT_TRUE(holds(n, {4}));
}

TEST_F(ArgumentLimits, MoreConstantsThanADriverBuilds) {
  if (limit<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS) >= 10) GTEST_SKIP() << "the device takes ten";
  std::string source = "int func(int v";
  for (int k = 0; k < 10; ++k) source += ", __constant int* t" + std::to_string(k);
  const Map<int(int)> many{Source{source + ") { return v + t9[0]; }"}.options(unbuildable)};
  EXPECT_TRUE(throws<ArgumentError>([&] { many(x, x, x, x, x, x, x, x, x, x, x); },
                                    {"10 __constant arguments", "__global const"}));
}

TEST_F(ArgumentLimits, MoreFieldsThanADriverBuilds) {
  const std::size_t count = limit<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE) / 32;
  if (count > 64) GTEST_SKIP() << "the device takes more fields than a Stencil";
  Source source = R"(
    typedef struct { int next[COUNT]; } Next;
    Next func(int_window fields[COUNT]) {
      Next result;
      for (int k = 0; k < COUNT; ++k) result.next[k] = at(fields[k], 1);
      return result;
    })";
  const Stencil<Fields<int>(Fields<int>)> shift{source.define("COUNT", count).options(unbuildable)};
  std::vector<Vector<int>> fields(count, x);
  EXPECT_TRUE(throws<ArgumentError>([&] { shift.iterate(fields, 1); }, {"arguments take"}));
  for (const Vector<int>& field : fields) EXPECT_TRUE(holds(field, {1, 2, 3}));
}

TEST_F(ArgumentLimits, AMapSaysSoAtItsCall) {
  if (limit<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE) > 1024) GTEST_SKIP() << "they fit";
  std::string source = "int func(int v";
  for (int k = 0; k < 8; ++k) source += ", long16 w" + std::to_string(k);
  const Map<int(int)> wide{source + ") { return v + w7.s0; }"};
  const long16 w{};
  EXPECT_TRUE(throws<ArgumentError>([&] { wide(x, w, w, w, w, w, w, w, w); }, {"arguments take"}));
}

}  // namespace
}  // namespace ossicle::test

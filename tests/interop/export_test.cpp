// What an Export hands out, and calls that wait for a caller's event.

#include "plain_opencl.hpp"

namespace ossicle::test {
namespace {

using namespace interop;

class Exports : public OnFirstSetup {};

TEST_F(Exports, MoveNothingThatIsOnTheDeviceAlready) {
  const Context two = first_device(2, {.treat_as = DeviceKind::gpu});
  const Context::Scope use(two);
  Vector<int> vector{1, 2, 3};
  vector.distribute(Distribution::single(1));
  plus()(out(vector), vector, 1);
  EXPECT_TRUE(holds(vector, {2, 3, 4}));
  two.reset_stats();
  {
    const Export all(vector, 1);
    const Export part(vector.slice(1, 2), 1);
    EXPECT_EQ(part.memory(), all.memory());
    EXPECT_EQ(part.offset(), all.offset() + 4);
    EXPECT_TRUE(throws<ArgumentError>([&] { vector.set(0, 1); }, {"exported for reading"}));
    EXPECT_TRUE(throws<ArgumentError>([&] { Export(vector, 0); }, {"another device"}));
    EXPECT_TRUE(throws<ArgumentError>([&] { Export(vector, 2); }, {"device", "2"}));
  }
  EXPECT_TRUE(holds(vector, {2, 3, 4}));
  EXPECT_EQ(bytes_moved(two.stats()), 0);
  vector.set(0, 1);
  EXPECT_TRUE(holds(vector, {1, 3, 4}));
}

TEST_F(Exports, OutliveTheirContainerAndTakeAnyThatOwnsItsMemory) {
  const Export lent(Vector<int>{1, 2, 3});
  const Vector<int> other = plus()(Vector<int>{4, 5, 6}, 1);
  EXPECT_TRUE(holds(other, {5, 6, 7}));
  EXPECT_TRUE(holds(read(lent.queue(), lent.memory(), 3, lent.offset()), {1, 2, 3}));
  EXPECT_EQ(Export(Vector<int>()).memory(), nullptr);
  int own[2] = {};
  EXPECT_TRUE(throws<ArgumentError>([&] { Export(Vector<int>::borrow(own, 2)); }, {"borrowed"}));
}

TEST_F(Exports, OneSliceIsReadAndAnotherWritten) {
  Vector<int> vector{1, 2, 3, 4};
  const Vector<int> before = plus()(vector, 10);
  {
    const Export from(std::as_const(vector).slice(0, 2));
    const Export to(out(vector.slice(2, 2)));
    ok(clEnqueueCopyBuffer(to.queue(), from.memory(), to.memory(), from.offset(), to.offset(), 8, 0,
                           nullptr, nullptr));
  }
  EXPECT_TRUE(holds(vector, {1, 2, 1, 2}));
  EXPECT_TRUE(holds(before, {11, 12, 13, 14}));
}

TEST_F(Exports, ACallReturnsBeforeTheEventThatItFollows) {
  const Context::Scope use(first_device(2));
  const Map<int(int)> never_run{"int func(int v) { return v + 41; }"};
  Vector<int> vector{1, 2, 3};
  vector.distribute(Distribution::single(0));
  vector.upload();
  const Handles handles;
  cl_event gate = clCreateUserEvent(handles.context(), nullptr);
  handles.wait_for(gate);
  never_run(out(vector), vector);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(holds(vector, {42, 43, 44}));
  ok(clReleaseEvent(gate));
}

TEST_F(Exports, ManyCallsAndALargeUploadReturnBeforeThatEvent) {
  const Context::Scope use(Context(device_setups().front().devices, {.treat_as = DeviceKind::gpu}));
  Vector<int> small{1}, large(2 << 20, 1);
  small.distribute(Distribution::single(0));
  large.distribute(Distribution::single(0));
  affine(out(small), small, 1, 0);
  const Handles handles;
  cl_event gate = clCreateUserEvent(handles.context(), nullptr);
  handles.wait_for(gate);
  // NVIDIA's driver itself blocks once its queue is full.
  const int calls = context.devices()[0].kind == DeviceKind::cpu ? 1100 : 10;
  for (int call = 0; call < calls; ++call) affine(out(small), small, 1, 1);
  if (calls > 10) affine(out(large), large, 1, 0);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(small.get(0), 1 + calls);
  EXPECT_EQ(sum(large).value(), 2 << 20);
  ok(clReleaseEvent(gate));
}

TEST_F(Exports, WorkBehindAFailedEventSaysSo) {
  const DeviceInfo& device = context.devices()[0];
  if (!device.platform.starts_with("Intel")) GTEST_SKIP() << "the driver may end the process";
  const Context::Scope use(first_device(1));
  Vector<int> vector{1};
  const Handles handles;
  cl_event gate = clCreateUserEvent(handles.context(), nullptr);
  handles.wait_for(gate);
  affine(out(vector), vector, 1, 1);
  ok(clSetUserEventStatus(gate, -1));
  EXPECT_TRUE(throws<DeviceError>([&] { vector.get(0); }, {"event", "has failed"}));
  ok(clReleaseEvent(gate));
}

}  // namespace
}  // namespace ossicle::test

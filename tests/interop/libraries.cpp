// Boost.Compute and CLBlast as the other party, on the devices in OSSICLE_DEVICES.

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/algorithm/reverse.hpp>
#include <boost/compute/container/vector.hpp>

#include <gtest/gtest.h>
#include <ossicle/interop.hpp>
#include <ossicle/map.hpp>

namespace {

namespace compute = boost::compute;
using namespace ossicle;

constexpr std::size_t size = 1001;

const Map<float(float)> square{"float func(float v) { return v * v; }"};
const Map<float(Index)> count{"float func(Index i) { return i; }"};

std::uint64_t bytes_moved(const Context& context) {
  const Stats stats = context.stats();
  return stats.bytes_uploaded + stats.bytes_downloaded + stats.bytes_between_devices;
}

TEST(BoostCompute, SkeletonsWorkInItsVectorAndQueue) {
  const compute::device device(interop::Handles().device());
  const compute::context own(device);
  compute::command_queue queue(own, device);
  compute::vector<float> theirs(size, own);

  const Context context = interop::adopt_queue(queue.get());
  const Context::Scope use(context);
  Vector<float> ours = interop::adopt_vector<float>(theirs.get_buffer().get(), size);
  compute::iota(theirs.begin(), theirs.end(), 0.0F, queue);
  square(out(ours), ours);
  compute::reverse(theirs.begin(), theirs.end(), queue);

  std::vector<float> result(size);
  compute::copy(theirs.begin(), theirs.end(), result.begin(), queue);
  for (std::size_t i = 0; i < size; ++i) ASSERT_EQ(result[size - 1 - i], i * i) << i;
  EXPECT_EQ(bytes_moved(context), 0);
  EXPECT_EQ(context.stats().peak_bytes_allocated, 0);
}

TEST(BoostCompute, ItWorksInOurVectorFromAQueueOfItsOwn) {
  const Context context;
  const Context::Scope use(context);
  Vector<float> ours = count(indices(size));
  interop::Export lent(out(ours));
  compute::command_queue queue(compute::context(lent.context()), compute::device(lent.device()));
  const compute::buffer buffer(lent.memory());
  queue.enqueue_barrier(compute::event(lent.mark().get()));
  const auto begin = compute::make_buffer_iterator<float>(buffer, lent.offset() / sizeof(float));
  compute::reverse(begin, begin + size, queue);
  lent.release(queue.enqueue_marker().get());

  const Vector<float> result = square(ours);
  context.finish();
  EXPECT_EQ(bytes_moved(context), 0);
  for (std::size_t i = 0; i < size; ++i) ASSERT_EQ(result[size - 1 - i], i * i) << i;
}

TEST(CLBlast, ItAddsOurVectorToASliceOfAnother) {
  const Context context;
  const Context::Scope use(context);
  const Vector<float> x = count(indices(size));
  Vector<float> y = count(indices(size + 3));
  {
    const interop::Export from(x);
    const interop::Export to(out(y.slice(3, size)));
    cl_command_queue queue = to.queue();
    ASSERT_EQ(clblast::Axpy(size, 2.0F, from.memory(), from.offset() / sizeof(float), 1,
                            to.memory(), to.offset() / sizeof(float), 1, &queue),
              clblast::StatusCode::kSuccess);
  }
  const Vector<float> result = square(y);
  context.finish();
  EXPECT_EQ(bytes_moved(context), 0);
  for (std::size_t i = 0; i < y.size(); ++i) {
    const std::size_t sum = i < 3 ? i : i + 2 * (i - 3);
    ASSERT_EQ(result[i], sum * sum) << i;
  }
}

}  // namespace

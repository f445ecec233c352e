// Ossicle beside an application that has OpenCL objects and commands of its own.

#include <thread>

#include "plain_opencl.hpp"
#include "support/heap.hpp"

namespace ossicle::test {
namespace {

using namespace interop;

constexpr std::size_t size = 1001;

template <class Query, class Handle>
cl_uint references(Query query, Handle handle, cl_uint name) {
  cl_uint count = 0;
  ok(query(handle, name, sizeof count, &count, nullptr));
  return count;
}

/// An application's own objects, on the current context's first device.
class Application {
 public:
  Application() = default;
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    for (cl_mem memory : memories_) ok(clReleaseMemObject(memory));
    for (cl_command_queue made : queues_) ok(clReleaseCommandQueue(made));
    ok(clReleaseContext(context));
  }

  cl_command_queue make_queue(cl_context in, cl_command_queue_properties properties = 0) {
    return queues_.emplace_back(clCreateCommandQueue(in, device, properties, nullptr));
  }
  cl_mem make_buffer(cl_context in, std::vector<int> contents, cl_mem_flags flags = 0) {
    return memories_.emplace_back(clCreateBuffer(in, flags | CL_MEM_COPY_HOST_PTR,
                                                 contents.size() * 4, contents.data(), nullptr));
  }
  /// Two rows of three pixels.
  cl_mem make_image(cl_image_format format, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = 3;
    description.image_height = 2;
    return memories_.emplace_back(
        clCreateImage(context, flags, &format, &description, nullptr, nullptr));
  }

 private:
  std::vector<cl_command_queue> queues_;
  std::vector<cl_mem> memories_;

 public:
  cl_device_id device = Handles().device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = make_queue(context);
};

/// Does not wait.
void write(cl_command_queue queue, cl_mem buffer, const std::vector<int>& values,
           std::size_t offset = 0) {
  ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, values.size() * 4, values.data(), 0,
                          nullptr, nullptr));
}

SUITE_ON_EVERY_SETUP(InteropKernelShapes);

TEST_P(InteropKernelShapes, CallsAndCommandsTakeTurnsOnAnAdoptedBuffer) {
  Application app;
  const Handles ours;
  const std::vector<int> first = numbers(size, 1);
  const std::vector<int> second = numbers(size, 2);
  cl_mem buffer = app.make_buffer(ours.context(), std::vector(size + 4, 7));
  Vector<int> adopted = adopt_vector<int>(buffer, size, 12);

  write(ours.queue(), buffer, first, 12);
  const Vector<int> early = plus()(adopted, 1);
  write(ours.queue(), buffer, second, 12);
  plus()(out(adopted), adopted, 2);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, size, 12), plus(second, 2)));
  EXPECT_TRUE(holds(adopted, plus(second, 2)));
  EXPECT_TRUE(holds(early, plus(first, 1)));

  write(ours.queue(), buffer, first, 12);
  EXPECT_TRUE(holds(adopted, first));
  EXPECT_TRUE(holds(read(ours.queue(), buffer, 3), {7, 7, 7}));
  EXPECT_TRUE(holds(read(ours.queue(), buffer, 1, 12 + size * 4), {7}));
}

TEST_P(InteropKernelShapes, AnExportedContainerIsWholeAndComesBackChanged) {
  const std::vector<int> first = numbers(size, 1);
  const std::vector<int> second = numbers(size, 2);
  Vector<int> vector = plus()(Vector<int>(first.begin(), first.end()), 1);
  const Vector<int> deferred = plus()(vector, 1);
  {
    const Export lent(out(vector), device_count() - 1);
    const auto seen = [&] { return read(lent.queue(), lent.memory(), size, lent.offset()); };
    EXPECT_TRUE(holds(seen(), plus(first, 1)));
    plus()(out(vector), vector, 2);
    EXPECT_TRUE(holds(seen(), plus(first, 3)));
    write(lent.queue(), lent.memory(), second, lent.offset());
  }
  EXPECT_TRUE(holds(plus()(vector, 1), plus(second, 1)));
  EXPECT_TRUE(holds(deferred, plus(first, 2)));
  vector.push_back(1);
  EXPECT_EQ(vector[0], second[0]);
}

SUITE_ON_EVERY_SETUP(Interop);

TEST_P(Interop, AnExportedImageIsChangedAndCanBeAdopted) {
  Image2DArray layers(Volume<int>(2, 1, 2, std::vector{1, 2, 3, 4}));
  {
    const Export lent(out(layers));
    const std::size_t origin[] = {1, 0, 1};
    const std::size_t one[] = {1, 1, 1};
    const int nine = 9;
    ok(clEnqueueWriteImage(lent.queue(), lent.memory(), CL_TRUE, origin, one, 0, 0, &nine, 0,
                           nullptr, nullptr));
    layers.copy_from(Matrix<int>{{5, 6}}, 0);
    const auto same = adopt_image<Image2DArray>(lent.memory());
    EXPECT_EQ(same.layers(), 2);
    EXPECT_TRUE(holds(same.download<int>(), {5, 6, 3, 9}));
  }
  EXPECT_TRUE(holds(layers.download<int>(), {5, 6, 3, 9}));
}

TEST_P(Interop, TheHostReachesAnAdoptedBuffer) {
  Application app;
  const Handles ours;
  cl_mem buffer = app.make_buffer(ours.context(), {1, 2, 3, 4, 5, 6});
  Matrix<int> adopted = adopt_matrix<int>(buffer, 2, 3);
  const Matrix<int> copy = adopted;
  adopted.set(1, 0, 9);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, 6), {1, 2, 3, 9, 5, 6}));
  const std::vector<int> next{-1, -2};
  write(ours.queue(), buffer, next);
  EXPECT_EQ(adopted.get(0, 1), -2);
  adopted.fill(8);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, 6), std::vector(6, 8)));
  EXPECT_TRUE(holds(copy, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(throws<ArgumentError>([&] { adopted.write(); }, {"OpenCL memory", "read()"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { adopted.resize(3, 3); }, {"size"}));
}

TEST_P(Interop, AnAssignedResultLandsInTheBuffer) {
  Application app;
  const Handles ours;
  const std::vector<int> values = numbers(size);
  cl_mem buffer = app.make_buffer(ours.context(), values);
  Vector<int> adopted = adopt_vector<int>(buffer, size);
  adopted = plus()(adopted, 1);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, size), plus(values, 1)));
  EXPECT_TRUE(throws<ArgumentError>([&] { adopted = Vector<int>(2); }, {"2 elements", "1001"}));

  Vector<int> fixed = adopt_vector<int>(app.make_buffer(ours.context(), {1}, CL_MEM_READ_ONLY), 1);
  EXPECT_TRUE(throws<ArgumentError>([&] { fixed = plus()(fixed, 1); }, {"CL_MEM_READ_ONLY"}));

  Vector<int> own(values);
  const Export lent(out(own));
  own = plus()(own, 2);
  EXPECT_TRUE(holds(read(lent.queue(), lent.memory(), size, lent.offset()), plus(values, 2)));
}

TEST_P(Interop, AnAssignedImageLandsInTheExportedOne) {
  Image2D image(Matrix<int>{{1, 2}});
  const Export lent(out(image));
  image = Image2D(Matrix<int>{{3, 4}});
  EXPECT_TRUE(throws<ArgumentError>([&] { image = Image2D(1, 2); }, {"format", "f32", "i32"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { image = Image2D(Matrix<int>{{3}}); }, {"1 x 2"}));
  EXPECT_TRUE(holds(adopt_image(lent.memory()).download<int>(), {3, 4}));
}

TEST_P(Interop, SpansOutlastAnExport) {
  Vector<int> x{1, 2, 3};
  const auto before = x.read();
  {
    const Export lent(out(x));
    x.set(0, 9);
  }
  const auto open = x.write();
  {
    const Export lent(out(x));
    plus()(out(x), x, 1);
  }
  open[1] = 0;
  EXPECT_TRUE(holds(plus()(x, 0), {10, 0, 4}));
  EXPECT_TRUE(holds(open, {10, 0, 4}));
  EXPECT_TRUE(holds(before, {1, 2, 3}));
}

TEST_P(Interop, ABufferThatBarsTheHostWorksLikeAnyOther) {
  Application app;
  const Handles ours;
  for (const cl_mem_flags flag :
       {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY}) {
    auto adopted = adopt_vector<int>(app.make_buffer(ours.context(), {0, 1, 2, 3}, flag), 3, 4);
    plus()(out(adopted), adopted, 10);
    adopted.set(1, adopted.get(0) + 9);
    EXPECT_TRUE(holds(adopted, {11, 20, 13})) << flag;
    adopted = Vector<int>{4, 5, 6};
    EXPECT_TRUE(holds(plus()(adopted, 1), {5, 6, 7})) << flag;
  }
}

TEST_P(Interop, OverlappingSlicesAndAdoptionsAreReadAsTheyWere) {
  Application app;
  const Handles ours;
  const std::vector<int> values = numbers(size);
  cl_mem buffer = app.make_buffer(ours.context(), values);
  Vector<int> all = adopt_vector<int>(buffer, size);
  plus()(out(all.slice(1, size - 1)), all.slice(0, size - 1), 0);
  Vector<int> tail = adopt_vector<int>(buffer, size - 1, 4);
  plus()(out(tail), adopt_vector<int>(buffer, size - 1), 0);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, size),
                    tabulate<int>(size, [&](std::size_t i) { return values[i < 2 ? 0 : i - 2]; })));
}

TEST_P(Interop, AResultThatCannotBeMadeInPlaceStillLandsInTheBuffer) {
  Application app;
  const Handles ours;
  std::vector<int> values = numbers(size);
  cl_mem buffer = app.make_buffer(ours.context(), values);
  Vector<int> adopted = adopt_vector<int>(buffer, size);
  Sort<int>()(out(adopted), adopted);
  std::ranges::sort(values);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, size), values));

  static const Stencil<int(int)> turn{"int func(int_window w) { return at(w, 1); }",
                                      {.border = Border::wrap}};
  turn.iterate(adopted, 3);
  std::ranges::rotate(values, values.begin() + 3);
  EXPECT_TRUE(holds(read(ours.queue(), buffer, size), values));
}

TEST_P(Interop, EventsOrderAnotherQueueInBothDirections) {
  Application app;
  const std::vector<int> values = numbers(size);
  Vector<int> vector = plus()(Vector<int>(values.begin(), values.end()), 1);
  cl_mem saved = app.make_buffer(Handles().context(), std::vector<int>(size));
  Export lent(out(vector));
  cl_command_queue other = app.make_queue(lent.context());

  // The other queue's work is held up until after the release.
  cl_event gate = clCreateUserEvent(lent.context(), nullptr);
  const Event ready = lent.mark();
  const cl_event before[] = {ready.get(), gate};
  const int five = 5;
  cl_event done = nullptr;
  ok(clEnqueueCopyBuffer(other, lent.memory(), saved, lent.offset(), 0, size * 4, 2, before,
                         nullptr));
  ok(clEnqueueFillBuffer(other, lent.memory(), &five, 4, lent.offset(), size * 4, 0, nullptr,
                         &done));
  lent.release(done);
  EXPECT_EQ(lent.memory(), nullptr);
  std::thread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
  });
  EXPECT_TRUE(holds(plus()(vector, 1), std::vector(size, 6)));
  opener.join();
  EXPECT_TRUE(holds(read(other, saved, size), plus(values, 1)));
  for (cl_event event : {gate, done}) ok(clReleaseEvent(event));
}

class Adoption : public OnFirstSetup {
 protected:
  Application app;
};

TEST_F(Adoption, WorksInTheCallersObjectsAndGivesThemBack) {
  const std::vector<int> values = numbers(size);
  cl_mem buffer = app.make_buffer(app.context, values);
  read(app.queue, buffer, 1);
  const auto counts = [&] {
    ok(clFinish(app.queue));
    return std::array{references(clGetContextInfo, app.context, CL_CONTEXT_REFERENCE_COUNT),
                      references(clGetCommandQueueInfo, app.queue, CL_QUEUE_REFERENCE_COUNT),
                      references(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT)};
  };
  const auto before = counts();
  {
    Vector<int> adopted;
    {
      const Context theirs = adopt_queue(app.queue);
      const Context::Scope use(theirs);
      adopted = adopt_vector<int>(buffer, size);
      plus()(out(adopted), adopted, 1);
      const Export lent(adopted);
      EXPECT_EQ(lent.context(), app.context);
      EXPECT_EQ(lent.device(), app.device);
      EXPECT_EQ(lent.queue(), app.queue);
      EXPECT_EQ(lent.memory(), buffer);
      EXPECT_EQ(theirs.stats().launches, 1);
      EXPECT_EQ(bytes_moved(theirs.stats()), 0);
      EXPECT_EQ(theirs.stats().peak_bytes_allocated, 0);
      EXPECT_TRUE(holds(plus()(Vector<int>{1, 2}, 1), {2, 3}));
    }
    EXPECT_GT(counts()[2], before[2]);
    plus()(out(adopted), adopted, 1);  // in the fixture's context
  }
  EXPECT_TRUE(holds(read(app.queue, buffer, size), plus(values, 2)));
  // A driver may let go of a finished command on a thread of its own.
  for (int tries = 0; tries < 500 && counts() != before; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(counts(), before);
}

TEST_F(Adoption, AContextOrSeveralQueuesGiveSeveralDevices) {
  const std::vector<int> values = numbers(size);
  cl_mem buffer = app.make_buffer(app.context, values);
  const cl_command_queue queues[] = {app.queue, app.make_queue(app.context)};
  const Context both = adopt_queues(queues);
  const Context::Scope use(both);
  ASSERT_EQ(both.device_count(), 2);
  EXPECT_EQ(Handles(1).queue(), queues[1]);
  Vector<int> adopted = adopt_vector<int>(buffer, size);
  plus()(out(adopted), adopted, 1);
  EXPECT_EQ(both.stats().launches, 2);
  EXPECT_TRUE(holds(read(app.queue, buffer, size), plus(values, 1)));

  const Handles whole(0, adopt_context(app.context));
  EXPECT_EQ(whole.context(), app.context);
  EXPECT_NE(whole.queue(), app.queue);
}

TEST_F(Adoption, OneContextAfterAnotherHasItsOwnKernelsAndLeavesNothing) {
  for (int round = 0; round < 3; ++round) {
    Application next;
    cl_mem buffer = next.make_buffer(next.context, {1, 2});
    const Context::Scope use(round == 1 ? adopt_context(next.context) : adopt_queue(next.queue));
    Vector<int> adopted = adopt_vector<int>(buffer, 2);
    plus()(out(adopted), adopted, round);
    EXPECT_TRUE(holds(adopted, {1 + round, 2 + round}));
  }
  const std::size_t before = heap_in_use();
  for (int round = 0; round < 1000; ++round) adopt_queue(app.queue);
  const Context kept = adopt_context(app.context);
  for (int round = 0; round < 1000; ++round) adopt_queue(app.queue);
  EXPECT_LT(heap_in_use(), before + 100'000);
}

TEST_F(Adoption, AnImageIsReadAndWrittenInPlace) {
  const Context theirs = adopt_queue(app.queue);
  const Context::Scope use(theirs);
  const Map<void(IndexPoint)> invert{R"(
    void func(IndexPoint p, image2d_t from, write_only image2d_t to) {
      write_imagef(to, (int2)(p.x, p.y), 1 - read_imagef(from, (int2)(p.x, p.y)));
    })"};
  cl_mem source = app.make_image({CL_RGBA, CL_UNORM_INT8}, CL_MEM_READ_ONLY);
  cl_mem target = app.make_image({CL_BGRA, CL_UNORM_INT8}, CL_MEM_WRITE_ONLY);
  Image2D from = adopt_image(source);
  Image2D to = adopt_image(target);
  EXPECT_EQ(to.format(), (ImageFormat{Channel::unorm8, 4, true}));
  EXPECT_EQ(Export(to).memory(), target);

  const std::size_t origin[] = {0, 0, 0};
  const std::size_t all[] = {3, 2, 1};
  const auto pixels = tabulate<uchar>(24, [](std::size_t i) { return 10 * i; });
  ok(clEnqueueWriteImage(app.queue, source, CL_FALSE, origin, all, 0, 0, pixels.data(), 0, nullptr,
                         nullptr));
  invert(indices(to.rows(), to.columns()), from, out(to));
  std::vector<uchar> seen(24);
  ok(clEnqueueReadImage(app.queue, target, CL_TRUE, origin, all, 0, 0, seen.data(), 0, nullptr,
                        nullptr));
  EXPECT_TRUE(holds(seen, tabulate<uchar>(24, [&](std::size_t i) {
                      return 255 - pixels[i % 2 == 0 ? i ^ 2 : i];
                    })));
  EXPECT_EQ(bytes_moved(theirs.stats()), 0);
  to.upload(pixels);
  ok(clEnqueueReadImage(app.queue, target, CL_TRUE, origin, all, 0, 0, seen.data(), 0, nullptr,
                        nullptr));
  EXPECT_TRUE(holds(seen, pixels));
  EXPECT_TRUE(holds(from.download<uchar>(), pixels));

  const auto refused = throws<ArgumentError>;
  EXPECT_TRUE(refused([&] { invert(indices(2, 3), from, out(from)); }, {"CL_MEM_READ_ONLY"}));
  EXPECT_TRUE(
      refused([&] { invert(indices(2, 3), to, out(to)); }, {"`from`", "CL_MEM_WRITE_ONLY"}));
  EXPECT_TRUE(refused([&] { adopt_image<Image3D>(source); }, {"an Image2D as an Image3D"}));
  EXPECT_TRUE(refused([&] { adopt_vector<int>(source, 1); }, {"adopt_image"}));
}

TEST_F(Adoption, WhatCannotWorkIsRefused) {
  const auto refused = throws<ArgumentError>;
  cl_mem buffer = app.make_buffer(app.context, {1, 2, 3, 4});
  EXPECT_TRUE(refused([&] { adopt_vector<int>(buffer, 4); }, {"another OpenCL context"}));
  EXPECT_TRUE(refused([&] { adopt_queue(nullptr); }, {"null queue"}));
  EXPECT_TRUE(refused([&] { adopt_queues({}); }, {"empty"}));
  EXPECT_TRUE(refused(
      [&] { adopt_queue(app.make_queue(app.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)); },
      {"out-of-order", "events"}));

  const Context theirs = adopt_context(app.context);
  const Context::Scope use(theirs);
  EXPECT_TRUE(refused([&] { adopt_matrix<int>(buffer, 1, 5); }, {"1 x 5 of int", "only 16 bytes"}));
  EXPECT_TRUE(refused([&] { adopt_vector<int>(buffer, 4, 4); }, {"only 16 bytes", "begin at 4"}));
  EXPECT_TRUE(refused([&] { adopt_vector<int>(buffer, 1, 2); }, {"multiple of 4"}));
  EXPECT_TRUE(refused([&] { adopt_image(buffer); }, {"a buffer as an Image2D"}));
  EXPECT_TRUE(
      refused([&] { adopt_vector<int>(app.make_buffer(app.context, {1}, CL_MEM_WRITE_ONLY), 1); },
              {"CL_MEM_WRITE_ONLY"}));
  Vector<int> constant = adopt_vector<int>(app.make_buffer(app.context, {1}, CL_MEM_READ_ONLY), 1);
  EXPECT_TRUE(refused([&] { plus()(out(constant), constant, 1); }, {"Map", "CL_MEM_READ_ONLY"}));
  EXPECT_TRUE(refused([&] { constant.set(0, 2); }, {"CL_MEM_READ_ONLY"}));
  EXPECT_TRUE(refused([&] { Export{out(constant)}; }, {"CL_MEM_READ_ONLY"}));
  EXPECT_TRUE(holds(constant, {1}));
}

}  // namespace
}  // namespace ossicle::test

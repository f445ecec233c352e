// Each row has a device with a quarter of the memory that its input takes.

#include <algorithm>
#include <parallel/algorithm>

#include "grids.hpp"
#include "peers/opencl.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"
#include "rows/unfused.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::Vector;

constexpr std::size_t least_memory = std::size_t{1} << 20;
constexpr std::int64_t step_count = 1000;

Trial streamed(std::size_t elements, const std::function<Trial()>& set_up) {
  return in_own_context({.max_memory = std::max(elements * sizeof(float) / 4, least_memory)},
                        set_up);
}

std::shared_ptr<const Vector<float>> own_input(Data& data) {
  return std::make_shared<const Vector<float>>(new_vector<float>(data.x().host()));
}

/// Uploads the input so many times from pinned memory. Downloads could hide behind that.
Trial pinned_uploads(const std::shared_ptr<opencl::Device>& device, Data& data, int trips) {
  const Bytes x = std::as_bytes(data.x().host());
  cl_context context = nullptr;
  opencl::require(clGetCommandQueueInfo(device->queue(), CL_QUEUE_CONTEXT, sizeof(cl_context),
                                        static_cast<void*>(&context), nullptr),
                  "find the context");
  cl_int status = CL_SUCCESS;
  cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, x.size(), nullptr, &status);
  opencl::require(status, "allocate pinned memory");
  void* mapped = clEnqueueMapBuffer(device->queue(), pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    x.size(), 0, nullptr, nullptr, &status);
  opencl::require(status, "map pinned memory");
  const std::shared_ptr<std::byte> host(static_cast<std::byte*>(mapped), [=](std::byte* bytes) {
    clEnqueueUnmapMemObject(device->queue(), pinned, bytes, 0, nullptr, nullptr);
    clReleaseMemObject(pinned);
  });
  parallel_copy(x, host.get());
  const opencl::Buffer buffer = device->allocate(x.size());
  return {[=] {
            for (int trip = 0; trip < trips; ++trip) device->write(buffer, {host.get(), x.size()});
          },
          [=] { return device->read(buffer, x.size(), host.get()); }};
}

Contest against_the_bus(Data& data, const Peers& peers, int trips, Check check,
                        const std::function<Trial()>& ours) {
  return {
      .elements = data.size(),
      .bytes = trips * data.size() * sizeof(float),
      .check = std::move(check),
      .ours = streamed(data.size(), ours),
      .peers = {{"pinned uploads",
                 [=, &data, device = peers.opencl] { return pinned_uploads(device, data, trips); },
                 is_each<formula::Identity>(data)}}};
}

/// The time includes bringing the last chunks of the result to the host.
template <class Compute>
Trial through(Data& data, const Compute& compute) {
  const auto result = std::make_shared<Vector<float>>();
  return {[=, x = own_input(data)] { compute(*result, *x).read(); },
          [=] { return std::as_bytes(result->read()); }};
}

Contest sum(Data& data, const Peers& peers) {
  return against_the_bus(data, peers, 1, is_sum_of<formula::Identity>(data), [&] {
    return scalar_trial([x = own_input(data)] { return skeletons().sum(*x); });
  });
}

Contest map(Data& data, const Peers& peers) {
  return against_the_bus(data, peers, 1, is_each<formula::Identity>(data), [&] {
    return through(data, [](Vector<float>& y, const Vector<float>& x) -> Vector<float>& {
      return skeletons().identity(out(y), x);
    });
  });
}

Contest sort(Data& data, const Peers& peers) {
  const auto sorted =
      std::make_shared<std::vector<float>>(data.x().host().begin(), data.x().host().end());
  __gnu_parallel::sort(sorted->begin(), sorted->end());
  const Check check = each_is(data.size(), [sorted](std::size_t i) { return (*sorted)[i]; });
  return against_the_bus(data, peers, 2, check, [&] {
    return through(data,
                   [ascending = ossicle::Sort<float>()](Vector<float>& y, const Vector<float>& x)
                       -> Vector<float>& { return ascending(out(y), x); });
  });
}

Contest steps(Data& data, const Peers& /*peers*/) {
  const std::array sides = sides_for<2>(data.size());
  const std::size_t cells = sides[0] * sides[1];
  const auto set_up = [=, &data] {
    const ossicle::Stencil<float(float)> smooth{R"(float func(float_window w) {
      return 0.5f * at(w, 0, 0) + 0.125f * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
    })"};
    const auto start = std::make_shared<const Matrix<float>>(
        filled(Matrix<float>(sides[0], sides[1], ossicle::unfilled), data));
    const auto grid = std::make_shared<Matrix<float>>();
    return Trial{[=] {
                   smooth.iterate(*grid, step_count);
                   finish();
                 },
                 [=] { return std::as_bytes(grid->read()); },
                 [=] {
                   skeletons().identity(out(*grid), *start);
                   finish();
                 }};
  };
  const Trial reference = set_up();
  reference.prepare();
  reference.run();
  const auto* expected = reinterpret_cast<const float*>(reference.result().data());
  return {
      .elements = cells,
      .check = each_is(cells, [expected, owner = reference](std::size_t i) { return expected[i]; }),
      .ours = streamed(cells, set_up),
      .peers = {{"Ossicle, with room", set_up}}};
}

const Family family{
    215,
    {{"streaming/sum", Row::throughput, "A sum of four times the device's memory", sum},
     {"streaming/map", Row::throughput, "A Map of as much, from the host to the host", map},
     {"streaming/sort", Row::throughput, "A Sort of as much, against two trips", sort},
     {"streaming/steps", Row::throughput, "1,000 5-point steps on as much", steps}}};

}  // namespace
}  // namespace bench

#include <algorithm>
#include <utility>

#include "formulas.hpp"
#include "peers/opencl.hpp"
#include "peers/peer.hpp"

namespace bench {
namespace {

using opencl::Buffer;
using opencl::Grid;
using opencl::Launch;
using SharedDevice = std::shared_ptr<opencl::Device>;

constexpr const char* cpu_kernels =
#include "kernels/cpu.cl.inc"
    ;
constexpr const char* gpu_kernels =
#include "kernels/gpu.cl.inc"
    ;

// As in gpu.cl.
constexpr std::size_t gpu_group = 256;
constexpr std::size_t gpu_maps_a_group = gpu_group * 16;
constexpr std::size_t gpu_rows_a_group = 16;

// Below this a CPU task is not worth waking a thread for.
constexpr std::size_t cpu_task = 1 << 15;
// From here on, a CPU's output would only push its inputs out of the cache.
constexpr std::size_t streaming_size = 1 << 22;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
cl_uint narrow(std::size_t size) { return static_cast<cl_uint>(size); }

/// Both kernel files offer the same kernels; this says how to launch those for one device.
class Shapes {
 public:
  explicit Shapes(const ossicle::DeviceInfo& info)
      : gpu_(info.treated_as == ossicle::DeviceKind::gpu), units_(info.compute_units) {}

  std::string source(const std::string& formula, bool streaming = false) const {
    return "#define FORMULA " + formula + "\n#define STREAMING " + (streaming ? "1\n" : "0\n") +
           (gpu_ ? gpu_kernels : cpu_kernels);
  }

  bool streams(std::size_t size) const { return !gpu_ && size >= streaming_size; }

  Grid single() const { return {gpu_ ? gpu_group : 1, {1, 1}}; }

  Grid elementwise(std::size_t size) const {
    return gpu_ ? Grid{gpu_group, {divide_up(size, gpu_group * 4), 1}} : tasks(size);
  }

  Grid summing(std::size_t size) const {
    if (!gpu_) return tasks(size);
    return {gpu_group, {std::min(divide_up(size, gpu_group * 16), units_ * 32), 1}};
  }

  Grid composing(std::size_t size) const {
    return gpu_ ? Grid{gpu_group, {divide_up(size, gpu_maps_a_group), 1}} : tasks(size);
  }

  Grid stencil(std::size_t side) const {
    if (!gpu_) return tasks(side * side);
    return {gpu_group, {divide_up(side, gpu_group), divide_up(side, gpu_rows_a_group)}};
  }

 private:
  Grid tasks(std::size_t size) const {
    return {1, {std::min(divide_up(size, cpu_task), units_ * 16), 1}};
  }

  bool gpu_;
  std::size_t units_;
};

std::function<void()> launch_and_wait(const SharedDevice& device,
                                      const std::vector<Launch>& launches) {
  return [=] {
    for (const Launch& launch : launches) launch();
    device->finish();
  };
}

Trial array_trial(const SharedDevice& device, Data& data, const Buffer& result, std::size_t size,
                  const std::vector<Launch>& launches) {
  return {launch_and_wait(device, launches),
          [=, &data] { return device->read(result, size * sizeof(float), data.scratch()); }};
}

template <class T>
Trial value_trial(const SharedDevice& device, const Buffer& result,
                  const std::vector<Launch>& launches) {
  const auto value = std::make_shared<T>();
  return {[=] {
            for (const Launch& launch : launches) launch();
            device->read_value(result, sizeof(T), value.get());
          },
          [=] { return bytes_of(*value); }};
}

class Handwritten : public Peer {
 public:
  explicit Handwritten(SharedDevice device)
      : device_(std::move(device)), shapes_(device_->info()) {}

  Trial copy(Data& data) override { return transform<formula::Identity>(data); }
  Trial map(Data& data) override { return transform<formula::SquarePlusOne>(data); }
  Trial saxpy(Data& data) override { return transform<formula::Saxpy>(data); }
  Trial sum(Data& data) override { return sum_of<formula::Identity>(data); }
  Trial dot(Data& data) override { return sum_of<formula::Product>(data); }
  Trial chain(Data& data) override { return sum_of<formula::Chain>(data); }

  Trial enqueue_maps(Data& data, std::size_t calls) override {
    const std::size_t size = data.size() / calls;
    const std::string source = shapes_.source(formula::SquarePlusOne::text);
    std::vector<Buffer> results;
    std::vector<Launch> launches;
    for (std::size_t call = 0; call < calls; ++call) {
      const Buffer x = floats(size);
      device_->write(x, std::as_bytes(data.x().host().subspan(call * size, size)));
      results.push_back(floats(size));
      launches.push_back(device_->bind(source, "transform", shapes_.elementwise(size),
                                       {x, x, narrow(size), results.back()}));
    }
    return {launch_and_wait(device_, launches), [=, &data, device = device_] {
              for (std::size_t call = 0; call < calls; ++call) {
                device->read(results[call], size * sizeof(float), data.scratch() + call * size);
              }
              return std::as_bytes(std::span(data.scratch(), calls * size));
            }};
  }

  Trial compose_in_order(Data& data) override {
    std::vector<Launch> launches;
    Buffer maps = device_->buffer_of(data.maps());
    std::size_t size = data.maps().host().size();
    do {
      const Grid grid = shapes_.composing(size);
      const Buffer parts = device_->allocate(grid.group_count() * sizeof(Affine));
      launches.push_back(bind("compose_parts", grid, {maps, narrow(size), parts}));
      maps = parts;
      size = grid.group_count();
    } while (size > 1);
    return value_trial<Affine>(device_, maps, launches);
  }

  Trial conjugate_gradient(Data& data, Poisson problem) override {
    const std::size_t cells = problem.cells();
    const cl_uint n = narrow(cells);
    const Buffer b = device_->buffer_of(data.x());
    const Buffer x = floats(cells), r = floats(cells), p = floats(cells), q = floats(cells);
    const Grid stencil = shapes_.stencil(problem.side);
    const Grid summing = shapes_.summing(cells);
    const Buffer parts = floats(std::max(stencil.group_count(), summing.group_count()));
    const Buffer pq = floats(1);
    Buffer rr = floats(1), next = floats(1);

    const std::vector<Launch> start{device_->bind(shapes_.source(formula::Product::text),
                                                  "sum_parts", summing, {b, b, n, parts}),
                                    add_up(parts, summing, rr)};
    std::vector<Launch> steps;
    for (std::size_t i = 0; i < problem.iterations; ++i) {
      steps.push_back(bind("apply_poisson", stencil, {p, q, narrow(problem.side), parts}));
      steps.push_back(add_up(parts, stencil, pq));
      steps.push_back(bind("update_residual", summing, {r, q, n, rr, pq, parts}));
      steps.push_back(add_up(parts, summing, next));
      steps.push_back(bind("advance", shapes_.elementwise(cells), {x, p, r, n, rr, pq, next}));
      std::swap(rr, next);
    }
    Trial trial = array_trial(device_, data, x, cells, steps);
    trial.prepare = [=, device = device_, bytes = cells * sizeof(float)] {
      device->zero(x, bytes);
      device->copy(b, r, bytes);
      device->copy(b, p, bytes);
      for (const Launch& launch : start) launch();
      device->finish();
    };
    return trial;
  }

 private:
  Buffer floats(std::size_t size) { return device_->allocate(size * sizeof(float)); }

  /// For the kernels that use no formula, or the identity.
  Launch bind(const char* kernel, Grid grid, const std::vector<opencl::Argument>& arguments) {
    return device_->bind(shapes_.source(formula::Identity::text), kernel, grid, arguments);
  }

  Launch add_up(const Buffer& parts, Grid writers, const Buffer& total) {
    return bind("sum_parts", shapes_.single(),
                {parts, parts, narrow(writers.group_count()), total});
  }

  template <class Formula>
  Launch bind_formula(const char* kernel, Grid grid, Data& data, const Buffer& result,
                      bool streaming) {
    const Buffer x = device_->buffer_of(data.x());
    const Buffer y = Formula::inputs == 2 ? device_->buffer_of(data.y()) : x;
    return device_->bind(shapes_.source(Formula::text, streaming), kernel, grid,
                         {x, y, narrow(data.size()), result});
  }

  template <class Formula>
  Trial transform(Data& data) {
    const std::size_t size = data.size();
    const Buffer z = floats(size);
    const Launch launch = bind_formula<Formula>("transform", shapes_.elementwise(size), data, z,
                                                shapes_.streams(size));
    return array_trial(device_, data, z, size, {launch});
  }

  template <class Formula>
  Trial sum_of(Data& data) {
    const Grid grid = shapes_.summing(data.size());
    const Buffer parts = floats(grid.group_count());
    const Launch first = bind_formula<Formula>("sum_parts", grid, data, parts, false);
    if (grid.group_count() == 1) return value_trial<float>(device_, parts, {first});
    const Buffer total = floats(1);
    return value_trial<float>(device_, total, {first, add_up(parts, grid, total)});
  }

  SharedDevice device_;
  Shapes shapes_;
};

/// The driver's own commands.
class Driver : public Peer {
 public:
  explicit Driver(SharedDevice device) : device_(std::move(device)) {}

  Trial copy(Data& data) override {
    const std::size_t bytes = data.size() * sizeof(float);
    const Buffer x = device_->buffer_of(data.x());
    const Buffer z = device_->allocate(bytes);
    return array_trial(device_, data, z, data.size(),
                       {[=, device = device_] { device->copy(x, z, bytes); }});
  }

  Trial upload(Data& data) override {
    const Bytes x = std::as_bytes(data.x().host());
    const Buffer z = device_->allocate(x.size());
    return array_trial(device_, data, z, data.size(),
                       {[=, device = device_] { device->write(z, x); }});
  }

 private:
  SharedDevice device_;
};

}  // namespace

PeerList handwritten_peers(const std::shared_ptr<opencl::Device>& device) {
  return {{"hand-written OpenCL", std::make_shared<Handwritten>(device)},
          {"OpenCL driver", std::make_shared<Driver>(device)}};
}

}  // namespace bench

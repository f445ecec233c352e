#include <thrust/execution_policy.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/functional>

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "formulas.hpp"
#include "peers/cuda.cuh"
#include "peers/peer.hpp"

namespace bench {
namespace {

using namespace nvidia;

/// Thrust takes its fastest path only if it knows that a function ignores its arguments' addresses.
template <class Function>
auto by_value(Function function) {
#if THRUST_VERSION >= 200800
  return ::cuda::proclaim_copyable_arguments(std::move(function));
#else
  return function;
#endif
}

template <class Function>
void transform_into(const Floats& x, const Floats& z, Function function) {
  thrust::transform(thrust::cuda::par_nosync, x.begin(), x.end(), z.begin(), by_value(function));
}

template <class Function>
void transform_into(const Floats& x, const Floats& y, const Floats& z, Function function) {
  thrust::transform(thrust::cuda::par_nosync, x.begin(), x.end(), y.begin(), z.begin(),
                    by_value(function));
}

float reduce(Scratch& scratch, const Floats& x) {
  return thrust::reduce(thrust::cuda::par_nosync(scratch), x.begin(), x.end(), 0.0f);
}

float inner_product(Scratch& scratch, const Floats& x, const Floats& y) {
  return thrust::inner_product(thrust::cuda::par_nosync(scratch), x.begin(), x.end(), y.begin(),
                               0.0f);
}

template <class Compute>
Trial value_trial(const Compute& compute) {
  const auto value = std::make_shared<float>();
  return {[=] { *value = compute(); }, [=] { return bytes_of(*value); }};
}

struct Axpy {
  float a;
  __host__ __device__ float operator()(float x, float y) const { return a * x + y; }
};

struct PoissonCell {
  const float* u;
  std::uint32_t side;
  __host__ __device__ float operator()(std::uint32_t i) const {
    return formula::poisson(u, side, i / side, i % side);
  }
};

/// One call a step, as the same program is written with Ossicle.
class Thrust : public Peer {
 public:
  Trial map(Data& data) override {
    const Floats x = array_of(data.x()), z(data.size());
    return array_trial(data, z, [=] { transform_into(x, z, formula::SquarePlusOne{}); });
  }

  Trial saxpy(Data& data) override {
    const Floats x = array_of(data.x()), y = array_of(data.y()), z(data.size());
    return array_trial(data, z, [=] { transform_into(x, y, z, formula::Saxpy{}); });
  }

  Trial sum(Data& data) override {
    return value_trial([this, x = array_of(data.x())] { return reduce(scratch_, x); });
  }

  Trial dot(Data& data) override {
    const Floats x = array_of(data.x()), y = array_of(data.y());
    return value_trial([this, x, y] { return inner_product(scratch_, x, y); });
  }

  Trial chain(Data& data) override {
    const Floats x = array_of(data.x()), y = array_of(data.y()), a(data.size()), b(data.size());
    Trial trial = value_trial([this, x, y, a, b] {
      transform_into(x, y, a, formula::Saxpy{});
      transform_into(a, b, formula::Magnitude{});
      transform_into(b, y, a, formula::Product{});
      transform_into(a, b, formula::Clamp{});
      return reduce(scratch_, b);
    });
    trial.note = [] { return std::string("five separate calls"); };
    return trial;
  }

  Trial conjugate_gradient(Data& data, Poisson problem) override {
    const std::size_t cells = problem.cells();
    const Floats b = array_of(data.x()), x(cells), r(cells), p(cells), q(cells);
    const auto start = std::make_shared<float>();
    Trial trial = array_trial(data, x, [this, problem, start, x, r, p, q] {
      const thrust::counting_iterator<std::uint32_t> first(0);
      const PoissonCell poisson{p.begin(), static_cast<std::uint32_t>(problem.side)};
      float rr = *start;
      for (std::size_t i = 0; i < problem.iterations; ++i) {
        thrust::transform(thrust::cuda::par_nosync, first, first + problem.cells(), q.begin(),
                          poisson);
        const float alpha = rr / inner_product(scratch_, p, q);
        transform_into(p, x, x, Axpy{alpha});
        transform_into(q, r, r, Axpy{-alpha});
        const float next = inner_product(scratch_, r, r);
        transform_into(p, r, p, Axpy{next / rr});
        rr = next;
      }
    });
    trial.prepare = [this, start, b, x, r, p] {
      require(cudaMemsetAsync(x.begin(), 0, x.bytes()));
      r.copy_from(b.begin());
      p.copy_from(b.begin());
      *start = inner_product(scratch_, r, r);
    };
    return trial;
  }

 private:
  Scratch scratch_;
};

class Cub : public Peer {
 public:
  Trial sum(Data& data) override {
    const Floats x = array_of(data.x()), total(1);
    const auto size = static_cast<std::uint32_t>(data.size());
    std::size_t needed = 0;
    require(cub::DeviceReduce::Sum(nullptr, needed, x.begin(), total.begin(), size));
    const Array<char> scratch(std::max<std::size_t>(needed, 1));
    const auto on_host = pinned<float>();
    return value_trial([=] {
      std::size_t bytes = scratch.bytes();
      require(cub::DeviceReduce::Sum(scratch.begin(), bytes, x.begin(), total.begin(), size));
      require(cudaMemcpy(on_host.get(), total.begin(), sizeof(float), cudaMemcpyDeviceToHost));
      return *on_host;
    });
  }

  Trial scan_floats(Data& data) override { return scan<float>(data); }
  Trial scan_integers(Data& data) override { return scan<std::uint32_t>(data); }

 private:
  template <class T>
  static Trial scan(Data& data) {
    const Floats x = array_of(data.x()), z(data.size());
    const auto run = [=, size = static_cast<std::uint32_t>(data.size())](void* scratch,
                                                                         std::size_t& bytes) {
      require(cub::DeviceScan::InclusiveSum(scratch, bytes, reinterpret_cast<const T*>(x.begin()),
                                            reinterpret_cast<T*>(z.begin()), size));
    };
    std::size_t needed = 0;
    run(nullptr, needed);
    const Array<char> scratch(std::max<std::size_t>(needed, 1));
    return array_trial(data, z, [=] {
      std::size_t bytes = scratch.bytes();
      run(scratch.begin(), bytes);
    });
  }
};

class Driver : public Peer {
 public:
  Trial copy(Data& data) override {
    const Floats x = array_of(data.x()), z(data.size());
    return array_trial(data, z, [=] { z.copy_from(x.begin()); });
  }
};

int find_device(const std::string& name, const std::string& uuid) {
  int count = 0;
  require(cudaGetDeviceCount(&count));
  std::vector<int> namesakes;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    require(cudaGetDeviceProperties(&properties, device));
    if (uuid == std::string(properties.uuid.bytes, sizeof(properties.uuid.bytes))) return device;
    if (name == properties.name) namesakes.push_back(device);
  }
  if (namesakes.size() != 1) throw std::runtime_error("CUDA does not identify " + name);
  return namesakes.front();
}

}  // namespace

PeerList cuda_peers(const std::string& name, const std::string& uuid) {
  require(cudaSetDevice(find_device(name, uuid)));
  return {{"Thrust", std::make_shared<Thrust>()},
          {"CUB", std::make_shared<Cub>()},
          {"CUDA driver", std::make_shared<Driver>()}};
}

}  // namespace bench

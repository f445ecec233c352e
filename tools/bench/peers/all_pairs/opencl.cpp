#include "peers/opencl.hpp"

#include <stdexcept>

#if __has_include(<clblast_c.h>)
#include <clblast_c.h>
#endif

#include "peers/all_pairs/peers.hpp"
#include "peers/library.hpp"

namespace bench::all_pairs {
namespace {

constexpr const char* cpu_kernel =
#include "kernels/min_plus_cpu.cl.inc"
    ;
constexpr const char* gpu_kernel =
#include "kernels/min_plus_gpu.cl.inc"
    ;

struct Buffers {
  Buffers(opencl::Device& device, Factors& factors)
      : left(device.buffer_of(factors.left)),
        right(device.buffer_of(factors.right)),
        result(device.allocate(factors.n * factors.m * sizeof(float))) {}

  opencl::Buffer left, right, result;
};

Trial trial(opencl::Device& device, Factors& factors, const Buffers& buffers,
            const opencl::Launch& launch) {
  return {[&device, launch] {
            launch();
            device.finish();
          },
          [&device, &factors, buffers] {
            return device.read(buffers.result, factors.n * factors.m * sizeof(float),
                               factors.room.scratch());
          }};
}

}  // namespace

Trial clblast_product([[maybe_unused]] opencl::Device& device, [[maybe_unused]] Factors& factors) {
#if __has_include(<clblast_c.h>)
  constexpr const char* library = "libclblast.so.1";
  const auto scratch_size = FIND_FUNCTION(library, CLBlastSGemmTempBufferSize);
  const auto sgemm = FIND_FUNCTION(library, CLBlastSgemmWithTempBuffer);
  const auto require = [](CLBlastStatusCode status) {
    if (status != CLBlastSuccess) throw std::runtime_error("CLBlast: " + std::to_string(status));
  };
  const Buffers buffers(device, factors);
  const std::size_t n = factors.n, d = factors.d, m = factors.m;
  cl_command_queue queue = device.queue();
  std::size_t bytes = 0;
  require(scratch_size(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, m, d, 0, d,
                       0, m, 0, m, &queue, &bytes));
  const opencl::Buffer scratch = device.allocate(bytes + sizeof(float));
  // Some of its kernels multiply the old result by a beta of 0, which would keep the NaNs.
  device.zero(buffers.result, n * m * sizeof(float));
  return trial(device, factors, buffers, [=]() mutable {
    require(sgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, m, d, 1,
                  buffers.left.get(), 0, d, buffers.right.get(), 0, m, 0, buffers.result.get(), 0,
                  m, &queue, nullptr, scratch.get()));
  });
#else
  return {};
#endif
}

Trial handwritten_min_plus(opencl::Device& device, Factors& factors) {
  const bool gpu = device.info().treated_as == ossicle::DeviceKind::gpu;
  const auto count = [](std::size_t size, std::size_t step) { return (size + step - 1) / step; };
  const auto narrow = [](std::size_t size) { return static_cast<cl_uint>(size); };
  // As in the kernels.
  const opencl::Grid grid = gpu ? opencl::Grid{256, {count(factors.m, 128), count(factors.n, 128)}}
                                : opencl::Grid{1, {count(factors.m, 16), count(factors.n, 512)}};
  const Buffers buffers(device, factors);
  return trial(device, factors, buffers,
               device.bind(gpu ? gpu_kernel : cpu_kernel, "min_plus", grid,
                           {buffers.left, buffers.right, buffers.result, narrow(factors.n),
                            narrow(factors.d), narrow(factors.m)}));
}

}  // namespace bench::all_pairs

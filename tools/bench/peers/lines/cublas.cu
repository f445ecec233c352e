#include <cublas_v2.h>
#include <dlfcn.h>

#include <vector>

#include "peers/cuda.cuh"
#include "peers/lines/lines.hpp"

namespace bench::lines {

Trial cublas(Data& data, Work work) {
  // Loaded here, so that the benchmark starts without it.
  static void* const library =
      dlopen(("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_NOW);
  if (library == nullptr) return {};
  const auto create = reinterpret_cast<decltype(&cublasCreate)>(dlsym(library, "cublasCreate_v2"));
  const auto gemv = reinterpret_cast<decltype(&cublasSgemv)>(dlsym(library, "cublasSgemv_v2"));
  const auto require = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error("cuBLAS: status " + std::to_string(status));
    }
  };
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require(create(&handle));

  const std::vector<float> host_ones(work.of_rows ? work.columns : work.rows, 1.0f);
  const nvidia::Floats x = nvidia::array_of(data.x()), ones(host_ones.size()), sums(work.sums());
  ones.copy_from(host_ones.data());
  nvidia::wait();
  // cuBLAS stores by columns, so it sees the transposed matrix.
  return nvidia::array_trial(data, sums, [=] {
    const float one = 1, zero = 0;
    const auto columns = static_cast<int>(work.columns);
    require(gemv(handle, work.of_rows ? CUBLAS_OP_T : CUBLAS_OP_N, columns,
                 static_cast<int>(work.rows), &one, x.begin(), columns, ones.begin(), 1, &zero,
                 sums.begin(), 1));
  });
}

}  // namespace bench::lines

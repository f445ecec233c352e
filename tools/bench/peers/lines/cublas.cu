#include <vector>

#include "peers/cublas.cuh"
#include "peers/cuda.cuh"
#include "peers/lines/lines.hpp"

namespace bench::lines {

Trial cublas(Data& data, Work work) {
  if (!blas::is_installed()) return {};
  const auto gemv = CUBLAS_FUNCTION(cublasSgemv_v2);
  const cublasHandle_t handle = blas::handle();
  const std::vector<float> host_ones(work.of_rows ? work.columns : work.rows, 1.0f);
  const nvidia::Floats x = nvidia::array_of(data.x()), ones(host_ones.size()), sums(work.sums());
  ones.copy_from(host_ones.data());
  nvidia::wait();
  // cuBLAS stores by columns, so it sees the transposed matrix.
  return nvidia::array_trial(data, sums, [=] {
    const float one = 1, zero = 0;
    const auto columns = static_cast<int>(work.columns);
    blas::require(gemv(handle, work.of_rows ? CUBLAS_OP_T : CUBLAS_OP_N, columns,
                       static_cast<int>(work.rows), &one, x.begin(), columns, ones.begin(), 1,
                       &zero, sums.begin(), 1));
  });
}

}  // namespace bench::lines

#include "peers/all_pairs/peers.hpp"
#include "peers/cublas.cuh"
#include "peers/cuda.cuh"

namespace bench::all_pairs {

Trial cublas_product(Factors& factors) {
  if (!blas::is_installed()) return {};
  const auto sgemm = CUBLAS_FUNCTION(cublasSgemm_v2);
  const cublasHandle_t handle = blas::handle();
  const nvidia::Floats left = nvidia::array_of(factors.left);
  const nvidia::Floats right = nvidia::array_of(factors.right);
  const nvidia::Floats result(factors.n * factors.m);
  const int n = static_cast<int>(factors.n);
  const int d = static_cast<int>(factors.d);
  const int m = static_cast<int>(factors.m);
  return nvidia::array_trial(factors.room, result, [=] {
    // cuBLAS stores columns, so it is given the transposes in the other order.
    const float one = 1, zero = 0;
    blas::require(sgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, d, &one, right.begin(), m,
                        left.begin(), d, &zero, result.begin(), m));
  });
}

}  // namespace bench::all_pairs

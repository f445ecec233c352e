#include <cublas_v2.h>

#include "peers/all_pairs/library.hpp"
#include "peers/all_pairs/peers.hpp"
#include "peers/cuda.cuh"

namespace bench::all_pairs {
namespace {

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS: " + std::to_string(status));
}

}  // namespace

Trial cublas_product(Factors& factors) {
  const std::string library = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  const auto sgemm = FIND_FUNCTION(library, cublasSgemm_v2);
  // A new handle computes in plain float: TF32 has to be asked for.
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) require(FIND_FUNCTION(library, cublasCreate_v2)(&handle));

  const nvidia::Floats left = nvidia::array_of(factors.left);
  const nvidia::Floats right = nvidia::array_of(factors.right);
  const nvidia::Floats result(factors.n * factors.m);
  const int n = static_cast<int>(factors.n);
  const int d = static_cast<int>(factors.d);
  const int m = static_cast<int>(factors.m);
  return nvidia::array_trial(factors.room, result, [=] {
    // cuBLAS stores columns, so it is given the transposes in the other order.
    const float one = 1, zero = 0;
    require(sgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, d, &one, right.begin(), m, left.begin(),
                  d, &zero, result.begin(), m));
  });
}

}  // namespace bench::all_pairs

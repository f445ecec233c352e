#include <cusparse.h>

#include "peers/cuda.cuh"
#include "peers/library.hpp"
#include "peers/segments/segments.hpp"

#define CUSPARSE(name, ...) check(FIND_FUNCTION(library, name)(__VA_ARGS__))

namespace bench::ragged {
namespace {

using namespace nvidia;

const std::string library = "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR);

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error("cuSPARSE: status " + std::to_string(status));
}

}  // namespace

Trial cusparse_product(Data& data, const Offsets& rows, const Integers& columns) {
  if (dlopen(library.c_str(), RTLD_NOW) == nullptr) return {};
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) CUSPARSE(cusparseCreate, &handle);
  const Floats entries = array_of(data.x()), x = array_of(data.y()), y(rows.count());
  const Array<int> offsets = array_of(*rows.list), places = array_of(*columns);
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t from = nullptr, to = nullptr;
  CUSPARSE(cusparseCreateCsr, &matrix, rows.count(), rows.count(), rows.elements(), offsets.begin(),
           places.begin(), entries.begin(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  CUSPARSE(cusparseCreateDnVec, &from, rows.count(), x.begin(), CUDA_R_32F);
  CUSPARSE(cusparseCreateDnVec, &to, rows.count(), y.begin(), CUDA_R_32F);

  static const float one = 1, zero = 0;
  const auto call = [=](auto* function, void* last) {
    check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to,
                   CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  CUSPARSE(cusparseSpMV_bufferSize, handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from,
           &zero, to, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
  const Array<char> scratch(bytes + 1);
  // Like Segments, it may study the matrix once.
  call(FIND_FUNCTION(library, cusparseSpMV_preprocess), scratch.begin());
  return array_trial(data, y, [=, multiply = FIND_FUNCTION(library, cusparseSpMV)] {
    call(multiply, scratch.begin());
  });
}

}  // namespace bench::ragged

#pragma once

#include <cublas_v2.h>

#include "peers/library.hpp"

#define CUBLAS_FUNCTION(name) FIND_FUNCTION(blas::library, name)

namespace bench::blas {

inline const std::string library = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);

inline bool is_installed() { return dlopen(library.c_str(), RTLD_NOW) != nullptr; }

inline void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS: status " + std::to_string(status));
}

/// It computes in plain float: TF32 has to be asked for.
inline cublasHandle_t handle() {
  static cublasHandle_t made = nullptr;
  if (made == nullptr) require(CUBLAS_FUNCTION(cublasCreate_v2)(&made));
  return made;
}

}  // namespace bench::blas

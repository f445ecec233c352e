#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "data.hpp"

// What the peers written in CUDA share.
namespace bench::nvidia {

inline void require(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

inline void wait() { require(cudaDeviceSynchronize()); }

/// A value in page-locked memory, which kernels can write too.
template <class T>
std::shared_ptr<T> pinned() {
  T* memory = nullptr;
  require(cudaMallocHost(&memory, sizeof(T)));
  return {memory, cudaFreeHost};
}

/// Device memory, at first with every bit set, which is NaN for floats.
template <class T>
class Array {
 public:
  explicit Array(std::size_t size) : size_(size) {
    T* memory = nullptr;
    require(cudaMalloc(&memory, bytes()));
    memory_.reset(memory, [](T* unused) { cudaFree(unused); });
    require(cudaMemset(memory, 0xff, bytes()));
    wait();
  }

  T* begin() const { return memory_.get(); }
  T* end() const { return begin() + size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  void copy_from(const T* elements) const {
    require(cudaMemcpyAsync(begin(), elements, bytes(), cudaMemcpyDefault));
  }

 private:
  std::size_t size_;
  std::shared_ptr<T> memory_;
};
using Floats = Array<float>;

template <class T>
Array<T> array_of(Input<T>& input) {
  return input.template shared_copy<Array<T>>([](std::span<const T> elements) {
    const Array<T> array(elements.size());
    array.copy_from(elements.data());
    wait();
    return array;
  });
}

/// The result must fit `Data::scratch`.
template <class T, class Compute>
Trial array_trial(Data& data, const Array<T>& result, const Compute& compute) {
  return {[compute] {
            compute();
            wait();
          },
          [result, &data] {
            require(cudaMemcpy(data.scratch(), result.begin(), result.bytes(), cudaMemcpyDefault));
            return Bytes(reinterpret_cast<const std::byte*>(data.scratch()), result.bytes());
          }};
}

}  // namespace bench::nvidia

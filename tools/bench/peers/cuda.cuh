#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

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

/// Keeps Thrust's temporary blocks, so that a warm call allocates nothing.
class Scratch {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t size) {
    const auto bytes = static_cast<std::size_t>(size);
    for (Block& block : blocks_) {
      if (block.taken || block.memory.bytes() < bytes) continue;
      block.taken = true;
      return block.memory.begin();
    }
    blocks_.push_back({Array<char>(std::max<std::size_t>(bytes, 1)), true});
    return blocks_.back().memory.begin();
  }

  void deallocate(char* memory, std::size_t /*size*/) {
    for (Block& block : blocks_) {
      if (block.memory.begin() == memory) block.taken = false;
    }
  }

 private:
  struct Block {
    Array<char> memory;
    bool taken;
  };
  std::vector<Block> blocks_;
};

/// `call(scratch, bytes)` is one of CUB's, which without scratch says how much it needs. Returns it
/// as a function without arguments.
template <class Call>
auto with_scratch(const Call& call) {
  std::size_t needed = 0;
  require(call(nullptr, needed));
  return [call, scratch = Array<char>(needed + 1)] {
    std::size_t bytes = scratch.bytes();
    require(call(scratch.begin(), bytes));
  };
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

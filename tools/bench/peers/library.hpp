#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace bench {

/// Loads a peer's library on demand, so that the benchmark starts without it.
template <class Function>
Function* find_function(const std::string& library, const char* name) {
  void* loaded = dlopen(library.c_str(), RTLD_NOW);
  void* address = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (address == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

}  // namespace bench

#define FIND_FUNCTION(library, name) find_function<decltype(name)>(library, #name)

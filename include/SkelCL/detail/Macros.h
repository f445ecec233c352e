#pragma once

#include <SkelCL/detail/Definitions.h>

// Clang's -Wpedantic would report __COUNTER__ at each use of these.
#pragma GCC system_header

#define SKELCL_JOIN(a, b) a##b
#define SKELCL_AT_START(number, ...)                                      \
  [[maybe_unused]] static const bool SKELCL_JOIN(skelcl_added_, number) = \
      ::skelcl::detail::Definitions::all().__VA_ARGS__;

/// Declares the code here, and in every skeleton's source.
#define SKELCL_COMMON_DEFINITION(...) \
  __VA_ARGS__ SKELCL_AT_START(__COUNTER__, add_code(#__VA_ARGS__))

/// Defines a macro of this name in every skeleton's source, as `std::ostream` prints the value.
#define SKELCL_ADD_DEFINE(NAME) SKELCL_AT_START(__COUNTER__, add_macro(#NAME, (NAME)))

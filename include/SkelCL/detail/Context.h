#pragma once

#include <optional>

#include <ossicle/context.hpp>
#include <ossicle/error.hpp>

namespace skelcl::detail {

// What `init` chose. It is never destroyed, so that globals can use it after `main`.
OSSICLE_API inline auto& global_context = *new std::optional<ossicle::Context>;

inline const ossicle::Context& context() {
  if (global_context) return *global_context;
  throw ossicle::Error("skelcl::init() has not been called, or not since skelcl::terminate()");
}

}  // namespace skelcl::detail

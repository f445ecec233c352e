#pragma once

#include "function/function.hpp"

namespace ossicle::skeletons {

/// For a skeleton that decides itself which work-item calls the function, and how often. Check at
/// construction, and again at each call for what a device's macros brought in.
inline void refuse_work_items(const graph::Function& function) {
  if (!function.common().effects.work_items) return;
  rewriter::refuse(function.common().place,
                   function.description() +
                       ": the function cannot use work-item functions, barriers or local memory");
}

}  // namespace ossicle::skeletons

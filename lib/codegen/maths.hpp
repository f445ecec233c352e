#pragma once

#include <string>
#include <string_view>

namespace ossicle::graph {

/// Defines the functions that `rewriter::redirect_maths` has put into this code.
///
/// They are those of maths.cl for a CPU's kernel on a driver whose own take one element at a time.
/// Elsewhere they are the driver's, but for `erfc`, which is slow in all drivers.
std::string maths_for(std::string_view code, bool is_for_gpu);

}  // namespace ossicle::graph

#pragma once

#include <boost/container/small_vector.hpp>

namespace ossicle {

/// Keeps a call's short lists off the heap.
template <class T, std::size_t N = 4>
using SmallVector = boost::container::small_vector<T, N>;

}  // namespace ossicle

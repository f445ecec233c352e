#pragma once

// GCC cannot see that a vector's own buffer is only copied up to its capacity.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace ossicle {

/// Keeps a call's short lists off the heap.
template <class T, std::size_t N = 4>
using SmallVector = boost::container::small_vector<T, N>;

}  // namespace ossicle

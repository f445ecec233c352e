#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include <ossicle/detail/array.hpp>
#include <ossicle/detail/transport.hpp>

// What mpi.hpp needs of containers. It works in the current context, also if that is one process.
namespace ossicle::detail {

/// That of the current context, or null.
OSSICLE_API const Transport* current_transport();

/// Elements on the host, and the index of the first.
struct Held {
  std::byte* elements;
  std::size_t first;
  std::size_t count;
};

/// Those that this rank holds. It never communicates.
OSSICLE_API Held held_elements(const Array& array, bool writing);

/// The same for reading, but the ranks share out a container that each holds whole.
OSSICLE_API Held own_elements(const Array& array);

/// For a container whose contents are lost: an unfilled one that can take its place.
OSSICLE_API std::optional<Array> replacement_if_lost(const Array& array);

/// A whole copy on the rank `root`, and an empty container on the others; or else one on all.
OSSICLE_API Array gather_array(const Array& array, std::optional<std::size_t> root);

/// A spread copy of what `root` gives.
OSSICLE_API Array scatter_array(const Array& array, std::size_t root);

/// Runs an operation on a container on every rank, step by step. Each step begins once all have
/// finished the one before, and a failure on any rank is thrown on all.
OSSICLE_API void run_in_step(const char* operation, const Array& array,
                             std::initializer_list<std::function<void()>> steps);

}  // namespace ossicle::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <mpi.h>

#include <ossicle/detail/rank_access.hpp>
#include <ossicle/ossicle.hpp>

namespace ossicle::detail {

OSSICLE_API void read_raw(const std::string& path, Array& array, std::size_t offset);
OSSICLE_API void write_raw(const std::string& path, const Array& array);

}  // namespace ossicle::detail

/// Runs a program on the ranks of an MPI communicator. Link `Ossicle::mpi`.
namespace ossicle::mpi {

/// Which of the listed devices a rank uses.
enum class Devices : std::uint8_t {
  shared_out,  ///< the ranks on one node divide them among themselves
  all,         ///< for a list that the scheduler or the program has made for this rank
};

/// A context whose calls are made by all ranks of a communicator. Each rank holds one block of a
/// container, which its devices share according to the distribution.
///
///   mpi::Context cluster{MPI_COMM_WORLD};
///   Context::Scope use{cluster};
class OSSICLE_API Context : public ossicle::Context {
 public:
  /// Collective. It works on a duplicate of the communicator. If MPI is not initialised yet, it is
  /// now, and is finalised at exit.
  explicit Context(MPI_Comm communicator = MPI_COMM_WORLD, std::string_view devices = "",
                   const ContextOptions& options = {}, Devices use = Devices::shared_out);

  int rank() const { return rank_; }
  int rank_count() const { return rank_count_; }

 private:
  Context(std::string_view devices, const ContextOptions& options, const detail::Membership& ranks);

  int rank_;
  int rank_count_;
};

/// The elements that one rank holds. In a Matrix or Volume they are whole rows or planes, unless it
/// took them over from a container of another shape.
template <class T>
struct LocalPart {
  /// The flat index of the first, in the whole container.
  std::size_t first;
  HostSpan<T> elements;
};

/// Never communicates. The elements last as long as those from `read()` or `write()`.
template <class T, int Rank>
LocalPart<const T> local_part(const Container<T, Rank>& container) {
  const detail::Held held = detail::held_elements(array_of(container), false);
  const std::span elements(reinterpret_cast<const T*>(held.elements), held.count);
  return {held.first, {elements, array_of(container).hold(false)}};
}
template <class T, int Rank>
LocalPart<T> local_part(Container<T, Rank>& container) {
  const detail::Held held = detail::held_elements(array_of(container), true);
  const std::span elements(reinterpret_cast<T*>(held.elements), held.count);
  return {held.first, {elements, array_of(container).hold(true)}};
}

// The rest is collective in the current context.

/// All elements on the rank `root`, and an empty container on the others.
template <class T, int Rank>
detail::ContainerOf<T, Rank> gather(const Container<T, Rank>& container, int root = 0) {
  detail::ContainerOf<T, Rank> whole;
  array_of(whole) = detail::gather_array(array_of(container), static_cast<std::size_t>(root));
  return whole;
}

/// All elements on every rank.
template <class T, int Rank>
detail::ContainerOf<T, Rank> all_gather(const Container<T, Rank>& container) {
  detail::ContainerOf<T, Rank> whole;
  array_of(whole) = detail::gather_array(array_of(container), std::nullopt);
  return whole;
}

/// Spreads the container of the rank `root`. The others' are not looked at.
template <class T, int Rank>
detail::ContainerOf<T, Rank> scatter(const Container<T, Rank>& container, int root = 0) {
  detail::ContainerOf<T, Rank> spread;
  array_of(spread) = detail::scatter_array(array_of(container), static_cast<std::size_t>(root));
  return spread;
}

/// Fills a container, which keeps its shape, from a file that has just its elements after `offset`
/// bytes, as they are in memory. Each rank reads what it holds. After an error, it is as it was.
template <class T, int Rank>
void read_raw(const std::string& path, Container<T, Rank>& container, std::size_t offset = 0) {
  detail::read_raw(path, array_of(container), offset);
}

/// Writes such a file. An older one is replaced only when the new one is complete.
template <class T, int Rank>
void write_raw(const std::string& path, const Container<T, Rank>& container) {
  detail::write_raw(path, array_of(container));
}

}  // namespace ossicle::mpi

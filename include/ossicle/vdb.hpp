#pragma once

// Link with Ossicle::vdb.

#include <cstddef>

#include <ossicle/snippet.hpp>

namespace ossicle {

/// A checked copy of a NanoVDB grid of `float` or `Vec3f`, for `Binding::vdb`.
class Vdb {
 public:
  /// Throws ArgumentError for a grid of another type or version, or one that is damaged.
  Vdb(const void* grid, std::size_t bytes);

  /// From a `nanovdb::GridHandle`.
  template <class Handle>
    requires requires(const Handle& handle) { handle.gridMetaData(); }
  Vdb(const Handle& handle) : Vdb(handle.data(), handle.buffer().size()) {}

 private:
  friend class Binding;

  std::vector<ulong4> memory_;  // NanoVDB needs an alignment of 32 bytes
  std::size_t lanes_ = 1;
};

namespace detail {

/// Lets snippets use `real_vdb` and its like.
bool provide_vdb();
/// A variable here is set before any global Snippet that follows this header.
inline const bool vdb_is_provided = provide_vdb();

/// Hands the library NanoVDB's device header and the code that uses it. Both must last.
OSSICLE_API void set_vdb_code(std::string_view header, std::string_view views);

}  // namespace detail
}  // namespace ossicle

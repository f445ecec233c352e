#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What an Accumulate may be given after its source.
struct AccumulateOptions {
  /// The most frames that one launch folds, up to 128; 0 leaves it to Ossicle.
  std::size_t burst = 0;
};

namespace detail {

class OSSICLE_API Accumulating : public Skeleton {
 protected:
  Accumulating(const Source& source, const Signature& signature, AccumulateOptions options);

  /// The target, then the frame's arguments.
  void run(Arguments arguments) const;

 private:
  AccumulateOptions options_;
};

}  // namespace detail

template <class Signature>
class Accumulate {
  static_assert(detail::never<Signature>,
                "Write Accumulate<T(T, Index)> for a Vector of T, or Accumulate<T(T, IndexPoint)> "
                "for a Matrix or Volume. A frame's arguments are not part of the signature");
};

/// Folds a stream of frames into a container: each call replaces every cell with
/// `T func(T cell, Position position, frame...)`. Position is `Index` for a Vector and `IndexPoint`
/// for a Matrix or Volume.
template <class T, class Position>
class Accumulate<T(T, Position)> : public detail::Accumulating {
  static constexpr bool for_grids = std::is_same_v<Position, IndexPoint>;
  static_assert(for_grids || std::is_same_v<Position, Index>,
                "The second parameter must be Index or IndexPoint");

 public:
  explicit Accumulate(const Source& source, AccumulateOptions options = {})
      : Accumulating(source, detail::Results<T>::template signature<T, Position>(), options) {}

  /// Folds one frame, which is any extra arguments. Frames wait until they fill a burst or the
  /// target is used, but the caller may change or destroy them at once.
  template <class Target, class... Frame>
  void operator()(Out<Target> target, Frame&&... frame) const {
    static_assert(detail::InputOf<Target, T>,
                  "The target must be a container of the type in the signature");
    static_assert((Target::rank > 1) == for_grids,
                  "A Vector needs Index in the signature, and a Matrix or Volume IndexPoint");
    run(std::array{detail::argument(target), detail::argument(std::forward<Frame>(frame))...});
  }
};

}  // namespace ossicle

#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace ossicle {

/// A `std::span` of a container's elements on the host that keeps them alive, as do its copies and
/// its parts. A plain `std::span` that is made from it does not.
template <class T, std::size_t Extent = std::dynamic_extent>
class HostSpan : public std::span<T, Extent> {
  using Plain = std::span<T, Extent>;

 public:
  HostSpan() = default;
  /// `hold` keeps the elements alive.
  HostSpan(Plain elements, std::shared_ptr<const void> hold)
      : Plain(elements), hold_(std::move(hold)) {}
  template <class U, std::size_t N>
    requires std::convertible_to<std::span<U, N>, Plain>
  HostSpan(const HostSpan<U, N>& other) : Plain(other), hold_(other.hold_) {}

  /// Shows any other elements, as a `std::span` would.
  template <std::convertible_to<Plain> Range>
    requires(!requires(Range range) { range.hold_; })
  HostSpan& operator=(Range&& elements) {
    Plain::operator=(std::forward<Range>(elements));
    return *this;
  }

  HostSpan<T> first(std::size_t count) const { return held(Plain::first(count)); }
  HostSpan<T> last(std::size_t count) const { return held(Plain::last(count)); }
  HostSpan<T> subspan(std::size_t offset, std::size_t count = std::dynamic_extent) const {
    return held(Plain::subspan(offset, count));
  }

  template <std::size_t Count>
  auto first() const {
    return held(Plain::template first<Count>());
  }
  template <std::size_t Count>
  auto last() const {
    return held(Plain::template last<Count>());
  }
  template <std::size_t Offset, std::size_t Count = std::dynamic_extent>
  auto subspan() const {
    return held(Plain::template subspan<Offset, Count>());
  }

 private:
  template <class, std::size_t>
  friend class HostSpan;

  template <std::size_t N>
  HostSpan<T, N> held(std::span<T, N> part) const {
    return {part, hold_};
  }

  std::shared_ptr<const void> hold_;
};

}  // namespace ossicle

// Its iterators are the container's, so an algorithm may return one from `x.read()`.
template <class T, std::size_t Extent>
inline constexpr bool std::ranges::enable_borrowed_range<ossicle::HostSpan<T, Extent>> = true;
template <class T, std::size_t Extent>
inline constexpr bool std::ranges::enable_view<ossicle::HostSpan<T, Extent>> = true;

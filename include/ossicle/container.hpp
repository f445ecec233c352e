#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/detail/array.hpp>
#include <ossicle/detail/combiner.hpp>
#include <ossicle/distribution.hpp>
#include <ossicle/error.hpp>
#include <ossicle/host_span.hpp>

namespace ossicle {

/// Asks for a container whose elements are unspecified: `Vector<float> v(n, unfilled)`.
struct Unfilled {
  explicit Unfilled() = default;
};
inline constexpr Unfilled unfilled{};

/// What Vector, Matrix and Volume have in common: contiguous elements that follow the work between
/// the host and the devices.
///
/// Const access fetches what the host lacks. Non-const access also marks the devices' copies as
/// old, so read through `read()` or `get()` where the data will be used on the devices again.
/// Plain const pointers last until the container is written, resized or destroyed; mutable ones
/// until its next use in a skeleton. What `read()` and `write()` return has no such limit.
template <class T, int Rank>
class Container {
  static_assert(std::is_trivially_copyable_v<T>, "Elements must be trivially copyable");

 public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = T*;
  using const_iterator = const T*;
  using reverse_iterator = std::reverse_iterator<T*>;
  using const_reverse_iterator = std::reverse_iterator<const T*>;

  static constexpr int rank = Rank;

  std::size_t size() const { return array_.shape().size(); }
  bool empty() const { return size() == 0; }
  std::size_t capacity() const { return array_.capacity(); }

  const T* data() const { return reinterpret_cast<const T*>(array_.read()); }
  T* data() { return reinterpret_cast<T*>(array_.write()); }

  /// A later call or assignment leaves the span's elements as they were.
  HostSpan<const T> read() const { return held(data(), size()); }
  /// While the span lives, each call reads its elements anew and has written its results there when
  /// it returns.
  HostSpan<T> write() { return held(data(), size()); }

  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* cbegin() const { return begin(); }
  const T* cend() const { return end(); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  reverse_iterator rbegin() { return reverse_iterator(end()); }
  reverse_iterator rend() { return reverse_iterator(begin()); }

  /// Move one element, by its flat index, and leave the others where they are.
  T get(std::size_t index) const {
    T element;
    array_.get(index, &element);
    return element;
  }
  void set(std::size_t index, const T& element) { array_.set(index, &element); }

  void fill(T element) { array_.fill(0, &element); }

  /// Chooses where later calls work on this container. Data moves when a call needs it, and only
  /// what a device does not have yet.
  void distribute(Distribution distribution) { array_.distribute(std::move(distribution)); }
  template <class Combine, class Identity>
  void distribute(const CombinedCopies<Combine, Identity>& copies) {
    distribute(copies.template of<T>());
  }
  const Distribution& distribution() const { return array_.placement().distribution; }
  /// As if `distribute` had never been called.
  void reset_distribution() { array_.reset_distribution(); }

  /// Moves now what a call would move: each device's part, or all of it under `copy`.
  void upload() const { array_.upload(); }
  /// Whether the host has fetched the elements since a device last wrote them.
  bool is_on_host() const { return array_.is_on_host(); }
  /// Whether `upload` has been done, or is left to a deferred call.
  bool is_on_devices() const { return array_.is_on_devices(); }

  /// Declares one side's copy the newest without fetching it, as after a write through a pointer
  /// that was kept across a call. A side that has no copy of its own first gets one.
  void host_changed() { array_.host_changed(); }
  void devices_changed() { array_.devices_changed(); }

  friend bool operator==(const Container& a, const Container& b) {
    return a.array_.shape() == b.array_.shape() && std::equal(a.begin(), a.end(), b.begin());
  }

  friend const detail::Array& array_of(const Container& container) { return container.array_; }
  friend detail::Array& array_of(Container& container) { return container.array_; }

 protected:
  const T& indexed(std::size_t index) const {
    return reinterpret_cast<const T*>(array_.read(index))[index];
  }
  T& indexed(std::size_t index) { return reinterpret_cast<T*>(array_.write(index))[index]; }

  template <class Element>
  HostSpan<Element> held(Element* first, std::size_t count) const {
    return {{first, count}, array_.hold(!std::is_const_v<Element>)};
  }

  explicit Container(detail::Shape shape)
      : array_(detail::Array::spread(detail::type_of<T>(), shape)) {}
  explicit Container(detail::Array array) : array_(std::move(array)) {}
  Container(detail::Shape shape, const T& element) : Container(shape) { fill(element); }
  Container(detail::Shape shape, detail::ForeignMemory memory)
      : array_(detail::type_of<T>(), shape, std::move(memory)) {}

  template <int OtherRank>
  Container(detail::Shape shape, Container<T, OtherRank>&& other)
      : array_((check_count(shape, other.size()), std::move(array_of(other))), shape) {}

  /// Takes the elements without copying them, except from the packed `std::vector<bool>`.
  Container(detail::Shape shape, std::vector<T>&& elements)
      : Container(detail::Shape::empty(Rank)) {
    check_count(shape, elements.size());
    if constexpr (std::is_same_v<T, bool>) {
      array_.reset(shape);
      std::copy(elements.begin(), elements.end(), data());
    } else {
      const auto owner = std::make_shared<std::vector<T>>(std::move(elements));
      array_ = {array_.type(), shape, {reinterpret_cast<std::byte*>(owner->data()), owner}};
    }
  }

  template <class Element>
  static detail::ForeignMemory borrowed(Element* elements, std::size_t pitch = 0) {
    static_assert(std::is_same_v<std::remove_const_t<Element>, T>,
                  "Borrowed memory must hold the container's element type");
    return {reinterpret_cast<std::byte*>(const_cast<T*>(elements)), nullptr, pitch,
            std::is_const_v<Element>};
  }

  static void check_count(detail::Shape shape, std::size_t count) {
    if (detail::checked(shape).size() != count) {
      throw ArgumentError("the shape has " + std::to_string(shape.size()) + " elements, but " +
                          std::to_string(count) + " were given");
    }
  }

  const detail::Array& array() const { return array_; }
  detail::Array& array() { return array_; }

 private:
  detail::Array array_;
};

}  // namespace ossicle

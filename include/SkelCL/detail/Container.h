#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <SkelCL/Distributions.h>
#include <SkelCL/detail/Elements.h>
#include <SkelCL/detail/Implied.h>
#include <SkelCL/detail/MatrixSize.h>

namespace skelcl::detail {

class Call;

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): C derives from these at second hand.

/// What all containers have, with or without elements.
template <class C>
class Distributed {
 public:
  Distribution<C>& distribution() const { return distribution_; }

  void setDistribution(const Distribution<C>& given) const {
    static_cast<const C&>(*this).redistribute(given);
    distribution_ = given;
  }
  template <class D>
  void setDistribution(const std::unique_ptr<D>& given) const {
    if (!given) throw ossicle::ArgumentError("setDistribution: the distribution is a null pointer");
    setDistribution(*given);
  }
  /// Takes the distribution of another type of container.
  void setDistribution(const Layout& given) const { setDistribution(Distribution<C>(given)); }

 protected:
  Distributed() = default;
  explicit Distributed(const Distribution<C>& initial) : distribution_(initial) {}

 private:
  mutable Distribution<C> distribution_;
};

/// Stands for a transfer, which has ended by the time that it is returned.
struct Event {
  void wait() const {}
};

/// `std::vector`'s own iterator, where the standard library can make one from a pointer.
template <class Iterator, class Pointer>
using IteratorOr =
    std::conditional_t<std::is_constructible_v<Iterator, Pointer>, Iterator, Pointer>;

/// Tells `(first, last)` from `(count, value)`, and takes iterators from before C++20 too.
template <class I>
concept Iterator = requires(I i) { *++i; };

/// What Vector and Matrix have in common. `Native` holds the elements.
template <class C, class Native>
class Container : public Distributed<C> {
  using T = Element<C>;

 public:
  using host_buffer_type = std::vector<T>;
  using allocator_type = std::allocator<T>;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = IteratorOr<typename std::vector<T>::iterator, T*>;
  using const_iterator = IteratorOr<typename std::vector<T>::const_iterator, const T*>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;

  T* data() { return elements_.current().data(); }
  const T* data() const { return std::as_const(elements_.current()).data(); }
  iterator begin() { return iterator(data()); }
  iterator end() { return iterator(data() + count()); }
  const_iterator begin() const { return const_iterator(data()); }
  const_iterator end() const { return const_iterator(data() + count()); }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  reverse_iterator rbegin() { return reverse_iterator(end()); }
  reverse_iterator rend() { return reverse_iterator(begin()); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }

  T& front() { return data()[checked("element", 0, count())]; }
  const T& front() const { return data()[checked("element", 0, count())]; }
  T& back() { return (&front())[count() - 1]; }
  const T& back() const { return (&front())[count() - 1]; }

  bool empty() const { return count() == 0; }
  std::size_t max_size() const { return std::numeric_limits<difference_type>::max() / sizeof(T); }
  std::size_t capacity() const { return elements_.capacity(); }

  /// Nothing is downloaded. From now on, calls that use this container are not deferred.
  std::vector<T>& hostBuffer() const { return elements_.buffer(); }

  bool hostIsUpToDate() const { return elements_.is_on_host(); }
  bool devicesAreUpToDate() const {
    if constexpr (is_host_only<T>) {
      return false;
    } else {
      if (!this->distribution().isValid()) return false;
      const ossicle::Context::Scope scope(context());
      return !hostIsUpToDate() || elements_.has_copies() || elements_.sized().is_on_devices();
    }
  }

  /// Only needed after a write through a pointer or iterator that was kept across a call.
  void dataOnHostModified() const { elements_.host_changed(); }

  void dataOnDeviceModified() const {
    if (!devicesAreUpToDate()) return;
    const ossicle::Context::Scope scope(context());
    const Distribution<C>& own = this->distribution();
    if (own.combine() || elements_.has_copies()) {
      elements_.copies(own.devices(), own.combine());
    } else {
      elements_.sized().devices_changed();
    }
  }

  /// Buffers are made when they are needed.
  void createDeviceBuffers() const {}
  void forceCreateDeviceBuffers() const {}

  void copyDataToDevices() const {
    const ossicle::Context::Scope scope(context());
    if (!this->distribution().isValid()) {
      throw ossicle::ArgumentError("a container needs a distribution to be copied to the devices");
    }
    if (elements_.has_copies()) return;
    elements_.current().distribute(this->distribution().native(slabs()));
    elements_.current().upload();
  }
  void copyDataToHost() const { data(); }

  Event startUpload() const {
    copyDataToDevices();
    return {};
  }
  Event startDownload() const {
    copyDataToHost();
    return {};
  }

  /// The Ossicle container inside, with no distribution. This ends a reference to `hostBuffer()`.
  Native& native() { return elements_.alone(); }
  const Native& native() const { return elements_.alone(); }

  operator Native() const&
    requires(!is_host_only<T>)
  {
    Native copy = elements_.current();
    copy.reset_distribution();
    return copy;
  }
  operator Native() &&
        requires(!is_host_only<T>)
  {
    return std::move(native());
  }

 protected:
  Container() = default;
  explicit Container(Native contents) : elements_(std::move(contents)) {}
  Container(Native contents, const Distribution<C>& initial)
      : Distributed<C>(initial), elements_(std::move(contents)) {
    place(initial);
  }

  std::size_t count() const { return elements_.sized().size(); }

  void swap(Container& other) noexcept {
    elements_.swap(other.elements_);
    std::swap(this->distribution(), other.distribution());
  }

  Elements<Native>& elements() const { return elements_; }

 private:
  friend class Distributed<C>;
  friend class Call;

  std::size_t slabs() const {
    if constexpr (Native::rank == 1) {
      return count();
    } else {
      return elements_.sized().rows();
    }
  }

  void redistribute(const Distribution<C>& given) const {
    if constexpr (!is_host_only<T>) {
      if (given.kind() == Layout::Kind::copy &&
          elements_.keep_copies(given.devices(), given.combine())) {
        return;
      }
    }
    elements_.without_copies();
    place(given);
  }

  void place(const Layout& layout) const {
    if constexpr (!is_host_only<T>) {
      if (layout.isValid() && !layout.is_implied()) {
        elements_.sized().distribute(layout.native(slabs()));
      } else {
        elements_.sized().reset_distribution();
      }
    }
  }

  mutable Elements<Native> elements_;
};

// NOLINTEND(bugprone-crtp-constructor-accessibility)

}  // namespace skelcl::detail

#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include <ossicle/container.hpp>

namespace ossicle {

/// A real `std::vector` as a container's copy on the host, for code that needs one.
///
///   HostVector<float> host;
///   host.link(x);
///   x.write();
///   host.elements().push_back(1);
///   host.link(x);  // x is one longer
///
/// The container's `read` and `write` fetch into the vector, and the devices keep their copies as
/// for any container. Call `link` whenever the program turns from one of the two to the other.
template <class T>
class HostVector {
  static_assert(!std::is_same_v<T, bool>, "std::vector<bool> does not store bytes");

 public:
  HostVector() = default;
  HostVector(const HostVector&) = delete;
  HostVector& operator=(const HostVector&) = delete;
  ~HostVector() = default;

  std::vector<T>& elements() const { return *elements_; }

  /// Whether the vector has changed its size or its memory since the last `link`.
  bool resized() const { return elements_->data() != place_ || elements_->size() != size_; }

  /// A vector that was resized becomes the container's contents; otherwise it takes the container's
  /// size. Nothing is downloaded. Afterwards no deferred call and no device is using the vector.
  template <int Rank>
  void link(Container<T, Rank>& container) {
    detail::Array& array = array_of(container);
    if (resized()) {
      array.adopt(elements_->size(), memory(*elements_));
    } else if (container.size() == size_) {
      array.keep_in(memory(*elements_));
    } else {
      std::vector<T> fitting(container.size());  // the old memory may still be in use
      array.keep_in(memory(fitting));
      elements_->swap(fitting);
    }
    place_ = elements_->data();
    size_ = elements_->size();
  }

 private:
  detail::ForeignMemory memory(std::vector<T>& vector) const {
    return {reinterpret_cast<std::byte*>(vector.data()), elements_};
  }

  std::shared_ptr<std::vector<T>> elements_ = std::make_shared<std::vector<T>>();
  const T* place_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ossicle

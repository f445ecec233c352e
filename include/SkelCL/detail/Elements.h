#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/host_vector.hpp>
#include <ossicle/matrix.hpp>
#include <ossicle/replicas.hpp>
#include <ossicle/vector.hpp>

#include <SkelCL/detail/Distribution.h>

namespace skelcl::detail {

/// An Ossicle container, with two things that few programs ask for: the `std::vector` behind
/// `hostBuffer()`, and the devices' own copies of a Copy container that a function writes.
template <class Native>
class Elements {
  using T = typename Native::value_type;
  static constexpr bool can_have_buffer = !std::is_same_v<T, bool>;

 public:
  Elements() = default;
  explicit Elements(Native native) : native_(std::move(native)) {
    array_of(native_).forget_pointers();
  }
  Elements(Elements&&) noexcept = default;
  ~Elements() = default;

  /// A reference to the buffer stays valid.
  Elements& operator=(Elements&& other) {  // NOLINT(performance-noexcept-move-constructor)
    sized();
    native_ = std::move(other.sized());
    copies_ = std::move(other.copies_);
    if (!buffer_) buffer_.swap(other.buffer_);
    link();
    other.link();
    return *this;
  }

  void swap(Elements& other) noexcept {
    native_.swap(other.native_);
    buffer_.swap(other.buffer_);
    copies_.swap(other.copies_);
  }

  /// The container with its current size, though the devices' copies may be newer.
  Native& sized() {
    if constexpr (can_have_buffer) {
      if (buffer_ && buffer_->resized()) [[unlikely]] {
        copies_.reset();
        link();
      }
    }
    return native_;
  }

  Native& current() {
    sized();
    if (copies_ && !copies_->combined) [[unlikely]]
      combine();
    return native_;
  }

  /// For a container that is about to be replaced, resized or given another distribution.
  Native& without_copies() {
    current();
    copies_.reset();
    return native_;
  }

  /// For use by code that would not call `link`.
  Native& alone() {
    without_copies().reset_distribution();
    buffer_.reset();
    return native_;
  }

  /// Follows every use of the container but element access.
  void link() {
    if constexpr (can_have_buffer) {
      if (buffer_) buffer_->link(native_);
    }
  }

  /// Follows a call that reads it. SkelCL has copied the elements to the devices by then, so a
  /// write through an iterator from before must not reach that call.
  void end_call() {
    link();
    array_of(native_).spare_host_copy();
  }

  /// Calls `change` with the elements as a `std::vector` or an `ossicle::Vector`.
  template <class Change>
  void edit(ossicle::Vector<T>& flat, const Change& change) {
    if constexpr (can_have_buffer) {
      if (buffer_) {
        flat.write();
        change(buffer_->elements());
        buffer_->link(flat);
        return;
      }
    }
    change(flat);
    flat.read();
  }

  std::vector<T>& buffer() {
    static_assert(can_have_buffer, "A container of bool has no hostBuffer()");
    if (!buffer_) {
      auto fresh = std::make_unique<Buffer>();
      fresh->link(native_);
      buffer_ = std::move(fresh);
    }
    if (is_on_host()) native_.write();
    return buffer_->elements();
  }

  std::size_t capacity() {
    return std::max(sized().capacity(), buffer_ ? buffer_->elements().capacity() : 0);
  }

  bool is_on_host() { return sized().is_on_host() && (!copies_ || copies_->combined); }

  void host_changed() {
    sized().host_changed();
    copies_.reset();
  }

  /// The devices' copies outlast a read on the host, but not a change.
  bool has_copies() {
    sized();
    if (copies_ && copies_->combined &&
        !std::ranges::equal(*copies_->combined, std::as_bytes(native_.read()))) {
      copies_.reset();
    }
    return copies_ != nullptr;
  }

  /// From one Copy to another on the same devices, each device goes on with the copy that it has.
  bool keep_copies(const DeviceList& devices, const Combine<T>& merge) {
    if (!has_copies() || !std::equal(devices.begin(), devices.end(), copies_->devices.begin(),
                                     copies_->devices.end())) {
      return false;
    }
    copies_->merge = merge;
    copies_->combined.reset();
    return true;
  }

  /// Those copies, as the extra argument of a call.
  Native& copies(const DeviceList& devices, const Combine<T>& merge) {
    if (!has_copies()) copies_.reset(new Copies{ossicle::Replicas(native_), devices, merge, {}});
    copies_->combined.reset();
    return copies_->replicas.all();
  }

 private:
  using Buffer = ossicle::HostVector<std::conditional_t<can_have_buffer, T, char>>;

  struct Copies {
    ossicle::Replicas<Native> replicas;
    DeviceList devices;
    Combine<T> merge;
    /// What the host was last given.
    std::optional<std::vector<std::byte>> combined;
  };

  [[gnu::noinline]] void combine() {
    auto& [replicas, devices, merge, combined] = *copies_;
    const std::span<T> total(native_.data(), native_.size());
    std::ranges::copy(replicas.of((merge ? devices.back() : devices.front())->id()), total.begin());
    for (std::size_t d = 0; merge && d + 1 < devices.size(); ++d) {
      const auto copy = replicas.of(devices[d]->id());
      for (std::size_t i = 0; i < total.size(); ++i) total[i] = merge(copy[i], total[i]);
    }
    combined.emplace(std::as_bytes(total).begin(), std::as_bytes(total).end());
  }

  Native native_;
  std::unique_ptr<Buffer> buffer_;
  std::unique_ptr<Copies> copies_;
};

/// Elements that no device can take.
template <class T>
class Elements<std::vector<T>> {
 public:
  Elements() = default;
  explicit Elements(std::vector<T> elements) : elements_(std::move(elements)) {}

  void swap(Elements& other) noexcept { elements_.swap(other.elements_); }
  std::vector<T>& sized() { return elements_; }
  std::vector<T>& current() { return elements_; }
  std::vector<T>& without_copies() { return elements_; }
  std::vector<T>& buffer() { return elements_; }
  std::size_t capacity() const { return elements_.capacity(); }
  bool is_on_host() const { return true; }
  void host_changed() {}

  template <class Change>
  void edit(std::vector<T>& flat, const Change& change) {
    change(flat);
  }

 private:
  std::vector<T> elements_;
};

template <class T>
inline constexpr bool is_host_only =
    !std::is_trivially_copyable_v<T> || std::is_pointer_v<T> || std::is_same_v<T, long double>;

}  // namespace skelcl::detail

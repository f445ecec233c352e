#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <ossicle/distribution.hpp>

#include <SkelCL/detail/DeviceList.h>
#include <SkelCL/detail/Padding.h>

namespace skelcl {

template <class T>
class Vector;
template <class T>
class Matrix;

namespace detail {

/// The part of a distribution that does not depend on the container's type.
class Layout {
 public:
  enum class Kind : std::uint8_t { unset, single, block, copy, overlap };

  Layout() = default;
  Layout(Kind kind, DeviceList devices) : kind_(kind), devices_(std::move(devices)) {}

  /// What a skeleton gives a container that has none. Ossicle may choose otherwise where no
  /// program can depend on it.
  static Layout implied(Kind kind) {
    context();
    Layout layout(kind,
                  kind == Kind::single ? DeviceList{globalDeviceList.front()} : globalDeviceList);
    layout.implied_ = true;
    return layout;
  }

  /// Set, and since the last `init`.
  bool isValid() const {
    if (devices_.empty()) return false;
    const std::shared_ptr<Device>& first = devices_.front();
    return first->id() < globalDeviceList.size() && globalDeviceList[first->id()] == first;
  }
  const DeviceList& devices() const { return devices_; }
  const std::shared_ptr<Device>& device(std::size_t index) const { return devices_[index]; }

  Kind kind() const { return isValid() ? kind_ : Kind::unset; }
  bool is_implied() const { return implied_; }
  bool is_in_blocks() const { return kind() == Kind::block || kind() == Kind::overlap; }

  friend bool operator==(const Layout& a, const Layout& b) { return a.kind() == b.kind(); }

  /// For a container of this many elements, or rows.
  ossicle::Distribution native(std::size_t count) const {
    if (kind_ == Kind::copy) return ossicle::Distribution::copy();
    if (devices_.size() == 1) return ossicle::Distribution::single(device(0)->id());
    if (count == 0) return ossicle::Distribution::block();
    std::vector<double> sizes(globalDeviceList.size());
    const std::size_t each = count / devices_.size();
    std::size_t last = 0;
    for (const std::shared_ptr<Device>& member : devices_) {
      sizes.at(member->id()) += static_cast<double>(each);
      last = std::max(last, member->id());
    }
    sizes[last] += static_cast<double>(count % devices_.size());
    return ossicle::Distribution::block(std::move(sizes));
  }

 private:
  Kind kind_ = Kind::unset;
  bool implied_ = false;
  DeviceList devices_;
};

/// A program's own class may derive from a container.
template <class C>
struct Inherited {};
template <class C>
  requires requires { typename C::host_buffer_type; }
struct Inherited<C> : std::type_identity<typename C::value_type> {};

template <class C>
struct ElementOf : Inherited<C> {};
template <template <class> class C, class T>
struct ElementOf<C<T>> : std::type_identity<T> {};
template <class C>
using Element = typename ElementOf<std::remove_cvref_t<C>>::type;

template <class T>
using Combine = std::function<T(const T&, const T&)>;

/// The derived classes only construct it, so containers hold it by value.
template <class C>
class Distribution : public Layout {
 public:
  Distribution() = default;
  Distribution(Layout layout, Combine<Element<C>> combine = nullptr)
      : Layout(std::move(layout)), combine_(std::move(combine)) {}
  Distribution(const Distribution&) = default;
  Distribution& operator=(const Distribution&) = default;
  virtual ~Distribution() = default;

  const Combine<Element<C>>& combine() const { return combine_; }

 private:
  Combine<Element<C>> combine_;
};

template <class C>
class SingleDistribution : public Distribution<C> {
 public:
  SingleDistribution(std::shared_ptr<Device> only = globalDeviceList.front())
      : Distribution<C>(Layout(Layout::Kind::single, {std::move(only)})) {}
};

template <class C>
class BlockDistribution : public Distribution<C> {
 public:
  BlockDistribution(const DeviceList& list = globalDeviceList)
      : Distribution<C>(Layout(Layout::Kind::block, list)) {}
};

template <class C>
class CopyDistribution : public Distribution<C> {
 public:
  CopyDistribution(const DeviceList& list = globalDeviceList, Combine<Element<C>> merge = nullptr)
      : Distribution<C>(Layout(Layout::Kind::copy, list), std::move(merge)) {}
};

/// Blocks. Each MapOverlap fetches the halo that it needs, so the first arguments have no effect.
template <class C>
class OLDistribution : public Distribution<C> {
 public:
  OLDistribution(unsigned /*radius*/ = 1, Padding /*padding*/ = Padding::NEAREST,
                 Element<C> /*neutral*/ = Element<C>(), const DeviceList& list = globalDeviceList)
      : Distribution<C>(Layout(Layout::Kind::overlap, list)) {}
};

}  // namespace detail
}  // namespace skelcl

#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <SkelCL/IndexVector.h>
#include <SkelCL/detail/Container.h>

namespace skelcl {
namespace detail {

template <class T>
using NativeVector = std::conditional_t<is_host_only<T>, std::vector<T>, ossicle::Vector<T>>;

}  // namespace detail

/// As `std::vector`, except that `Vector<int>{10}` has ten elements.
template <class T>
class Vector : public detail::Container<Vector<T>, detail::NativeVector<T>> {
  using Native = detail::NativeVector<T>;
  using Base = detail::Container<Vector, Native>;
  using Initial = detail::Distribution<Vector>;

 public:
  using size_type = std::size_t;
  using typename Base::const_iterator;
  using typename Base::iterator;

  Vector() = default;
  Vector(size_type count, const T& value = T(), const Initial& initial = {})
      : Base(Native(count, value), initial) {}
  template <detail::Iterator I>
  Vector(I first, I last, const Initial& initial = {})
      : Base(from(std::move(first), std::move(last)), initial) {}
  /// One that is moved in keeps its place on the devices, and stays deferred.
  template <std::same_as<ossicle::Vector<T>> Given>
  Vector(Given contents) : Base(std::move(contents)) {}

  Vector(const Vector& other) : Base(other.elements().current(), other.distribution()) {}
  Vector(Vector&&) noexcept = default;
  Vector& operator=(const Vector& other) {
    *this = Vector(other);
    return *this;
  }
  Vector& operator=(Vector&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  ~Vector() = default;

  size_type size() const { return this->count(); }

  T& operator[](size_type index) { return this->data()[index]; }
  const T& operator[](size_type index) const { return this->data()[index]; }
  T& at(size_type index) { return (*this)[detail::checked("index", index, size())]; }
  const T& at(size_type index) const { return (*this)[detail::checked("index", index, size())]; }

  void reserve(size_type room) {
    edit([&](auto& all) { all.reserve(room); });
  }
  void resize(size_type count, T value = T()) {
    edit([&](auto& all) { all.resize(count, value); });
  }
  void clear() {
    edit([&](auto& all) { all.clear(); });
  }

  void assign(size_type count, T value = T()) {
    edit([&](auto& all) { all.assign(count, value); });
  }
  template <detail::Iterator I>
  void assign(I first, I last) {
    const std::vector<T> items(first, last);
    edit([&](auto& all) { all.assign(items.begin(), items.end()); });
  }

  void push_back(T value) {
    edit([&](auto& all) { all.push_back(std::move(value)); });
  }
  void pop_back() {
    detail::checked("element", 0, size());
    edit([&](auto& all) { all.pop_back(); });
  }

  iterator insert(const_iterator position, T value) {
    return edit_at(position, [&](auto& all, auto place) { all.insert(place, std::move(value)); });
  }
  iterator insert(const_iterator position, size_type count, T value) {
    return edit_at(position, [&](auto& all, auto place) { all.insert(place, count, value); });
  }
  template <detail::Iterator I>
  iterator insert(const_iterator position, I first, I last) {
    const std::vector<T> items(first, last);
    return edit_at(position,
                   [&](auto& all, auto place) { all.insert(place, items.begin(), items.end()); });
  }

  iterator erase(const_iterator position) { return erase(position, position + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    return edit_at(first, [&](auto& all, auto place) { all.erase(place, place + (last - first)); });
  }

  void swap(Vector& other) noexcept { Base::swap(other); }
  friend void swap(Vector& a, Vector& b) noexcept { a.swap(b); }

 private:
  template <class I>
  static Native from(I first, I last) {
    if constexpr (std::input_iterator<I>) {
      return Native(std::move(first), std::move(last));
    } else {
      return Native(std::vector<T>(std::move(first), std::move(last)));
    }
  }

  template <class Change>
  void edit(const Change& change) {
    this->elements().edit(this->elements().without_copies(), change);
  }

  template <class Change>
  iterator edit_at(const_iterator position, const Change& change) {
    const std::ptrdiff_t index = position - this->cbegin();
    edit([&](auto& all) { change(all, all.cbegin() + index); });
    return this->begin() + index;
  }
};

}  // namespace skelcl

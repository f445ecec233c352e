#pragma once

#include <initializer_list>

#include <ossicle/slice.hpp>

namespace ossicle {

/// A one-dimensional container with the interface of `std::vector`. `Vector<bool>` stores bytes.
template <class T>
class Vector : public Container<T, 1> {
  using Base = Container<T, 1>;

 public:
  Vector() : Base(shape(0)) {}
  explicit Vector(const Slice<T, 1>& elements) : Base(array_of(elements)) {}
  explicit Vector(std::size_t size, const T& element = T()) : Base(shape(size), element) {}
  Vector(std::size_t size, Unfilled /*tag*/) : Base(shape(size)) {}
  Vector(std::initializer_list<T> elements) : Vector(elements.begin(), elements.end()) {}
  explicit Vector(const std::vector<T>& elements) : Vector(elements.begin(), elements.end()) {}
  explicit Vector(std::vector<T>&& elements) : Base(shape(elements.size()), std::move(elements)) {}

  /// Takes the elements of a Matrix or Volume, wherever they are.
  template <int Rank>
    requires(Rank > 1)
  explicit Vector(Container<T, Rank>&& grid) : Base(shape(grid.size()), std::move(grid)) {}

  template <std::input_iterator Iterator>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): iterators go by value
  Vector(Iterator first, Iterator last) : Vector() {
    if constexpr (std::forward_iterator<Iterator>) {
      this->array().reset(shape(static_cast<std::size_t>(std::distance(first, last))));
      std::copy(first, last, this->data());
    } else {
      std::copy(first, last, std::back_inserter(*this));
    }
    this->array().forget_pointers();
  }

  /// Works in the caller's memory, which must outlive the Vector. Each call reads that memory anew
  /// and has written its results there when it returns, as has an assignment. Memory of `const T`
  /// can only be read.
  template <class Element>
  static Vector borrow(Element* elements, std::size_t size) {
    return Vector(shape(size), Base::borrowed(elements));
  }
  template <class Range>
  static Vector borrow(Range&& elements) {
    const std::span all(std::forward<Range>(elements));
    return borrow(all.data(), all.size());
  }

  const T& operator[](std::size_t index) const { return this->indexed(index); }
  T& operator[](std::size_t index) { return this->indexed(index); }
  const T& at(std::size_t index) const { return (*this)[checked(index)]; }
  T& at(std::size_t index) { return (*this)[checked(index)]; }
  const T& front() const { return at(0); }
  T& front() { return at(0); }
  const T& back() const { return at(this->size() - 1); }
  T& back() { return at(this->size() - 1); }

  using Base::capacity;
  void reserve(std::size_t capacity) { this->array().reserve(capacity); }
  void shrink_to_fit() {
    if (capacity() > this->size()) Vector(*this).swap(*this);
  }
  void clear() { this->array().resize(shape(0)); }

  void resize(std::size_t size, T element = T()) {
    const std::size_t kept = std::min(size, this->size());
    this->array().resize(shape(size));
    this->array().fill(kept, &element);
  }

  void assign(std::size_t size, T element) { this->array().assign(shape(size), &element); }
  void assign(std::initializer_list<T> elements) { assign(elements.begin(), elements.end()); }
  template <std::input_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    const std::vector<T> elements(first, last);  // they may be our own
    this->array().reset(shape(elements.size()));
    std::copy(elements.begin(), elements.end(), this->data());
  }

  void push_back(T element) { *open_gap(this->size(), 1) = element; }
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    push_back(T(std::forward<Arguments>(arguments)...));
    return back();
  }
  void pop_back() { this->array().resize(shape(checked(this->size() - 1))); }

  T* insert(const T* position, T element) { return insert(position, 1, element); }
  T* insert(const T* position, std::size_t count, T element) {
    T* gap = open_gap(index_of(position), count);
    std::fill_n(gap, count, element);
    return gap;
  }
  T* insert(const T* position, std::initializer_list<T> elements) {
    return insert(position, elements.begin(), elements.end());
  }
  template <std::input_iterator Iterator>
  T* insert(const T* position, Iterator first, Iterator last) {
    const std::vector<T> elements(first, last);  // they may be our own
    T* gap = open_gap(index_of(position), elements.size());
    std::copy(elements.begin(), elements.end(), gap);
    return gap;
  }

  T* erase(const T* position) { return erase(position, position + 1); }
  T* erase(const T* first, const T* last) {
    const std::size_t from = index_of(first);
    const std::size_t to = index_of(last);
    const std::size_t old_size = this->size();
    T* elements = this->data();
    this->array().resize(shape(old_size - (to - from)));
    std::copy(elements + to, elements + old_size, elements + from);
    return this->data() + from;
  }

  /// `count` elements from `first` on, with no copy.
  Slice<T, 1> slice(std::size_t first, std::size_t count) { return {*this, first, count}; }
  Slice<T, 1> slice(std::size_t first, std::size_t count) const { return {*this, first, count}; }

  void swap(Vector& other) noexcept { this->array().swap(other.array()); }
  friend void swap(Vector& a, Vector& b) noexcept { a.swap(b); }

 private:
  Vector(detail::Shape shape, detail::ForeignMemory memory) : Base(shape, std::move(memory)) {}

  static detail::Shape shape(std::size_t size) { return {1, 1, 1, size}; }

  std::size_t checked(std::size_t index) const {
    detail::check_index("index", index, this->size());
    return index;
  }

  std::size_t index_of(const T* position) const {
    return static_cast<std::size_t>(position - this->data());
  }

  T* open_gap(std::size_t index, std::size_t count) {
    const std::size_t old_size = this->size();
    this->data();  // can fail, so it comes before the size changes
    if (count > capacity() - old_size) reserve(old_size + std::max(count, old_size));
    this->array().resize(shape(old_size + count));
    T* elements = this->data();
    std::copy_backward(elements + index, elements + old_size, elements + old_size + count);
    return elements + index;
  }
};

}  // namespace ossicle

// How views are made from containers and from each other, and how they become arguments.

#include <ossicle/detail/viewing.hpp>

#include <ossicle/error.hpp>

#include "ir/index_map.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

IndexMap dense(const Shape& shape) {
  IndexMap map;
  std::ptrdiff_t stride = 1;
  for (const std::size_t extent : {shape.columns, shape.rows, shape.planes}) {
    if (std::ssize(map.axes) < shape.rank) map.axes.insert(map.axes.begin(), {extent, stride});
    stride *= static_cast<std::ptrdiff_t>(extent);
  }
  return map;
}

Shape shape_of(const IndexMap& map) {
  Shape shape{static_cast<int>(std::clamp<std::size_t>(map.axes.size(), 1, 3)), 1, 1, 1};
  for (const IndexMap::Axis& axis : map.axes) {
    shape = checked({shape.rank, shape.planes * shape.rows, shape.columns, axis.extent});
  }
  return shape;
}

/// Whether `count` places from `first` on, `step` apart, are all below `size`.
bool is_within(std::size_t first, std::size_t count, std::ptrdiff_t step, std::size_t size) {
  if (count == 0 || first >= size) return count == 0 && first <= size;
  const std::size_t room = step < 0 ? first : size - 1 - first;
  const std::size_t distance = step < 0 ? 0 - static_cast<std::size_t>(step) : step;
  return distance == 0 || count - 1 <= room / distance;
}

}  // namespace

class Viewing::Given final : public Viewed {
 public:
  Given(Viewing view, Array container) : elements(std::move(container)), view_(std::move(view)) {}

  void fit(const Shape* other) override {
    const std::size_t axis = view_.open_axis_.value_or(0);
    if (other != nullptr) {
      view_.map_.axes[axis].extent = axis == 0 ? other->rows : other->columns;
      view_.open_axis_.reset();
    }
    elements = view_.elements();
  }
  std::optional<std::size_t> open_axis() const override { return view_.open_axis_; }

  std::optional<Argument> untransposed() const override {
    const bool is_turned = view_.map_.axes.size() == 2 && !view_.shape_ &&
                           elements.shape().size() > 0 &&
                           graph::transposes(view_.map_, elements.type().size);
    return is_turned ? std::optional(view_.transposed().as_input()) : std::nullopt;
  }

  void deliver() override { view_.assign(elements); }

  Array elements;

 private:
  Viewing view_;
};

Viewing::Viewing(const Array& container, bool read_only)
    : source_(std::make_shared<Array>(container.slice(0, container.shape().slabs(), read_only))),
      map_(dense(container.shape())) {}

Viewing::Viewing(Array&& container)
    : source_(std::make_shared<Array>(container.is_slice()
                                          ? container.slice(0, container.shape().slabs(), false)
                                          : std::move(container))),
      map_(dense(source_->shape())) {}

Shape Viewing::shape() const {
  if (!open_axis_) return shape_ ? *shape_ : shape_of(map_);
  const char* missing = *open_axis_ == 0 ? "rows" : "columns";
  throw ArgumentError(text(name_, ": no other input says how many ", missing, " there are. Write ",
                           name_, "(v, ", missing, ')'));
}

Viewing Viewing::mapped(IndexMap map) const {
  const std::size_t size = source_->shape().size();
  const bool is_empty = shape_of(map).size() == 0;
  std::size_t lowest = map.offset, highest = map.offset;
  bool fits = map.offset < size;
  for (const auto& [extent, stride] : map.axes) {
    std::size_t& corner = stride < 0 ? lowest : highest;
    fits = fits && is_within(corner, extent, stride, size);
    corner += (extent - 1) * static_cast<std::size_t>(stride);
  }
  if (!fits && !is_empty) {
    throw ArgumentError(text("a view reaches beyond the ", size, " elements of its container"));
  }
  Viewing view = *this;
  view.map_ = std::move(map);
  view.open_axis_.reset();
  return view;
}

Viewing Viewing::shaped(const Shape& shape) const {
  Viewing view = *this;
  if (shape != this->shape()) view.shape_ = shape;
  return view;
}

Viewing Viewing::repeated(const char* name, std::size_t axis,
                          std::optional<std::size_t> count) const {
  Viewing view = *this;
  view.name_ = name;
  view.map_.axes.insert(view.map_.axes.begin() + static_cast<std::ptrdiff_t>(axis),
                        {count.value_or(0), 0});
  if (!count) view.open_axis_ = axis;
  shape_of(view.map_);
  return view;
}

Viewing Viewing::per_row(std::optional<std::size_t> columns) const {
  return repeated("per_row", 1, columns);
}

Viewing Viewing::per_column(std::optional<std::size_t> rows) const {
  return repeated("per_column", 0, rows);
}

Viewing Viewing::transposed() const {
  Viewing view = *this;
  std::ranges::reverse(view.map_.axes);
  if (open_axis_) view.open_axis_ = 1 - *open_axis_;
  view.name_ = !open_axis_ ? "transposed" : *open_axis_ == 0 ? "per_row" : "per_column";
  return view;
}

Viewing Viewing::strided(std::size_t axis, std::size_t first, std::size_t count,
                         std::ptrdiff_t step) const {
  const Shape whole = shape();
  const auto [extent, stride] = map_.axes[axis];
  if (!is_within(first, count, step, extent)) {
    const std::size_t place = map_.axes.size() - axis;
    const char* noun = whole.rank == 1 ? "element"
                       : place == 1    ? "column"
                       : place == 2    ? "row"
                                       : "plane";
    throw ArgumentError(text("a view of ", count_of(count, noun), " from ", noun, ' ', first,
                             step == 1 ? "" : text(" in steps of ", step),
                             " does not fit a container of ", to_string(whole), " elements"));
  }
  Viewing view = *this;
  view.name_ = step == 1 && whole.rank == 2 ? "block" : "strided";
  view.map_.offset += first * static_cast<std::size_t>(stride);
  view.map_.axes[axis] = {count, count > 1 ? stride * step : stride};
  shape_of(view.map_);
  return view;
}

Argument Viewing::as_input() const {
  const auto given = std::make_shared<Given>(
      *this, open_axis_ ? Array(source_->type(), shape_of(map_)) : elements());
  Argument argument = reading(given->elements, true);
  argument.view = given;
  return argument;
}

Argument Viewing::as_output() const {
  const auto given = std::make_shared<Given>(*this, Array::spread(source_->type(), shape()));
  Argument argument = writing(given->elements);
  argument.view = given;
  return argument;
}

}  // namespace ossicle::detail

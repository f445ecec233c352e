#include "tensor.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <deque>

#include <ossicle/detail/progress.hpp>
#include <ossicle/detail/viewing.hpp>

#include "module.hpp"
#include "waiting.hpp"

namespace ossicle::python {
namespace {

using Strides = std::vector<std::ptrdiff_t>;
using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ExportedBytes = nb::ndarray<nb::numpy, const std::uint8_t, nb::ndim<1>>;

constexpr std::size_t most_passing_copies = 8;

nb::handle array_class;
PyTypeObject* base_class = nullptr;

std::deque<Contents>& passing_copies() {
  static auto* const copies = new std::deque<Contents>;
  return *copies;
}

IndexMap dense(const Extents& extents) {
  IndexMap map{0, std::vector<IndexMap::Axis>(extents.size())};
  std::size_t stride = 1;
  for (std::size_t k = extents.size(); k-- > 0; stride *= extents[k])
    map.axes[k] = {extents[k], static_cast<std::ptrdiff_t>(stride)};
  return map;
}

Extents extents_of(const Shape& shape, int rank) {
  const std::array all{shape.planes, shape.rows, shape.columns};
  return {all.end() - rank, all.end()};
}

bool shows_all(const IndexMap& map, std::size_t size) {
  std::size_t count = 1;
  for (std::size_t k = map.axes.size(); k-- > 0; count *= map.axes[k].extent) {
    if (map.axes[k].extent != 1 && !std::cmp_equal(map.axes[k].stride, count)) return false;
  }
  return map.offset == 0 && count == size;
}

template <class Field>
nb::tuple each_axis(const Tensor& tensor, Field IndexMap::Axis::*field) {
  nb::list all;
  for (const IndexMap::Axis& axis : tensor.map().axes) all.append(axis.*field);
  return nb::tuple(all);
}

nb::object view(const Tensor& tensor, std::size_t offset, const Extents& extents,
                const Strides& strides, bool writable) {
  IndexMap map{offset, {}};
  for (std::size_t k = 0; k < extents.size(); ++k) map.axes.push_back({extents[k], strides.at(k)});
  return Tensor::wrap(tensor.view(std::move(map), writable));
}

/// For a whole one, and extents with the same product.
nb::object reshaped(const Tensor& tensor, const Extents& extents) {
  return Tensor::wrap(tensor.view(dense(extents), true));
}

/// What it shows, in order.
Contents elements_of(const Tensor& tensor) {
  if (tensor.is_whole()) return tensor.contents();
  const Contents contents = tensor.contents();
  const Shape shape = usual_shape(tensor.extents());
  const nb::gil_scoped_release others_run;
  return share(detail::Viewing(*contents, true).mapped(tensor.map()).shaped(shape).elements());
}

nb::object copy(const Tensor& tensor) {
  return Tensor::wrap(tensor.is_unsized()
                          ? Tensor(tensor.contents(), tensor.dtype(), 1)
                          : Tensor(elements_of(tensor), tensor.dtype(), tensor.extents())
                                .as_scalar(tensor.is_scalar()));
}

void write_through(const Tensor& target, const Tensor& source) {
  const Shape shape = usual_shape(target.extents());
  const Contents to = target.contents_to_write(), from = source.contents();
  const IndexMap& map = source.map();
  const bool fits = source.is_whole() && from->shape() == shape;
  const nb::gil_scoped_release others_run;
  detail::Viewing(*to, false)
      .mapped(target.map())
      .put(fits ? detail::reading(*from, true)
                : detail::Viewing(*from, true).mapped(map).shaped(shape).as_input());
}

/// Both have one type and the same extents.
void assign(const Tensor& target, const Tensor& source) {
  target.map();
  const auto turn = writers_turn();
  target.is_whole() ? target.replace(elements_of(source)) : write_through(target, source);
  target.end_write();
}

nb::object copied(const Bytes& bytes, const Type& type, nb::object dtype, const Extents& extents,
                  bool is_passing) {
  const Contents contents = share(Array(type, usual_shape(extents)));
  if (bytes.size() != contents->shape().size() * type.size) throw nb::value_error("wrong size");
  if (bytes.size() > 0) {
    const nb::gil_scoped_release others_run;
    std::memcpy(contents->write(), bytes.data(), bytes.size());
    contents->forget_pointers();
  }
  if (is_passing) passing_copies().push_back(contents);
  if (passing_copies().size() > most_passing_copies) passing_copies().pop_front();
  return Tensor::wrap({contents, std::move(dtype), extents});
}

nb::object filled(const nb::bytes& element, const Type& type, nb::object dtype,
                  const Extents& extents) {
  if (element.size() != type.size) throw nb::value_error("wrong size");
  Array array(type, Shape::empty(usual_shape(extents).rank));
  array.assign(usual_shape(extents), element.data());
  return Tensor::wrap({share(std::move(array)), std::move(dtype), extents});
}

/// All of the contents. They keep their values for as long as the result lives.
ExportedBytes on_host(const Tensor& tensor) {
  struct Holder {
    Contents contents;
    std::shared_ptr<const void> hold = nullptr;
  };
  tensor.map();
  auto holder = std::make_unique<Holder>(Holder{tensor.contents()});
  const Array& array = *holder->contents;
  wait([&] { return detail::begin_computing(array); }, [held = holder->contents] { held->read(); });
  const auto* data = reinterpret_cast<const std::uint8_t*>(array.read());
  holder->hold = array.hold(false);
  const nb::capsule owner(holder.release(),
                          [](void* held) noexcept { delete static_cast<Holder*>(held); });
  return {data, {array.shape().size() * array.type().size}, owner};
}

nb::bytes element(const Tensor& tensor, std::size_t place) {
  const Contents contents = tensor.contents();
  const auto bytes = std::make_shared<std::vector<std::byte>>(contents->type().size);
  wait([&] { return detail::begin_computing(*contents); },
       [=] { contents->get(place, bytes->data()); });
  return nb::bytes(bytes->data(), bytes->size());
}

}  // namespace

Contents share(Array array) {
  return {new Array(std::move(array)), [](const Array* unused) {
            if (are_devices_abandoned()) return;
            detail::set_named(*unused, false);
            delete unused;
          }};
}

Shape shape_for(const Extents& extents, int rank, std::size_t tail) {
  if (rank == 3) return detail::checked({3, extents.at(0), extents.at(1), extents.at(2)});
  Shape shape{rank, 1, 1, 1};
  for (std::size_t k = 0; k < extents.size(); ++k) {
    std::size_t& side = rank == 1 || k + tail >= extents.size() ? shape.columns : shape.rows;
    side = detail::checked({2, 1, side, extents[k]}).size();
  }
  return detail::checked(shape);
}

Shape usual_shape(const Extents& extents) { return shape_for(extents, extents.size() > 1 ? 2 : 1); }

Tensor::Tensor(Contents contents, nb::object dtype, const Extents& extents)
    : slot_(std::make_shared<Slot>(std::move(contents))),
      dtype_(std::move(dtype)),
      map_(dense(extents)) {}

Tensor::Tensor(Contents contents, nb::object dtype, int rank)
    : Tensor(std::move(contents), std::move(dtype), Extents{}) {
  const Array& array = *slot_->contents;
  is_unsized_ = array.is_unsized();
  map_ = dense(is_unsized_ ? Extents{0} : extents_of(array.shape(), rank));
}

nb::object Tensor::wrap(Tensor tensor) {
  nb::object made = nb::inst_alloc(array_class);
  new (nb::inst_ptr<Tensor>(made)) Tensor(std::move(tensor));
  nb::inst_mark_ready(made);
  return made;
}

const Tensor* Tensor::in(nb::handle object) {
  const bool is_one = PyObject_TypeCheck(object.ptr(), base_class) && nb::inst_ready(object);
  return is_one ? nb::inst_ptr<Tensor>(object) : nullptr;
}

const IndexMap& Tensor::map() const {
  if (is_unsized_) {
    const Contents held = contents();
    // A Filter waits for its size as soon as it has begun.
    wait([&] { return held->is_unsized(); }, [held] { held->shape(); });
    map_.axes[0].extent = held->shape().size();
    is_unsized_ = false;
  }
  return map_;
}

Extents Tensor::extents() const {
  Extents all;
  all.reserve(ndim());
  for (const IndexMap::Axis& axis : map().axes) all.push_back(axis.extent);
  return all;
}

Tensor Tensor::view(IndexMap other, bool writable) const {
  map();
  Tensor made = *this;
  made.is_whole_ = shows_all(other, contents()->shape().size());
  made.is_writable_ = is_writable_ && writable;
  made.is_scalar_ = false;
  made.map_ = std::move(other);
  return made;
}

Tensor Tensor::as_scalar(bool is_one) && {
  is_scalar_ = is_one;
  return std::move(*this);
}

Tensor Tensor::parts_of(nb::object whole, nb::object get, nb::object put) {
  const std::size_t version = in(whole)->version();
  const nb::object parts = get(whole);
  Tensor made(in(parts)->contents(), in(parts)->dtype(), in(parts)->extents());
  made.is_writable_ = in(whole)->is_writable();
  made.slot_->origin = std::make_unique<Origin>(std::move(whole), std::move(get), std::move(put),
                                                made.extents(), version);
  return made;
}

std::size_t Tensor::version() const {
  return slot_->origin ? in(slot_->origin->whole)->version() : slot_->writes;
}

Contents Tensor::contents() const {
  if (Origin* origin = slot_->origin.get(); origin != nullptr && origin->shown != version()) {
    const auto turn = writers_turn();
    replace(in(origin->get(origin->whole))->contents());
    origin->shown = version();
  }
  return slot_->contents;
}

Contents Tensor::contents_to_write() const {
  if (!is_writable_) throw nb::value_error("the array is read-only");
  Contents now = contents();
  if (now.use_count() > 2) {
    now = [&] {
      const nb::gil_scoped_release others_run;
      return share(*now);
    }();
    replace(now);
  }
  return now;
}

void Tensor::end_write() const {
  ++slot_->writes;
  if (Origin* origin = slot_->origin.get()) {
    origin->shown.reset();
    origin->put(origin->whole, wrap({slot_->contents, dtype_, origin->extents}));
  }
}

std::unique_lock<std::recursive_mutex> writers_turn() {
  static std::recursive_mutex mutex;
  const nb::gil_scoped_release others_run;
  return std::unique_lock(mutex);
}

void forget_passing_copies() { passing_copies().clear(); }

void bind_tensors(nb::module_& module) {
  const auto tensors =
      nb::class_<Tensor>(module, "Tensor")
          .def_prop_ro("dtype", &Tensor::dtype, "The type of the elements.")
          .def_prop_ro("ndim", &Tensor::ndim, "The number of axes.")
          .def_prop_ro(
              "shape", [](const Tensor& self) { return each_axis(self, &IndexMap::Axis::extent); },
              "The extents. For the result of a Filter, this waits for the devices.")
          .def_prop_ro("_steps",
                       [](const Tensor& self) { return each_axis(self, &IndexMap::Axis::stride); })
          .def_prop_ro("_offset", [](const Tensor& self) { return self.map().offset; })
          .def_prop_ro("_room",
                       [](const Tensor& self) {
                         self.map();
                         return self.contents()->shape().size();
                       })
          .def_prop_ro("_whole", &Tensor::is_whole)
          .def_prop_ro("_writable", &Tensor::is_writable)
          .def_prop_ro("_is_scalar", &Tensor::is_scalar)
          .def_prop_ro("_version", &Tensor::version)
          .def("_shares_with", &Tensor::shares_with)
          .def("_view", view)
          .def("_reshaped", reshaped)
          .def("_copy", copy)
          .def("_assign", assign)
          .def("_on_host", on_host)
          .def("_element", element);
  base_class = reinterpret_cast<PyTypeObject*>(tensors.ptr());
  module.def("set_array_class", [](nb::handle subclass) { array_class = subclass.inc_ref(); });
  module.def("parts_of", [](nb::object whole, nb::object get, nb::object put) {
    return Tensor::wrap(Tensor::parts_of(std::move(whole), std::move(get), std::move(put)));
  });
  module.def("as_sole_writer", [](const nb::callable& work) {
    const auto turn = writers_turn();
    return work();
  });
  module.def("copied", copied);
  module.def("filled", filled);
}

}  // namespace ossicle::python

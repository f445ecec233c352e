#include "npy/mapping.hpp"

#include <algorithm>
#include <cstring>

#include <ossicle/half.hpp>

#include "support/overflow.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::npy {
namespace {

using Axis = Mapping::Axis;
using Move = Mapping::Move;

/// Appends the axes of a vector or an array, and returns the number or struct at their end.
Type peel(const Type& type, std::vector<Axis>& axes) {
  if (type.kind == Type::Kind::number || type.kind == Type::Kind::record) return type;
  if (type.kind != Type::Kind::vector && type.kind != Type::Kind::array) {
    throw Fault(text("the members of `", type.name, "` are unknown. List them in OSSICLE_STRUCT"));
  }
  const Type inner =
      type.kind == Type::Kind::vector ? detail::number_type(type.number) : type.members[0].type;
  axes.push_back({type.count, inner.size});
  return peel(inner, axes);
}

Extents extents_of(const std::vector<Axis>& axes) {
  Extents extents(axes.size());
  std::ranges::transform(axes, extents.begin(), &Axis::extent);
  return extents;
}

/// Appends the type's axes to `shape`.
Dtype dtype_of(const Type& type, bool big_endian, Extents& shape) {
  std::vector<Axis> axes;
  const Type core = peel(type, axes);
  for (const Axis& axis : axes) shape.push_back(axis.extent);
  if (core.kind == Type::Kind::number) return number_dtype(core.number, big_endian);
  Dtype record{.kind = Dtype::Kind::record, .fields = {}};
  for (const Member& member : core.members) {
    Field& field = record.fields.emplace_back(Field{member.name, record.size});
    field.type = dtype_of(member.type, big_endian, field.shape);
    record.size += data_bytes(field.type, field.shape);
  }
  return record;
}

std::string holder(const std::string& path) {
  return path.empty() ? "it" : text("its field `", path, '`');
}

template <class Byte>
struct Strided {
  Byte* first;
  std::size_t stride;

  Byte* operator[](std::size_t k) const { return first + k * stride; }
};

using From = Strided<const std::byte>;
using To = Strided<std::byte>;

template <std::size_t Size>
void copy_sized(From from, To to, std::size_t count, bool swapped) {
  for (std::size_t k = 0; k < count; ++k) {
    std::byte value[Size];
    std::memcpy(value, from[k], Size);
    if (swapped) std::ranges::reverse(value);
    std::memcpy(to[k], value, Size);
  }
}

void copy(const Move& move, From from, To to, std::size_t count) {
  if (move.file_number == Number::boolean) {
    // NumPy takes any other byte than 0 as true, and C++ does not.
    for (std::size_t k = 0; k < count; ++k) *to[k] = std::byte{*from[k] != std::byte{}};
    return;
  }
  const std::size_t size = move.file_size;
  (size == 1   ? copy_sized<1>
   : size == 2 ? copy_sized<2>
   : size == 4 ? copy_sized<4>
               : copy_sized<8>)(from, to, count, move.swapped);
}

void convert(const Move& move, const std::byte* from, std::byte* to) {
  std::byte value[8];
  copy(move, {from, 0}, {value, 0}, 1);
  if (move.file_number == Number::f16) {
    Half half;
    std::memcpy(&half.bits, value, sizeof half.bits);
    const float wide = half;
    std::memcpy(value, &wide, sizeof wide);
  }
  if (overflows(move.file_number, value, move.number)) {
    throw Fault(text("it has the value ", number_text(move.file_number, value),
                     ", which is too large for `", detail::number_type(move.number).name,
                     "`. Read it as a wider type"));
  }
  if (move.number == Number::f16) {
    double wide = 0;
    convert_number(move.file_number, value, Number::f64, &wide);
    const Half half(wide);
    std::memcpy(to, &half.bits, sizeof half.bits);
  } else if (!convert_number(move.file_number, value, move.number, to)) {
    throw Fault(text("it has the value ", number_text(move.file_number, value), ", which `",
                     detail::number_type(move.number).name, "` cannot hold exactly"));
  }
}

}  // namespace

/// A type as axes over items of a dtype.
struct Mapping::Parts {
  Parts(const Type& type, const Dtype& dtype, const std::string& path)
      : name(type.name), core(peel(type, axes)) {
    const bool is_pair = !axes.empty() && axes.back().extent == 2;
    const bool fits =
        core.kind == Type::Kind::record
            ? dtype.kind == Dtype::Kind::record
            : dtype.kind == Dtype::Kind::number || (dtype.kind == Dtype::Kind::complex && is_pair);
    if (!fits) {
      const char* advice = dtype.kind == Dtype::Kind::complex  ? ". Use `float2` or `double2`"
                           : dtype.kind == Dtype::Kind::record ? ". Use a struct"
                                                               : "";
      throw Fault(text(holder(path), " holds ",
                       dtype.kind == Dtype::Kind::record ? "records" : dtype.name,
                       ", which cannot be read as `", name, '`', advice));
    }
    if (dtype.kind == Dtype::Kind::complex) axes.pop_back();
  }

  std::string name;
  std::vector<Axis> axes;
  Type core;
};

Mapping::Mapping(const Header& header, const Type& element)
    : item_size_(header.dtype.size), shape_(header.shape) {
  const Parts parts(element, header.dtype, "");
  const Extents inner = extents_of(parts.axes);
  if (shape_.size() < inner.size() || !std::equal(inner.rbegin(), inner.rend(), shape_.rbegin())) {
    throw Fault(text("its shape is ", shape_text(shape_), ", but for `", element.name,
                     "` it must end in ", shape_text(inner)));
  }
  shape_.resize(shape_.size() - inner.size());
  add_item(header.dtype, 0, parts, 0, "");

  std::vector<Axis> axes(parts.axes.rbegin(), parts.axes.rend());
  std::size_t stride = element.size;
  for (std::size_t k = shape_.size(); k-- > 0; stride *= shape_[k]) {
    axes.push_back({shape_[k], stride});
  }
  if (header.fortran_order) std::ranges::reverse(axes);
  for (const Axis& axis : axes) {
    if (axis.extent == 1) continue;
    if (!axes_.empty() && axes_.back().extent * axes_.back().stride == axis.stride) {
      axes_.back().extent *= axis.extent;
    } else {
      axes_.push_back(axis);
    }
  }
  if (axes_.empty()) axes_.push_back({1, element.size});
}

void Mapping::add_item(const Dtype& dtype, std::size_t file_offset, const Parts& parts,
                       std::size_t offset, const std::string& path) {
  const Type& core = parts.core;
  if (core.kind == Type::Kind::record) {
    for (const Member& member : core.members) add_member(dtype, file_offset, member, offset, path);
    return;
  }
  if (dtype.number != core.number && difference_.empty()) {
    difference_ = text(holder(path), " holds ", dtype.name, ", but `", parts.name, "` needs ",
                       number_dtype(core.number, false).name);
  }
  const std::size_t count = dtype.kind == Dtype::Kind::complex ? 2 : 1;
  const std::size_t size = dtype.size / count;
  const bool swapped = size > 1 && dtype.big_endian != (std::endian::native == std::endian::big);
  for (std::size_t k = 0; k < count; ++k) {
    moves_.push_back(
        {file_offset + k * size, offset + k * core.size, dtype.number, core.number, size, swapped});
  }
}

void Mapping::add_member(const Dtype& record, std::size_t file_offset, const Member& member,
                         std::size_t offset, const std::string& outer) {
  const std::string path = outer.empty() ? member.name : text(outer, '.', member.name);
  const auto field = std::ranges::find(record.fields, member.name, &Field::name);
  if (field == record.fields.end()) {
    std::vector<std::string> names(record.fields.size());
    std::ranges::transform(record.fields, names.begin(),
                           [](const Field& f) { return printable(f.name); });
    throw Fault(text("it has no field `", path, '`', did_you_mean(member.name, names)));
  }
  const Parts parts(member.type, field->type, path);
  if (field->shape != extents_of(parts.axes)) {
    throw Fault(text(holder(path), " has the shape ", shape_text(field->shape), ", but `",
                     parts.name, "` needs ", shape_text(extents_of(parts.axes))));
  }
  const std::size_t count = data_bytes({.size = 1, .fields = {}}, field->shape);
  for (std::size_t item = 0; item < count; ++item) {
    std::size_t place = offset + member.offset;
    for (std::size_t k = parts.axes.size(), rest = item; k-- > 0; rest /= parts.axes[k].extent) {
      place += rest % parts.axes[k].extent * parts.axes[k].stride;
    }
    add_item(field->type, file_offset + field->offset + item * field->type.size, parts, place,
             path);
  }
}

bool Mapping::is_identity() const {
  std::size_t covered = 0;
  for (const Move& move : moves_) {
    if (move.swapped || move.offset != move.file_offset || move.number == Number::boolean) {
      return false;
    }
    covered += move.file_size;
  }
  return difference_.empty() && covered == item_size_ && axes_.size() == 1 &&
         axes_[0].stride == item_size_;
}

/// Calls `visit(move, file_offset, offset, count)` for numbers that follow each other along the
/// fastest axis. The file offset counts from the item `first`.
template <class Visit>
void Mapping::for_each_run(std::size_t first, std::size_t count, const Visit& visit) const {
  for (std::size_t done = 0; done < count;) {
    std::size_t rest = first + done;
    const std::size_t run = std::min(count - done, axes_[0].extent - rest % axes_[0].extent);
    std::size_t offset = 0;
    for (const Axis& axis : axes_) {
      offset += rest % axis.extent * axis.stride;
      rest /= axis.extent;
    }
    for (const Move& move : moves_) {
      visit(move, done * item_size_ + move.file_offset, offset + move.offset, run);
    }
    done += run;
  }
}

void Mapping::unpack(std::span<const std::byte> items, std::size_t first,
                     std::byte* elements) const {
  for_each_run(first, items.size() / item_size_,
               [&](const Move& move, std::size_t in_file, std::size_t offset, std::size_t count) {
                 const From from{items.data() + in_file, item_size_};
                 const To to{elements + offset, axes_[0].stride};
                 if (move.file_number == move.number) return copy(move, from, to, count);
                 for (std::size_t k = 0; k < count; ++k) convert(move, from[k], to[k]);
               });
}

void Mapping::pack(std::span<std::byte> items, std::size_t first, const std::byte* elements) const {
  for_each_run(first, items.size() / item_size_,
               [&](const Move& move, std::size_t in_file, std::size_t offset, std::size_t count) {
                 copy(move, {elements + offset, axes_[0].stride},
                      {items.data() + in_file, item_size_}, count);
               });
}

Header header_for(const Type& element, Extents shape, bool big_endian, bool fortran_order) {
  Dtype dtype = dtype_of(element, big_endian, shape);
  return {std::move(dtype), fortran_order, std::move(shape)};
}

}  // namespace ossicle::npy

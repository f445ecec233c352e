#include <ossicle/bindings.hpp>

#include <cmath>
#include <cstring>

#include "snippet/entry.hpp"
#include "support/text.hpp"
#include "value/array_access.hpp"

namespace ossicle {
namespace {

using skeletons::built_in;
using skeletons::Contents;
using skeletons::Entry;
using skeletons::Kind;

void require(const Entry& entry, bool holds, std::string_view otherwise) {
  if (!holds) throw ArgumentError(text("binding `", entry.name, "`: ", otherwise));
}

void replace_data(Entry& entry, Kind kind, std::optional<Contents> elements = {},
                  std::optional<Contents> details = {}) {
  entry.kind = kind;
  entry.value.reset();
  renew(entry.elements, std::move(elements));
  renew(entry.details, std::move(details));
}

std::size_t size_of(const Contents& contents) { return contents.current().shape().size(); }

/// The first three rows of the inverse, and then those of the transform itself.
std::vector<double4> both_ways(const Entry& entry, const Matrix4& m) {
  require(entry, m[3] == identity4[3],
          "the last row of a field's transform must be 0, 0, 0, 1, with the translation in the "
          "last column");
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    const std::size_t r = (row + 1) % 3, s = (row + 2) % 3;
    const std::size_t c = (column + 1) % 3, d = (column + 2) % 3;
    return m[r][c] * m[s][d] - m[r][d] * m[s][c];
  };
  const double determinant =
      m[0][0] * cofactor(0, 0) + m[0][1] * cofactor(0, 1) + m[0][2] * cofactor(0, 2);
  std::vector<double4> rows(6);
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      rows[row][column] = cofactor(column, row) / determinant;
      rows[row].w -= rows[row][column] * m[column][3];
    }
    require(entry, std::isfinite(rows[row].w), "the field's transform has no inverse");
    rows[3 + row] = {m[row][0], m[row][1], m[row][2], m[row][3]};
  }
  return rows;
}

void check_offsets(const Entry& entry, const Contents& offsets, std::size_t values) {
  const detail::Array& array = offsets.current();
  const Type& type = array.type();
  require(entry,
          type.kind == Type::Kind::number &&
              (offsets.is_convertible() || (!is_floating(type.number) && type.size >= 4)),
          text("the offsets must be integers of 32 or 64 bits, not ", type.name));
  const graph::Value* value = detail::ArrayAccess::value(array);
  const bool is_borrowed = value != nullptr && value->loan && !value->is_shared();
  if (!is_borrowed && !array.is_on_host()) return;
  std::int64_t previous = 0;
  for (std::size_t k = 0; k < size_of(offsets); ++k) {
    std::int64_t offset = 0;
    if (!skeletons::convert_lane(type.number, array.read() + k * type.size, Number::i64, &offset) ||
        offset < previous || std::cmp_greater(offset, values)) {
      require(entry, false,
              text("offset ", k, " must be a whole number from ", previous,
                   " to the number of values, ", values));
    }
    previous = offset;
  }
}

}  // namespace

Constant::Constant(const Type& type, const void* values, std::size_t count) : type_(&type) {
  for (; type_->kind == Type::Kind::array; type_ = &type_->members[0].type) count *= type_->count;
  const Type& element = *type_;
  if (element.kind == Type::Kind::vector) type_ = &built_in(element.number);
  // Without the gap after a 3-vector.
  const std::size_t used = element.count * type_->size;
  for (std::size_t k = 0; k < count; ++k) {
    const std::byte* first = static_cast<const std::byte*>(values) + k * element.size;
    bytes_.insert(bytes_.end(), first, first + used);
  }
}

Binding::Binding(std::string name) : entry_(std::make_unique<Entry>(Entry{std::move(name)})) {
  const std::string word = lower_case(entry_->name);
  require(*entry_,
          !word.empty() && (word[0] < '0' || word[0] > '9') &&
              word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos,
          "no parameter can have this name");
}

Binding::~Binding() = default;

Binding& Binding::set(Constant value) {
  replace_data(*entry_, Kind::value);
  entry_->value = std::move(value);
  return *this;
}

Binding& Binding::option(const OptionTable& table, std::string_view key) {
  const auto found = table.find(key);
  return found != table.end() ? set(found->second) : remove();
}

Binding& Binding::array(Elements values) {
  replace_data(*entry_, Kind::array, Contents(std::move(values)));
  return *this;
}

Binding& Binding::ramp(Elements samples) {
  replace_data(*entry_, Kind::ramp, Contents(std::move(samples)), Contents(std::vector<double>()));
  return *this;
}

Binding& Binding::ramp(std::vector<double> positions, Elements values) {
  Contents contents(std::move(values));
  require(*entry_, positions.size() == size_of(contents),
          text("the ramp has ", count_of(positions.size(), "position"), " and ",
               count_of(size_of(contents), "value")));
  const auto is_inside = [](double position) { return position >= 0 && position <= 1; };
  require(*entry_, std::ranges::all_of(positions, is_inside) && std::ranges::is_sorted(positions),
          "a ramp's positions must ascend, and lie in 0..1");
  replace_data(*entry_, Kind::ramp, std::move(contents), Contents(std::move(positions)));
  return *this;
}

Binding& Binding::attribute(Elements values) {
  replace_data(*entry_, Kind::attribute, Contents(std::move(values)));
  return *this;
}

Binding& Binding::lists(Elements offsets, Elements values) {
  Contents bounds(std::move(offsets));
  Contents contents(std::move(values));
  check_offsets(*entry_, bounds, size_of(contents));
  replace_data(*entry_, Kind::lists, std::move(contents), std::move(bounds));
  return *this;
}

Binding& Binding::field(Elements voxels, const Matrix4& index_to_world) {
  Contents contents(std::move(voxels));
  require(*entry_, contents.current().shape().rank == 3, "a field needs planes, rows and columns");
  Contents transforms(both_ways(*entry_, index_to_world));
  replace_data(*entry_, Kind::field, std::move(contents), std::move(transforms));
  return *this;
}

Binding& Binding::layer(Elements pixels, Border border) {
  return bordered(std::move(pixels), border, {});
}

Binding& Binding::layer(Elements pixels, Border border, double4 fill) {
  require(*entry_, border == Border::constant,
          "there is a fill value, but only a constant border shows one. Give Border::constant, or "
          "leave the fill out");
  return bordered(std::move(pixels), border, fill);
}

Binding& Binding::bordered(Elements pixels, Border border, double4 fill) {
  require(*entry_, border <= Border::wrap, "the border is not one of `Border`'s values");
  Contents contents(std::move(pixels));
  const Type& type = contents.current().type();
  require(*entry_, contents.current().shape().rank == 2, "a layer needs rows and columns");
  require(*entry_, skeletons::is_convertible(type) && type.count <= 4,
          text("a layer has 1 to 4 channels, so it cannot hold ", type.name));
  const std::array<double, 4> channels{fill.x, fill.y, fill.z, fill.w};
  replace_data(*entry_, Kind::layer, std::move(contents),
               Contents(Elements(std::span(channels).first(type.count), type.count)));
  entry_->border = border;
  return *this;
}

Binding& Binding::sparse_grid(Elements memory, std::size_t lanes) {
  replace_data(*entry_, Kind::vdb, Contents(std::move(memory)));
  entry_->voxel = &built_in(Number::f32, lanes);
  return *this;
}

Binding& Binding::remove() {
  replace_data(*entry_, Kind::nothing);
  return *this;
}

Binding& Binding::optional() {
  required();
  entry_->optional = true;
  return *this;
}

Binding& Binding::optional(Constant default_value) {
  entry_->optional = true;
  entry_->default_value = std::move(default_value);
  return *this;
}

Binding& Binding::required() {
  entry_->optional = false;
  entry_->default_value.reset();
  return *this;
}

Binding& Binding::precision(std::optional<Precision> bits) {
  require(*entry_, !bits || skeletons::is_valid(*bits), "a precision is 16, 32 or 64 bits");
  entry_->precision = bits;
  return *this;
}

Binding& Binding::time_scale(TimeScale scale) {
  require(*entry_, scale <= TimeScale::exp, "the time scale is not one of `TimeScale`'s values");
  entry_->time_scale = scale;
  return *this;
}

Binding& Binding::saturate(bool saturates) {
  entry_->saturates = saturates;
  return *this;
}

bool Binding::present() const { return entry_->kind != Kind::nothing; }

std::size_t Binding::count_as(const Type& type) const {
  require(*entry_, entry_->elements && entry_->kind != Kind::vdb, "it has no elements to read");
  const Type& stored = entry_->elements->current().type();
  const bool numbers = is_built_in(stored) && is_built_in(type);
  require(*entry_,
          numbers ? type.count == 1 || type.count == stored.count : !mismatch(type, stored),
          text("its elements are ", stored.name, ", and cannot be read as ", type.name));
  return size_of(*entry_->elements) * (numbers ? stored.count / type.count : 1);
}

void Binding::read_as(const Type& type, void* elements) const {
  const detail::Array& stored = entry_->elements->current();
  auto* to = static_cast<std::byte*>(elements);
  if (!is_built_in(type) || !is_built_in(stored.type())) {
    std::copy_n(stored.read(), stored.shape().size() * type.size, to);
  } else if (const auto misfit =
                 skeletons::convert_lanes(stored.type(), stored.read(), type, to,
                                          stored.shape().size() * stored.type().count)) {
    require(*entry_, false, text(type.name, " cannot hold ", *misfit));
  }
}

Binding& Bindings::operator[](std::string_view name) {
  const auto found = table_.find(name);
  if (found != table_.end()) return found->second;
  return table_.try_emplace(std::string(name), std::string(name)).first->second;
}

void Bindings::erase(std::string_view name) {
  if (const auto found = table_.find(name); found != table_.end()) table_.erase(found);
}

}  // namespace ossicle

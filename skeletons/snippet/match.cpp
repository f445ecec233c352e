#include "snippet/match.hpp"

#include <cmath>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using Form = Slot::Form;
using Role = Use::Role;

/// One value for each place, with nothing else to it.
bool is_dense(Kind kind) {
  return kind == Kind::array || kind == Kind::attribute || kind == Kind::field ||
         kind == Kind::layer;
}

bool can_show(Kind view, Kind data) {
  return view == data || ((view == Kind::array || view == Kind::attribute) && is_dense(data));
}

/// Whether every stored value has one of the wanted type, after rounding if that is floating.
bool can_read(const Type& stored, const Type& wanted) {
  if (!is_convertible(stored) || stored.count != wanted.count) return false;
  if (stored.number == wanted.number || is_floating(wanted.number)) return true;
  return !is_floating(stored.number) && stored.size < wanted.size &&
         (is_signed_integer(wanted.number) || !is_signed_integer(stored.number));
}

std::size_t list_count(const Entry& lists) {
  return std::max<std::size_t>(lists.details->current().shape().size(), 1) - 1;
}

std::string describe(const Constant& constant) {
  const Type& type = constant.type();
  if (is_built_in(type)) return count_of(constant.count(), "number");
  return constant.count() == 1 ? type.name : text(constant.count(), " times ", type.name);
}

/// Such as "a field of float3".
std::string describe(const Entry& entry) {
  if (entry.kind == Kind::nothing) return "a default of " + describe(*entry.default_value);
  if (entry.kind == Kind::value) return describe(*entry.value);
  const Type& type = entry.kind == Kind::vdb ? *entry.voxel : entry.elements->current().type();
  const std::string_view name = name_of(entry.kind);
  return text(entry.kind == Kind::lists ? ""
              : name[0] == 'a'          ? "an "
                                        : "a ",
              name, " of ", type.name);
}

}  // namespace

/// Fills one slot from an entry that has data or a default.
class Matcher::Filler {
 public:
  Filler(Matcher& matcher, const Pass& pass, const Slot& slot, Entry& entry, Match& match)
      : matcher_(matcher), pass_(pass), slot_(slot), entry_(entry), match_(match) {}

  void fill() {
    if (!entry_.elements)
      return from_constant(entry_.value ? *entry_.value : *entry_.default_value);
    require(entry_.time_scale == TimeScale::none, " with a time scale, which only values can have");
    if (slot_.form == Form::view) return view();
    require(is_dense(entry_.kind));
    if (slot_.form == Form::buffer) return buffer();
    take(Role::element, *entry_.elements);
    if (match_.elements->shape() != matcher_.shape_) {
      refuse(text(" with ", to_string(match_.elements->shape()),
                  " elements, and the snippet runs over ", to_string(matcher_.shape_)));
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& rest) const {
    pass_.refuse(text(introduce(slot_), "but its binding is ", describe(entry_), rest));
  }
  void require(bool holds, const char* otherwise = "") const {
    if (!holds) refuse(otherwise);
  }
  [[noreturn]] void refuse_number(const std::string& number, const Type& type) const {
    refuse(text(", and ", built_in(type.number).name, " cannot hold ", number));
  }
  void require_own_type(const Type& given) const {
    const auto reason = mismatch(given, slot_.type);
    if (reason) refuse(reason->empty() ? "" : ": " + *reason);
  }

  const Type* element() const { return slot_.meaning.element; }

  void from_constant(const Constant& given) {
    const bool is_default = entry_.kind == Kind::nothing;
    const bool is_list = slot_.meaning.kind == Kind::array || slot_.meaning.kind == Kind::lists;
    require(slot_.form != Form::buffer,
            ". A value or default needs a parameter such as `real_array` or `real_attribute`");
    require(is_default || slot_.meaning.kind == Kind::array ||
            (slot_.form != Form::view && !slot_.stores()));
    if (is_built_in(given.type()) && (element() != nullptr || is_bool(slot_.type))) {
      const std::size_t lanes = element() != nullptr ? element()->count : 1;
      require(is_list ? given.count() % lanes == 0 : given.count() == lanes);
    } else {
      require(given.count() == 1 && slot_.form != Form::view);
      require_own_type(given.type());
    }
    std::optional<Constant> scaled;
    if (entry_.time_scale != TimeScale::none) scaled = in_time(given);
    const Constant& constant = scaled ? *scaled : given;
    slot_.form == Form::view ? stand_in(constant) : value(constant);
  }

  Constant in_time(const Constant& constant) const {
    require(element() != nullptr && is_floating(element()->number),
            " with a time scale, which only floats can have");
    require(matcher_.bindings_.time_step().has_value(),
            " with a time scale, and the table has no time step");
    const double step = *matcher_.bindings_.time_step();
    const TimeScale scale = entry_.time_scale;
    require(scale != TimeScale::divide || step != 0, " to be divided by the time step, which is 0");
    std::vector<double> numbers(constant.count());
    convert_lanes(constant.type(), constant.data(), built_in(Number::f64),
                  reinterpret_cast<std::byte*>(numbers.data()), numbers.size());
    for (double& v : numbers) {
      v = scale == TimeScale::multiply ? v * step
          : scale == TimeScale::divide ? v / step
                                       : std::exp(v * step);
    }
    return numbers;
  }

  void value(const Constant& constant) {
    match_.use.role = Role::value;
    match_.type = &constant.type();
    match_.value.assign(constant.data(), constant.data() + constant.count() * match_.type->size);
    if (!is_built_in(constant.type())) return;
    const auto convert = [&](const Type& to) {
      decltype(match_.value) result(to.size);
      const auto misfit =
          convert_lanes(*match_.type, match_.value.data(), to, result.data(), to.count);
      if (misfit) refuse_number(*misfit, to);
      match_.type = &to;
      match_.value = std::move(result);
    };
    if (entry_.precision && element() != nullptr) convert(storage_type());
    convert(element() != nullptr ? *element() : slot_.type);
  }

  void stand_in(const Constant& constant) {
    std::optional<Contents>& contents = entry_.stand_ins[element()->count];
    renew(contents, Contents(constant, element()->count));
    take(Role::whole, *contents);
    match_.use.stands_in = true;
    const Kind kind = slot_.meaning.kind;
    if (kind == Kind::attribute || kind == Kind::lists) set_size(matcher_.shape_.size());
  }

  /// The type for values that the table keeps.
  const Type& storage_type() const {
    const bool follows = slot_.meaning.follows_precision && slot_.form != Form::buffer;
    if (!entry_.precision && !follows) return *element();
    return built_in(
        with_precision(element()->number, entry_.precision.value_or(matcher_.precision_)),
        element()->count);
  }

  const Array& stored_as(Contents& contents, const Type& type) const {
    std::string misfit;
    const Array* stored = contents.stored_as(type, misfit);
    if (stored == nullptr) refuse_number(misfit, type);
    return *stored;
  }

  const Array& choose_form(Contents& contents) {
    const Array& current = contents.current();
    if (!contents.is_convertible()) {
      const Type& type = current.type();
      require(!entry_.precision || (is_convertible(type) &&
                                    with_precision(type.number, *entry_.precision) == type.number),
              " in a container, whose type cannot take on the binding's precision");
      return current;
    }
    for (const auto& [known, stored] : matcher_.chosen_) {
      if (known == &contents) return *stored;
    }
    const bool converts = element() != nullptr &&
                          (current.type().count == element()->count || current.shape().size() == 0);
    const Array& stored = converts ? stored_as(contents, storage_type()) : current;
    matcher_.chosen_.emplace_back(&contents, &stored);
    return stored;
  }

  void take(Role role, Contents& contents) {
    const Array& stored = choose_form(contents);
    if (slot_.form != Form::buffer) {
      element() != nullptr ? require(can_read(stored.type(), *element()))
                           : require_own_type(stored.type());
    }
    const detail::Shape& shape = stored.shape();
    match_.use = {.role = role, .stored = &stored.type(), .saturates = entry_.saturates};
    match_.contents = &contents;
    match_.elements = &stored;
    match_.sizes = {0, static_cast<std::int64_t>(shape.planes),
                    static_cast<std::int64_t>(shape.rows),
                    static_cast<std::int64_t>(shape.columns)};
    set_size(shape.size());
  }

  void set_size(std::size_t size) { match_.sizes[0] = static_cast<std::int64_t>(size); }

  // Structs and the ranks of views are left to the checks that every skeleton has.
  void buffer() {
    take(Role::whole, *entry_.elements);
    const Type& stored = *match_.use.stored;
    if (element() != nullptr && stored.name != element()->name) {
      refuse(text(" that is stored as ", stored.name, ", and this parameter does not convert"));
    }
  }

  void view() {
    const Kind kind = slot_.meaning.kind;
    require(can_show(kind, entry_.kind));
    if (kind == Kind::vdb) {
      require(entry_.voxel->count == element()->count);
      require(entry_.precision.value_or(Precision::bits32) == Precision::bits32,
              ", which has 32 bits and cannot take on another precision");
      match_.use = {Role::whole, entry_.voxel};
      match_.contents = &*entry_.elements;
      match_.elements = &entry_.elements->current();
      return;
    }
    take(Role::whole, *entry_.elements);
    if (kind == Kind::array || kind == Kind::attribute) return;
    Contents& details = *entry_.details;
    if (kind == Kind::lists) {
      match_.details = details.is_convertible() ? &stored_as(details, built_in(Number::i64))
                                                : &details.current();
      match_.detail = static_cast<std::int64_t>(match_.details->type().size);
      return set_size(list_count(entry_));
    }
    require(match_.sizes[0] > 0 || matcher_.shape_.size() == 0, " without elements");
    const Number real = real_number(matcher_.precision_);
    match_.details = &stored_as(
        details, kind == Kind::layer ? *element() : built_in(real, kind == Kind::field ? 4 : 1));
    match_.detail = kind == Kind::layer ? static_cast<std::int64_t>(entry_.border)
                                        : static_cast<std::int64_t>(match_.details->shape().size());
    require(kind != Kind::ramp || match_.detail == 0 || match_.detail == match_.sizes[0],
            " whose container no longer has one value for each position");
  }

  Matcher& matcher_;
  const Pass& pass_;
  const Slot& slot_;
  Entry& entry_;
  Match& match_;
};

Matcher::Matcher(const Bindings& bindings, std::span<const Pass> passes, const std::string& over,
                 Precision precision)
    : bindings_(bindings), precision_(precision) {
  refuse_missing(passes, over);
  const Entry& entry = *find(over);
  if (!is_dense(entry.kind) && entry.kind != Kind::lists) {
    passes[0].refuse(text("it cannot run over `", over, "`, which is ", describe(entry)));
  }
  const Array& elements = entry.elements->current();
  shape_ = entry.kind == Kind::lists ? detail::Shape{1, 1, 1, list_count(entry)} : elements.shape();
  placement_ = elements.placement();
}

Entry* Matcher::find(const std::string& name) const {
  const auto found = bindings_.all().find(name);
  return found != bindings_.all().end() ? &entry_of(found->second) : nullptr;
}

void Matcher::refuse_missing(std::span<const Pass> passes, const std::string& over) const {
  std::vector<std::string> missing;
  const auto check = [&](const std::string& name) {
    const Entry* entry = find(name);
    if (entry != nullptr && (entry->kind != Kind::nothing || (entry->optional && name != over)))
      return;
    if (std::ranges::count(missing, name) == 0) missing.push_back(name);
  };
  check(over);
  for (const Pass& pass : passes) {
    for (const Slot& slot : pass.slots) {
      if (!slot.is_position()) check(slot.name);
    }
  }
  if (missing.empty()) return;

  std::vector<std::string> spare;
  for (const auto& [name, binding] : bindings_.all()) {
    const auto takes = [&wanted = name](const Pass& pass) {
      return std::ranges::count(pass.slots, wanted, &Slot::name) > 0;
    };
    if (name != over && std::ranges::none_of(passes, takes)) spare.push_back(name);
  }
  for (std::string& name : missing) {
    const std::string hint = did_you_mean(name, spare);
    name = text('`', name, '`', hint.empty() ? "" : text(" (", hint.substr(2), ')'));
  }
  passes[0].refuse("nothing is bound to " + join(missing, ", "));
}

Matches Matcher::match(const Pass& pass) {
  Matches matches(pass.slots.size());
  for (std::size_t k = 0; k < matches.size(); ++k) {
    const Slot& slot = pass.slots[k];
    Entry* entry = slot.is_position() ? nullptr : find(slot.name);
    if (entry == nullptr) {
      matches[k].use.role = Role::position;
    } else if (entry->kind != Kind::nothing || entry->default_value) {
      Filler(*this, pass, slot, *entry, matches[k]).fill();
    } else if (slot.used) {
      pass.refuse(text("parameter `", slot.name,
                       "` is optional and missing, but the function uses it. "
                       "Give it a default, or guard its use with #ifdef HAS_",
                       slot.name));
    }
  }
  return matches;
}

}  // namespace ossicle::skeletons

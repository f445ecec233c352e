#include "snippet/pass.hpp"

#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using Form = Slot::Form;
using Item = rewriter::Outline::Item;
using Passing = Item::Passing;

std::string describe(const std::string& function) { return text("Snippet \"", function, "\": "); }

bool is_container_view(const Item& item) {
  return item.type.kind == Type::Kind::nothing && !item.aliases.empty() &&
         item.aliases.back().ends_with("_t");
}

Meaning meaning_of(const Item& item, Precision precision) {
  if (is_container_view(item)) {
    const std::string& name = item.aliases.back();
    return skeletons::meaning_of(name.substr(0, name.find('_')), precision).value_or(Meaning{});
  }
  Meaning meaning;
  for (const std::string& alias : item.aliases) {
    if (const auto found = skeletons::meaning_of(alias, precision)) {
      // A source may have a type of its own by such a name.
      if (item.type.kind == Type::Kind::nothing || item.type.name == found->plain_name()) {
        return *found;
      }
    }
  }
  if (is_convertible(item.type)) meaning.element = &built_in(item.type.number, item.type.count);
  return meaning;
}

Slot slot_for(const Item& item, Precision precision) {
  Slot slot{item, Form::value, meaning_of(item, precision)};
  if (item.passing == Passing::private_pointer) {
    slot.form = Form::reference;
  } else if (item.passing == Passing::buffer || is_container_view(item)) {
    slot.form = Form::buffer;
  } else if (slot.meaning.kind != Kind::value) {
    slot.form = Form::view;
  } else if (std::ranges::count(item.aliases, "Index") > 0) {
    slot.form = Form::index;
  } else if (item.type.name == "IndexPoint") {
    slot.form = Form::point;
  }
  return slot;
}

/// Completes "parameter `x` is `T`, ...".
const char* fault_of(const Slot& slot) {
  const bool is_view = slot.meaning.kind != Kind::value || is_container_view(slot);
  if (slot.name.empty()) return "but has no name to be bound by";
  if (slot.passing == Passing::local) return "but snippets have no local memory";
  if (is_view) {
    const bool by_value = slot.passing == Passing::value && slot.form != Form::result;
    return by_value ? nullptr : "but a view can only be a parameter, and is passed by value";
  }
  if (slot.form == Form::buffer) return nullptr;
  if (slot.type.kind == Type::Kind::nothing || slot.type.kind == Type::Kind::array) {
    return "which no binding can fill";
  }
  return is_half(slot.type) ? "but halves are only for storage; declare it with `real`" : nullptr;
}

}  // namespace

Pass::Pass(const rewriter::Outline& outline, const std::string& over, Precision precision)
    : name(outline.result.name), depends_on_device(outline.depends_on_device) {
  for (const Item& parameter : outline.parameters) {
    Slot& slot = slots.emplace_back(slot_for(parameter, precision));
    slot.overwritten &= !depends_on_device;
  }
  if (outline.result.spelling != "void") {
    Slot& result = slots.emplace_back(slot_for(outline.result, precision));
    if (result.passing != Passing::value) {
      rewriter::refuse(result.place, describe(name) + "the function cannot return a pointer");
    }
    result.name = over;
    result.form = Form::result;
    result.overwritten = true;
  }
  for (const Slot& slot : slots) {
    if (const char* fault = fault_of(slot)) {
      rewriter::refuse(slot.place, describe(name) + introduce(slot) + fault);
    }
    if (slot.form == Form::reference && slot.indexed_at) {
      rewriter::refuse(*slot.indexed_at,
                       describe(name) + introduce(slot) +
                           "which points to this element alone. For the others, declare it as "
                           "a view such as `real_attribute`, or as a `global` pointer");
    }
  }
}

void Pass::refuse(const std::string& message) const {
  throw ArgumentError(describe(name) + message);
}

std::string introduce(const Slot& slot) {
  std::string_view type = slot.spelling;
  if (slot.passing == Passing::private_pointer) type.remove_prefix(type.find(' ') + 1);
  if (slot.name.empty()) return text("a parameter is `", type, "`, ");
  return text(slot.form == Form::result ? "the result for `" : "parameter `", slot.name, "` is `",
              type, "`, ");
}

}  // namespace ossicle::skeletons

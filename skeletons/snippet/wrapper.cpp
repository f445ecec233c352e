#include "snippet/wrapper.hpp"

#include "rewriter/wrapping.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using Form = Slot::Form;
using Part = Feed::Part;
using Role = Use::Role;

/// Not every device can hold a half in a variable, but any can hold its bits.
const Type& carried(const Type& stored) {
  return *(is_half(stored) ? &built_in(Number::u16, stored.count) : &stored);
}

/// Whether some stored values have no equal in the type that they are read as.
bool is_rounded(const Type& stored, const Type& read) {
  return is_floating(read.number) && stored.number != read.number && stored.size >= read.size;
}

/// Whether the arguments may outgrow the 1,024 bytes that OpenCL promises.
bool needs_block(const Pass& pass, const Layout& layout) {
  constexpr std::size_t room = 900, buffer = 16, view = 96;
  std::size_t bytes = 0;
  for (std::size_t k = 0; k < pass.slots.size(); ++k) {
    const Slot& slot = pass.slots[k];
    // Twice covers a value's padding, and an element that is both read and written.
    bytes += slot.form == Form::view || slot.form == Form::buffer
                 ? view
                 : 2 * (layout.uses[k].role == Role::value ? slot.type.size : buffer);
  }
  return bytes > room;
}

class Writer {
 public:
  Writer(const Origin& origin, const Pass& pass, const Layout& layout)
      : origin_(origin), pass_(pass), layout_(layout), has_block_(needs_block(pass, layout)) {
    add_inputs();
    if (has_block_) add({Part::block}, "global const ulong16*", "osc_block");
    for (std::size_t k = 0; k < pass.slots.size(); ++k) {
      if (pass.slots[k].form != Form::result) arguments_.push_back(argument(k));
      if (pass.slots[k].stores() && layout.uses[k].role == Role::element) add_output(k);
    }
  }

  Wrapper finish() {
    wrapping_.library = [precision = origin_.precision,
                         formats = formats_](const std::string& name) {
      return library_items(name, precision, formats);
    };
    wrapping_.included = origin_.included;
    wrapping_.epilogue = code();
    wrapping_.wrapped = pass_.name;
    Source source = origin_.source;
    source.entry("osc_snippet").wrap(std::make_shared<rewriter::Wrapping>(wrapping_));
    signature_.tuple = !wrapper_.outputs.empty();
    wrapper_.function = std::make_shared<graph::Function>("Snippet", source, signature_);
    return std::move(wrapper_);
  }

 private:
  /// The user's own name, so that the checks of every skeleton speak of it.
  std::string parameter(std::size_t k) const {
    const std::string& name = pass_.slots[k].name;
    return name == pass_.name ? name + '_' : name;
  }
  static std::string variable(std::size_t k) { return text("osc_", k); }

  std::string stored_code(std::size_t k) const {
    const Slot& slot = pass_.slots[k];
    return slot.meaning.element != nullptr ? carried(*layout_.uses[k].stored).name : slot.code;
  }

  /// Returns the name.
  std::string add(Feed feed, const std::string& type, const std::string& name) {
    wrapper_.feeds.push_back(feed);
    parameters_.push_back(text(type, ' ', name));
    return name;
  }

  /// Returns an expression for it.
  std::string add_value(Feed feed, const Type& type, const std::string& code,
                        const std::string& name) {
    if (!has_block_) return add(feed, code, name);
    const std::size_t offset = round_up(wrapper_.block_bytes, type.alignment);
    wrapper_.in_block.emplace_back(feed, offset);
    wrapper_.block_bytes = offset + type.size;
    return text("(*(global const ", code, "*)((global const uchar*)osc_block + ", offset, "))");
  }

  std::string add_longs(Feed feed, std::size_t lanes, const char* name) {
    const Type& type = built_in(Number::i64, lanes);
    return add_value(feed, type, type.name, text(name, feed.slot));
  }

  void add_inputs() {
    const auto is_input = [&](std::size_t k) {
      return layout_.uses[k].role == Role::element && !pass_.slots[k].overwritten;
    };
    const std::vector<Slot>& slots = pass_.slots;
    const std::size_t over = std::ranges::find(slots, origin_.over, &Slot::name) - slots.begin();
    if (over == slots.size() || !is_input(over) || std::ranges::any_of(slots, &Slot::is_position)) {
      add({Part::indices}, layout_.is_grid ? "IndexPoint" : "Index", "osc_place");
      signature_.inputs.push_back(layout_.is_grid ? &detail::type_of<IndexPoint>()
                                                  : &detail::type_of<Index>());
    }
    for (std::size_t k = 0; k < slots.size(); ++k) {
      if (!is_input(k)) continue;
      add({Part::elements, k}, stored_code(k), parameter(k));
      signature_.inputs.push_back(&carried(*layout_.uses[k].stored));
    }
  }

  std::string argument(std::size_t k) {
    const Slot& slot = pass_.slots[k];
    const Use& use = layout_.uses[k];
    if (use.role == Role::position) return position(k);
    if (use.role == Role::nothing) return placeholder(k);
    if (slot.form == Form::buffer) return add({Part::elements, k}, slot.spelling, parameter(k));
    if (slot.form == Form::view) return view(k);

    if (use.role == Role::element && slot.overwritten) {
      before_ += text("  ", slot.code, ' ', variable(k), ";\n");
      return '&' + variable(k);
    }

    std::string value = parameter(k);
    if (use.role == Role::value) {
      value = add_value({Part::value, k}, slot.type, slot.code, value);
    } else if (slot.meaning.element != nullptr) {
      value = read_code(*slot.meaning.element, {"private", '&' + value, "0", use.stored->number});
    }
    before_ += text("  ", slot.code, ' ', variable(k), " = ", value, ";\n");
    return text(slot.form == Form::reference ? "&" : "", variable(k));
  }

  std::string position(std::size_t k) {
    const bool wants_point = pass_.slots[k].form == Form::point;
    if (wants_point == layout_.is_grid) return "osc_place";
    if (wants_point) return "(IndexPoint){osc_place, 0, 0}";
    const std::string extents = add_longs({Part::extents, k}, 2, "osc_extents");
    return text("(osc_place.z * ", extents, ".x + osc_place.y) * ", extents, ".y + osc_place.x");
  }

  /// For a parameter that the function does not use.
  std::string placeholder(std::size_t k) {
    const Slot& slot = pass_.slots[k];
    if (slot.passing != Slot::Passing::value) return "0";
    before_ += text("  union { uchar bytes[sizeof(", slot.code, ")]; ", slot.code, " value; } ",
                    variable(k), " = {{0}};\n");
    return variable(k) + ".value";
  }

  std::string view(std::size_t k) {
    const Slot& slot = pass_.slots[k];
    const Use& use = layout_.uses[k];
    const Kind kind = slot.meaning.kind;
    formats_.push_back({slot.meaning.plain_name(), use.stored->number});
    if (use.stands_in || kind == Kind::ramp || kind == Kind::vdb) mark_next_read_only();
    const std::string data = add({Part::elements, k}, "global void*", parameter(k));
    const std::string sizes = add_longs({Part::sizes, k}, 4, "osc_sizes");
    before_ += text("  const ", slot.code, ' ', variable(k), " = {", data, ", ",
                    static_cast<int>(use.stored->number), ", ", use.stands_in ? "true" : "false",
                    use.saturates ? ", true" : ", false");
    for (const char* lane : {".x", ".y", ".z", ".w"}) before_ += text(", ", sizes, lane);
    if (!use.stands_in && kind != Kind::array && kind != Kind::attribute && kind != Kind::vdb) {
      mark_next_read_only();
      before_ += ", " + add({Part::details, k}, "global const void*", text("osc_details", k));
      before_ += ", " + add_longs({Part::detail, k}, 1, "osc_detail");
    }
    before_ += "};\n";
    return variable(k);
  }

  // The proof of what is written cannot tell apart the pointers in one struct.
  void mark_next_read_only() { wrapping_.read_only.push_back(parameters_.size()); }

  void add_output(std::size_t k) {
    const Type& stored = *layout_.uses[k].stored;
    const Type* element = pass_.slots[k].meaning.element;
    const std::string member = "osc_outputs." + variable(k);
    wrapper_.outputs.push_back(k);
    signature_.results.push_back(&carried(stored));
    members_ += text(stored_code(k), ' ', variable(k), "; ");
    const Location place{"private",
                         '&' + member,
                         "0",
                         stored.number,
                         layout_.uses[k].saturates ? "true" : "false",
                         pass_.slots[k].form == Form::result ? pass_.name : parameter(k)};
    after_ += text("  ",
                   element != nullptr ? write_code(*element, variable(k), place)
                                      : text(member, " = ", variable(k), ';'),
                   '\n');
    if (element != nullptr && !pass_.slots[k].overwritten && is_rounded(stored, *element)) {
      keep_unchanged_lanes(k, *element, member);
    }
  }

  /// A lane that the function leaves alone must not be rounded to the parameter's type.
  void keep_unchanged_lanes(std::size_t k, const Type& element, const std::string& member) {
    const std::string given = text("osc_given", k);
    const char* bits = element.number == Number::f64 ? "as_long(" : "as_int(";
    before_ += text("  const ", element.name, ' ', given, " = ", variable(k), ";\n");
    for (std::size_t lane = 0; lane < element.count; ++lane) {
      const std::string at = element.count == 1 ? "" : text(".s", "0123456789abcdef"[lane]);
      after_ += text("  if (", bits, variable(k), at, ") == ", bits, given, at, ")) ", member, at,
                     " = ", parameter(k), at, ";\n");
    }
  }

  std::string code() const {
    const std::vector<Slot>& slots = pass_.slots;
    const bool returns = !slots.empty() && slots.back().form == Form::result;
    const std::string call =
        text("  ", returns ? text(slots.back().code, ' ', variable(slots.size() - 1), " = ") : "",
             pass_.name, '(', join(arguments_, ", "), ");\n");
    const std::string head = text(" osc_snippet(", join(parameters_, ", "), ") {\n", before_, call);
    return text("#line 1 \"", rewriter::Wrapping::epilogue_name, "\"\n") +
           (members_.empty()
                ? text("void", head, "}\n")
                : text("typedef struct { ", members_, "} osc_results;\nosc_results", head,
                       "  osc_results osc_outputs;\n", after_, "  return osc_outputs;\n}\n"));
  }

  const Origin& origin_;
  const Pass& pass_;
  const Layout& layout_;
  bool has_block_;
  Wrapper wrapper_;
  rewriter::Wrapping wrapping_;
  detail::Signature signature_;
  std::vector<Format> formats_;
  std::vector<std::string> parameters_;
  std::vector<std::string> arguments_;
  std::string members_;
  std::string before_;
  std::string after_;
};

}  // namespace

Wrapper wrap(const Origin& origin, const Pass& pass, const Layout& layout) {
  return Writer(origin, pass, layout).finish();
}

}  // namespace ossicle::skeletons

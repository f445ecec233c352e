#include "snippet/library.hpp"

#include <set>

#include "embedded/snippet_array_cl.hpp"
#include "embedded/snippet_field_cl.hpp"
#include "embedded/snippet_layer_cl.hpp"
#include "embedded/snippet_lists_cl.hpp"
#include "embedded/snippet_matrix_cl.hpp"
#include "embedded/snippet_ramp_cl.hpp"
#include "embedded/snippet_view_cl.hpp"
#include "embedded/snippet_voxels_cl.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

constexpr std::string_view item_mark = "//: ";

struct {
  std::string_view header;
  std::string_view views;
} vdb_code;

std::string lanes_suffix(const Type& type) { return type.count == 1 ? "" : text(type.count); }

/// Without the comment at the top of the file.
std::string items_of(std::string_view file) {
  return std::string(file.substr(file.find(item_mark)));
}

std::string accessors(const Meaning& view, const std::vector<Format>& formats) {
  std::set<Number> numbers;
  for (const Format& format : formats) {
    if (format.view == view.plain_name()) numbers.insert(format.number);
  }
  if (numbers.empty()) numbers.insert(view.element->number);
  std::string read = "//: osc_read_VIEW VIEW\nELEMENT osc_read_VIEW(VIEW view, long i) {\n";
  std::string write =
      "//: osc_write_VIEW VIEW osc_require_fit\n"
      "void osc_write_VIEW(VIEW view, long i, ELEMENT value) {\n"
      "  if (view.osc_stands_in) return;\n";
  for (const Number number : numbers) {
    const std::string test = number == *numbers.rbegin()
                                 ? ""
                                 : text("if (view.osc_format == ", static_cast<int>(number), ") ");
    const Location element{"global", "view.osc_data", "i", number, "view.osc_saturates"};
    read += text("  ", test, "return ", read_code(*view.element, element), ";\n");
    write += text("  ", test, "{ ", write_code(*view.element, "value", element), " return; }\n");
  }
  return text(read, "}\n", write, "}\n");
}

// The header has doubles only in its structs, and not every device has that type. Oclgrind cannot
// run what `restrict` leaves behind in inlined code.
std::string nanovdb_item() {
  return text(
      "//: osc_nanovdb\n#define __OPENCL_VERSION__ 120\n#define double ulong\n#define restrict\n",
      vdb_code.header, "\n#undef restrict\n#undef double\n#undef __OPENCL_VERSION__\n");
}

std::string functions_for(Kind kind) {
  switch (kind) {
    case Kind::ramp:
      return items_of(embedded::snippet_ramp_cl);
    case Kind::lists:
      return items_of(embedded::snippet_lists_cl);
    case Kind::field:
      return items_of(embedded::snippet_field_cl) + items_of(embedded::snippet_voxels_cl);
    case Kind::layer:
      return items_of(embedded::snippet_layer_cl);
    case Kind::vdb:
      return items_of(vdb_code.views) + items_of(embedded::snippet_voxels_cl);
    default:
      return items_of(embedded::snippet_array_cl);
  }
}

std::string view_items(const Meaning& view, const Type& real, const std::vector<Format>& formats) {
  const Type& element = *view.element;
  const bool is_vdb = view.kind == Kind::vdb;
  if (is_vdb && vdb_code.header.empty()) {
    return text(item_mark, view.plain_name(),
                "\n#error for a VDB, include <ossicle/vdb.hpp> and link with Ossicle::vdb\n");
  }
  std::string code =
      items_of(embedded::snippet_view_cl) + accessors(view, formats) + functions_for(view.kind);
  // Integers are not interpolated: an item that needs what does not exist is left out.
  if (!is_floating(element.number)) replace_all(code, "//: osc_blend_", "//: osc_no_blend_");
  const std::pair<const char*, std::string> words[] = {
      {"OVERLOAD", "__attribute__((overloadable))"},
      {"IS_ATTRIBUTE", view.kind == Kind::attribute ? "true" : "false"},
      {"VIEW", view.plain_name()},
      {"ELEMENT", element.name},
      {"SUFFIX", lanes_suffix(element)},
      {"LANES", text(element.count)},
      {"LANE", built_in(element.number).name},
      {"REAL_BITS", text(8 * real.size)},
      {"REAL", real.name}};
  for (const auto& [word, replacement] : words) replace_all(code, word, replacement);
  return is_vdb ? nanovdb_item() + code : code;
}

/// Such as `convert_integer3_sat`.
std::string conversion_item(const std::string& identifier, Precision precision) {
  std::vector<std::string> words = split(identifier, "_");
  const auto meaning = words.size() > 1 ? meaning_of(words[1], precision) : std::nullopt;
  if (!meaning || !meaning->follows_precision) return "";
  words[1] = meaning->plain_name();
  return text(item_mark, identifier, "\n#define ", identifier, ' ', join(words, "_"), '\n');
}

bool exists(const Meaning& view) {
  const Type& element = *view.element;
  if (!is_convertible(element) || element.number == Number::f16) return false;
  if (view.kind == Kind::layer) return element.count <= 4;
  if (view.kind == Kind::vdb && element.count != 1 && element.count != 3) return false;
  return is_floating(element.number) || (view.kind != Kind::ramp && view.kind != Kind::vdb);
}

}  // namespace

std::string Meaning::plain_name() const {
  return kind == Kind::value ? element->name : text(element->name, '_', name_of(kind));
}

Number real_number(Precision precision) {
  return precision == Precision::bits64 ? Number::f64 : Number::f32;
}

std::optional<Meaning> meaning_of(std::string_view name, Precision precision) {
  Meaning meaning;
  const std::size_t bar = name.find('_');
  if (bar != std::string_view::npos) {
    const auto views = std::span(kind_names).subspan(static_cast<std::size_t>(Kind::array));
    const auto found = std::ranges::find(views, name.substr(bar + 1));
    if (found == views.end()) return std::nullopt;
    meaning.kind = static_cast<Kind>(&*found - kind_names.data());
  }
  std::string element(name.substr(0, bar));
  const std::pair<std::string_view, Number> followers[] = {
      {"real", real_number(precision)},
      {"integer", precision == Precision::bits64 ? Number::i64 : Number::i32}};
  for (const auto& [word, number] : followers) {
    if (!element.starts_with(word)) continue;
    element.replace(0, word.size(), built_in(number).name);
    meaning.follows_precision = true;
  }
  const std::optional<Type> type = built_in_type(element);
  if (!type) return std::nullopt;
  meaning.element = &built_in(type->number, type->count);
  return meaning.kind == Kind::value || exists(meaning) ? std::optional(meaning) : std::nullopt;
}

std::string library_items(const std::string& identifier, Precision precision,
                          const std::vector<Format>& formats) {
  const Type& real = built_in(real_number(precision));
  if (identifier.starts_with("transform_")) {
    std::string code = items_of(embedded::snippet_matrix_cl);
    replace_all(code, "REAL", real.name);
    return code;
  }
  if (identifier.starts_with("convert_")) return conversion_item(identifier, precision);
  const std::optional<Meaning> meaning = meaning_of(identifier, precision);
  if (!meaning) return "";
  const bool is_view = meaning->kind != Kind::value;
  const std::string plain = meaning->plain_name();
  return text(is_view ? view_items(*meaning, real, formats) : "",
              meaning->follows_precision ? text(item_mark, identifier, ' ', is_view ? plain : "",
                                                "\ntypedef ", plain, ' ', identifier, ";\n")
                                         : "");
}

std::string read_code(const Type& type, const Location& from) {
  const std::string lanes = lanes_suffix(type);
  const bool is_half = from.stored == Number::f16;
  const std::string pointer =
      text('(', from.space, " const ", built_in(from.stored, is_half ? 1 : type.count).name, "*)",
           from.pointer);
  const std::string value = is_half ? text(lanes.empty() ? "vload_half" : "vloada_half", lanes, '(',
                                           from.index, ", ", pointer, ')')
                                    : text('(', pointer, ")[", from.index, ']');
  const Number loaded = is_half ? Number::f32 : from.stored;
  return loaded == type.number ? value : text("convert_", type.name, '(', value, ')');
}

std::string write_code(const Type& type, const std::string& value, const Location& to) {
  const std::string lanes = lanes_suffix(type);
  if (to.stored == Number::f16) {
    return text(lanes.empty() ? "vstore_half" : "vstorea_half", lanes, '(', value, ", ", to.index,
                ", (", to.space, " half*)", to.pointer, ");");
  }
  const std::string& stored = built_in(to.stored, type.count).name;
  const std::string fits = fit_code(type, value, to.stored);
  const std::string check = text("{ const bool osc_fits = ", to.saturates, " || ", fits, ", ",
                                 to.name, " = osc_fits; osc_require_fit(", to.name, "); } ");
  return text(fits.empty() ? "" : check, "((", to.space, ' ', stored, "*)", to.pointer, ")[",
              to.index, "] = ", conversion_code(type, value, to.stored), ';');
}

}  // namespace ossicle::skeletons

namespace ossicle::detail {

// Declared in <ossicle/vdb.hpp>, which only programs that link Ossicle::vdb can include.
OSSICLE_API void set_vdb_code(std::string_view header, std::string_view views) {
  skeletons::vdb_code = {header, views};
}

}  // namespace ossicle::detail

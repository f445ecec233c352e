#include "rewriter/prelude.hpp"

#include <algorithm>

#include <ossicle/error.hpp>
#include <ossicle/index.hpp>

#include "embedded/checked_cl.hpp"
#include "embedded/random_cl.hpp"
#include "embedded/window_cl.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

bool is_driver_macro(const std::string& name) {
  constexpr std::string_view names[] = {"__OPENCL_VERSION__", "__IMAGE_SUPPORT__",
                                        "__ENDIAN_LITTLE__",  "__EMBEDDED_PROFILE__",
                                        "FP_FAST_FMA",        "FP_FAST_FMAF"};
  constexpr std::string_view extensions[] = {"cl_khr_",   "cl_ext_",   "cl_nv_",   "cl_amd_",
                                             "cl_intel_", "cl_arm_",   "cl_qcom_", "cl_img_",
                                             "cl_pocl_",  "cl_APPLE_", "cles_khr_"};
  return std::ranges::count(names, name) > 0 ||
         std::ranges::any_of(extensions, [&](std::string_view e) { return name.starts_with(e); });
}

const Type& innermost(const Type& type) {
  const Type* element = &type;
  while (element->kind == Type::Kind::array) element = &element->members[0].type;
  return *element;
}

std::string member_declaration(const Member& member) {
  const Type& element = innermost(member.type);
  const std::string extents = member.type.name.substr(element.name.size());
  if (element.kind != Type::Kind::opaque) return text(element.name, ' ', member.name, extents);
  return text("struct { uchar bytes[", element.size, "]; } __attribute__((aligned(",
              element.alignment, "))) ", member.name, extents);
}

struct ViewKind {
  std::string_view suffix;
  const char* sizes;
  const char* indices;
  const char* offset;
  const char* check;
};

// The numbers in these checks and in those of `at` are `Fault`s.
constexpr ViewKind view_kinds[] = {
    {"_vector_t", "size", "long index", "index", "osc_check_index(index, view.size, 0)"},
    {"_matrix_t", "size, rows, columns", "long row, long column", "row * view.columns + column",
     "osc_check_index(row, view.rows, 2) & osc_check_index(column, view.columns, 1)"},
    {"_volume_t", "size, planes, rows, columns", "long plane, long row, long column",
     "(plane * view.rows + row) * view.columns + column",
     "osc_check_index(plane, view.planes, 3) & osc_check_index(row, view.rows, 2) & "
     "osc_check_index(column, view.columns, 1)"}};

// Any device can store halves, but few can hold one in a variable, so they are handed over as
// floats.
std::string value_of(const std::string& element) { return element == "half" ? "float" : element; }

std::string load_of(const std::string& element, const char* pointer, const char* index) {
  return element == "half" ? text("vload_half(", index, ", ", pointer, ')')
                           : text(pointer, '[', index, ']');
}

std::string store_of(const std::string& element, const char* pointer, const char* index) {
  return element == "half" ? text("vstore_half_rte(value, ", index, ", ", pointer, ')')
                           : text(pointer, '[', index, "] = value");
}

/// What a Stencil or AllPairs function reads its inputs with. `@` stands for the element type, `$`
/// for the type that it is stored as, `%` for the one that it is read as, and `^` for a line's
/// read.
struct Accessor {
  const char* name;
  const char* needs;
  const char* text;
};

constexpr Accessor accessors[] = {
    {"@_window", "osc_frame",
     "typedef struct { const $* osc_private; local const $* osc_local; global const $* osc_global; "
     "osc_frame osc_frame; } @_window;"},
    {"at", "@_window osc_cell osc_check_offset",
     "__attribute__((overloadable)) @ at(@_window w, int dx, int dy, int dz) { "
     "if (w.osc_frame.checked) { "
     "osc_check_offset(dx, w.osc_frame.left, w.osc_frame.right, 4); "
     "osc_check_offset(dy, w.osc_frame.up, w.osc_frame.down, 5); "
     "osc_check_offset(dz, w.osc_frame.front, w.osc_frame.back, 6); } "
     "const long i = osc_cell(w.osc_frame, dx, dy, dz); "
     "if (w.osc_frame.space == osc_in_local) return w.osc_local[i]; "
     "if (w.osc_frame.space == osc_in_private) return w.osc_private[i]; "
     "if (w.osc_frame.space == osc_in_global && w.osc_frame.border == osc_constant_border && i < "
     "0) return *w.osc_private; "
     "return w.osc_global[i]; } "
     "__attribute__((overloadable)) @ at(@_window w, int dx, int dy) { return at(w, dx, dy, 0); } "
     "__attribute__((overloadable)) @ at(@_window w, int dx) { return at(w, dx, 0, 0); }"},
    {"position", "@_window IndexPoint",
     "__attribute__((overloadable)) IndexPoint position(@_window w) { "
     "return (IndexPoint){w.osc_frame.x, w.osc_frame.y, w.osc_frame.z}; }"},
    {"@_line", "", "typedef struct { global const $* data; long size, stride; } @_line;"},
    {"get", "@_line osc_check_index",
     "__attribute__((overloadable)) % get(@_line line, long index) { "
     "const % none[1] = {}; "
     "return osc_check_index(index, line.size, 0) ? ^ : none[0]; }"}};

constexpr const char* element_macro = "OSSICLE_ELEMENT";

std::string for_element(std::string_view pattern, const std::string& element,
                        const char* paste = "") {
  std::string result;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] == '@') {
      result += element + (pattern.substr(k + 1).starts_with('_') ? paste : "");
    } else if (pattern[k] == '$') {
      result += element == "bool" ? "uchar" : element;
    } else if (pattern[k] == '%') {
      result += value_of(element);
    } else if (pattern[k] == '^') {
      result += load_of(element, "line.data", "index * line.stride");
    } else {
      result += pattern[k];
    }
  }
  return result;
}

}  // namespace

const Macros& typical_device() {
  static const Macros* const macros = new Macros{{"__OPENCL_VERSION__", "120"},
                                                 {"__IMAGE_SUPPORT__", "1"},
                                                 {"__ENDIAN_LITTLE__", "1"},
                                                 {"cl_khr_fp64", "1"},
                                                 {"cl_khr_3d_image_writes", "1"},
                                                 {"cl_khr_byte_addressable_store", "1"},
                                                 {"cl_khr_global_int32_base_atomics", "1"},
                                                 {"cl_khr_global_int32_extended_atomics", "1"},
                                                 {"cl_khr_local_int32_base_atomics", "1"},
                                                 {"cl_khr_local_int32_extended_atomics", "1"},
                                                 {"cl_khr_int64_base_atomics", "1"},
                                                 {"cl_khr_int64_extended_atomics", "1"}};
  return *macros;
}

Prelude::Prelude(const std::vector<const Type*>& visible, const Macros& device) : device_(&device) {
  items_.push_back({"Index", "typedef long Index;\n", {}});
  add_library(embedded::checked_cl);
  for (const Type* type : visible) add_struct(innermost(*type));
  for (const auto& [name, type] : structs_) mentioned_.insert(name);
  if (!structs_.contains("IndexPoint")) add_struct(detail::type_of<IndexPoint>());
  add_library(embedded::random_cl);
  add_library(embedded::window_cl);
  items_.push_back(
      {element_macro, "", {"osc_cell", "IndexPoint", "osc_check_index", "osc_check_offset"}});
}

void Prelude::add_struct(const Type& type) {
  if (type.kind != Type::Kind::record) return;
  if (const auto known = structs_.find(type.name); known != structs_.end()) {
    if (*known->second->identity == *type.identity) return;
    throw SourceError(ossicle::text("two different C++ types are both called `", type.name,
                                    "` on the device; rename one of them"));
  }
  structs_[type.name] = &type;
  Item item{type.name, ossicle::text("typedef struct ", type.name, " {"), {}};
  for (const Member& member : type.members) {
    const Type& element = innermost(member.type);
    add_struct(element);
    if (element.kind == Type::Kind::record) item.needs.push_back(element.name);
    item.text += ossicle::text(' ', member_declaration(member), ';');
  }
  // Only alignment beyond the members' own is stated: a packed struct must show as a mismatch.
  const auto less_aligned = [&](const Member& m) { return m.type.alignment < type.alignment; };
  const std::string aligned = std::ranges::all_of(type.members, less_aligned)
                                  ? ossicle::text("__attribute__((aligned(", type.alignment, "))) ")
                                  : "";
  item.text += ossicle::text(" } ", aligned, type.name, ";\n");
  items_.push_back(std::move(item));
}

void Prelude::add_library(std::string_view library) {
  for (Item& item : items_of(library)) {
    if (std::ranges::count(items_, item.text, &Item::text) == 0) items_.push_back(std::move(item));
  }
}

void Prelude::add_view(const std::string& name) {
  for (const ViewKind& kind : view_kinds) {
    if (!name.ends_with(kind.suffix)) continue;
    const std::string element = name.substr(0, name.size() - kind.suffix.size());
    const bool is_struct = structs_.contains(element);
    if (!is_struct && !built_in_type(element)) return;
    using ossicle::text;
    const std::string overloaded = "__attribute__((overloadable)) ";
    const std::string head = text(name, " view, ", kind.indices);
    const std::string value = value_of(element);
    const std::string load = load_of(element, "view.data", kind.offset);
    const std::string store = store_of(element, "view.data", kind.offset);
    items_.push_back({name,
                      text("typedef struct { global ", element, "* data; long ", kind.sizes, "; } ",
                           name, ";\n"),
                      is_struct ? std::vector{element} : std::vector<std::string>{}});
    items_.push_back({"get",
                      text(overloaded, value, " get(", head, ") { const ", value,
                           " none[1] = {}; return (", kind.check, ") ? ", load, " : none[0]; }\n"),
                      {name, "osc_check_index"}});
    items_.push_back({"set",
                      text(overloaded, "void set(", head, ", ", value, " value) { if (", kind.check,
                           " && osc_check_passed()) ", store, "; }\n"),
                      {name, "osc_check_index", "osc_check_passed"}});
  }
}

void Prelude::add_accessors(const std::string& name) {
  const std::string element = name.substr(0, name.rfind('_'));
  const bool is_struct = structs_.contains(element);
  // A Stencil's kernels hold the cells of a window in variables.
  if (name == "half_window" || (!is_struct && !built_in_type(element))) return;
  for (const Accessor& accessor : accessors) {
    Item item{for_element(accessor.name, element), for_element(accessor.text, element) + '\n',
              split(for_element(accessor.needs, element), " ")};
    if (item.name != name && std::ranges::count(item.needs, name) == 0) continue;
    if (is_struct) item.needs.push_back(element);
    items_.push_back(std::move(item));
  }
}

// The prelude comes before the source, so it cannot name the source's own types.
std::string Prelude::accessor_macro() const {
  std::string macro = ossicle::text("#define ", element_macro, "(osc_type)");
  for (const Accessor& accessor : accessors) {
    if (!taken_.contains(accessor.name))
      macro += ' ' + for_element(accessor.text, "osc_type", "##");
  }
  return macro + '\n';
}

void Prelude::mention(const std::string& identifier) {
  if (!mentioned_.insert(identifier).second) return;
  if (is_driver_macro(identifier) || device_->contains(identifier)) tested_.insert(identifier);
  add_view(identifier);
  if (wrapping_ != nullptr) add_library(wrapping_->library(identifier));
  if (identifier.ends_with("_window") || identifier.ends_with("_line")) add_accessors(identifier);
}

void Prelude::give_way(const std::vector<std::string>& redefined) {
  const std::size_t before = taken_.size();
  for (const std::string& name : redefined) {
    if (structs_.contains(name)) give_way(name);
  }
  if (taken_.size() == before) taken_.insert(redefined.begin(), redefined.end());
}

std::string Prelude::text() const {
  std::set<std::string> wanted = mentioned_;
  for (std::size_t k = items_.size(); k-- > 0;) {
    const Item* item = &items_[k];
    if (wanted.contains(item->name) && !taken_.contains(item->name)) {
      wanted.insert(item->needs.begin(), item->needs.end());
    }
  }
  std::string result;
  std::set<std::string> given;
  for (const Item& item : items_) {
    const auto is_given = [&](const std::string& name) { return given.contains(name); };
    if (wanted.contains(item.name) && !taken_.contains(item.name) &&
        std::ranges::all_of(item.needs, is_given)) {
      result += item.text;
      given.insert(item.name);
    }
  }
  if (given.contains(element_macro)) result += accessor_macro();
  for (const std::string& name : tested_) {
    result += ossicle::text("#undef ", name, '\n');
    const auto macro = device_->find(name);
    if (macro != device_->end() && macro->second)
      result += ossicle::text("#define ", name, ' ', *macro->second, '\n');
  }
  return result;
}

}  // namespace ossicle::rewriter

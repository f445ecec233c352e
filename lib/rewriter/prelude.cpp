#include "rewriter/prelude.hpp"

#include <algorithm>

#include <ossicle/error.hpp>
#include <ossicle/index.hpp>

#include "embedded/random_cl.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

bool is_device_macro(const std::string& name) {
  constexpr std::string_view names[] = {
      "__OPENCL_VERSION__", "__IMAGE_SUPPORT__", "__ENDIAN_LITTLE__", "__EMBEDDED_PROFILE__",
      "FP_FAST_FMA",        "FP_FAST_FMAF",      "OSSICLE_CPU",       "OSSICLE_GPU",
      "OSSICLE_NVIDIA",     "OSSICLE_AMD",       "OSSICLE_INTEL"};
  constexpr std::string_view extensions[] = {"cl_khr_",   "cl_ext_",   "cl_nv_",   "cl_amd_",
                                             "cl_intel_", "cl_arm_",   "cl_qcom_", "cl_img_",
                                             "cl_pocl_",  "cl_APPLE_", "cles_khr_"};
  return std::ranges::count(names, name) > 0 ||
         std::ranges::any_of(extensions, [&](std::string_view e) { return name.starts_with(e); });
}

const Type& innermost(const Type& type) {
  return type.kind == Type::Kind::array ? innermost(type.members[0].type) : type;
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
};

constexpr ViewKind view_kinds[] = {
    {"_vector_t", "size", "long index", "index"},
    {"_matrix_t", "size, rows, columns", "long row, long column", "row * view.columns + column"},
    {"_volume_t", "size, planes, rows, columns", "long plane, long row, long column",
     "(plane * view.rows + row) * view.columns + column"}};

}  // namespace

const Macros& typical_device() {
  static const Macros* const macros = new Macros{{"__OPENCL_VERSION__", "120"},
                                                 {"__IMAGE_SUPPORT__", "1"},
                                                 {"__ENDIAN_LITTLE__", "1"},
                                                 {"OSSICLE_GPU", "1"},
                                                 {"cl_khr_fp64", "1"},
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
  for (const Type* type : visible) add_struct(innermost(*type));
  for (const auto& [name, type] : structs_) mentioned_.insert(name);
  if (!structs_.contains("IndexPoint")) add_struct(detail::type_of<IndexPoint>());
  add_library(embedded::random_cl);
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

// A library's items each begin with a line `//: name need...`.
void Prelude::add_library(std::string_view library) {
  constexpr std::string_view mark = "//: ";
  for (std::size_t begin = library.find(mark); begin != std::string_view::npos;) {
    const std::size_t end = library.find(mark, begin + 1);
    const std::string_view item = library.substr(begin, end - begin);
    const std::vector<std::string> words = split(item.substr(0, item.find('\n')), " \r");
    items_.push_back({words[1], std::string(item), {words.begin() + 2, words.end()}});
    begin = end;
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
    const std::string place = text("view.data[", kind.offset, ']');
    items_.push_back({name,
                      text("typedef struct { global ", element, "* data; long ", kind.sizes, "; } ",
                           name, ";\n"),
                      is_struct ? std::vector{element} : std::vector<std::string>{}});
    items_.push_back(
        {"get", text(overloaded, element, " get(", head, ") { return ", place, "; }\n"), {name}});
    items_.push_back(
        {"set",
         text(overloaded, "void set(", head, ", ", element, " value) { ", place, " = value; }\n"),
         {name}});
  }
}

void Prelude::mention(const std::string& identifier) {
  if (!mentioned_.insert(identifier).second) return;
  if (is_device_macro(identifier)) tested_.insert(identifier);
  add_view(identifier);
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
  for (const std::string& name : tested_) {
    result += ossicle::text("#undef ", name, '\n');
    const auto macro = std::ranges::find(*device_, name, &Macros::value_type::first);
    if (macro != device_->end())
      result += ossicle::text("#define ", name, ' ', macro->second, '\n');
  }
  return result;
}

}  // namespace ossicle::rewriter

#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include <ossicle/source.hpp>

#include <SkelCL/detail/Definitions.h>

namespace skelcl::detail {

/// What SkelCL puts before a source: the program's definitions and the device-side names.
class Preamble {
 public:
  /// Only the matrix types that the source names are defined, which leaves others `get` and `set`.
  explicit Preamble(std::string_view source) : definitions_(Definitions::all()) {
    const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (std::string_view::iterator end = source.begin(); end != source.end();) {
      const std::string_view::iterator begin = std::find_if(end, source.end(), is_in_name);
      const bool is_being_defined = std::find(end, begin, '}') != begin;
      end = std::find_if_not(begin, source.end(), is_in_name);
      const std::string element = element_of({begin, end});
      if (!is_built_in(element) && !definitions_.matrices.contains(element)) continue;
      const std::size_t next = source.find_first_not_of(" \t\r\n", end - source.begin());
      matrices_[element] |= is_being_defined && next < source.size() && source[next] == ';';
    }
    if (source.find("#include") == std::string_view::npos) return;
    // An included file may name any of them.
    for (const auto& [element, uses] : definitions_.matrices) {
      if (is_built_in(element)) matrices_.try_emplace(element, false);
    }
  }

  /// `float` for `float_matrix_t`; empty for any other kind of name.
  static std::string element_of(std::string_view type) {
    constexpr std::string_view suffix = "_matrix_t";
    return std::string(type.substr(0, type.ends_with(suffix) ? type.size() - suffix.size() : 0));
  }

  bool is_matrix(std::string_view type) const { return matrices_.contains(element_of(type)); }

  void drop_definitions() {
    definitions_.code.clear();
    definitions_.macros.clear();
  }

  /// `first` comes before the common definitions and `last` after them. Like the program's own
  /// macros, `macros` apply to those and to the source, and to nothing else.
  std::string text(const std::string& first, const std::string& last,
                   std::map<std::string, std::string> macros) const {
    macros.insert(definitions_.macros.begin(), definitions_.macros.end());
    std::string define;
    std::string undefine;
    for (const auto& [name, value] : macros) {
      define.append("#define ").append(name).append(" ").append(value).append("\n");
      undefine.append("#undef ").append(name).append("\n");
    }
    // Pasted, since a source that names this device macro is built for each device.
    std::string code = "#define skelcl_get_device_id() OSSICLE_DEVICE_##INDEX\n" + first + define +
                       "#line 1 \"SKELCL_COMMON_DEFINITION\"\n";
    for (const std::string& common : definitions_.code) code += common + '\n';
    return code + "#line 1 \"SkelCL\"\n" + undefine + last + matrix_types() + define;
  }

  /// Shows a source the OSSICLE_STRUCTs that its matrix types hold.
  void show_structs(ossicle::Source& source) const {
    for (const auto& [element, uses] : definitions_.matrices) {
      if (matrices_.contains(element)) uses(source);
    }
  }

 private:
  static bool is_built_in(std::string type) {
    type.erase(type.find_last_not_of("0123456789") + 1);
    return std::string_view(" char uchar short ushort int uint long ulong float double ")
               .find(' ' + type + ' ') != std::string_view::npos;
  }

  std::string matrix_types() const {
    if (matrices_.empty()) return "";
    std::string code =
        "#undef get\n"
        "#define get(m, row, column) (m).data[(long)((row) * (long)(m).col_count + (column))]\n"
        "#define set(m, row, column, value) (get(m, row, column) = (value))\n";
    for (const auto& [element, is_the_sources_own] : matrices_) {
      if (is_the_sources_own) continue;
      code.append("typedef struct { __global ").append(element);
      code.append("* data; unsigned int col_count; } ").append(element).append("_matrix_t;\n");
    }
    return code;
  }

  Definitions definitions_;
  /// By element type: whether the source defines it for itself, as it had to in some skeletons.
  std::map<std::string, bool> matrices_;
};

}  // namespace skelcl::detail

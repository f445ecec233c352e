#pragma once

#include <algorithm>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <ossicle/prototype.hpp>

namespace skelcl::detail {

/// What the program's static objects have declared for every skeleton.
struct Definitions {
  /// Never destroyed, so that globals can use it after `main`.
  OSSICLE_API static Definitions& all() {
    static auto* const definitions = new Definitions;
    return *definitions;
  }

  /// A header's definitions arrive once from each file that includes it.
  bool add_code(const char* text) {
    if (std::ranges::count(code, text) == 0) code.emplace_back(text);
    return true;
  }

  template <class T>
  bool add_macro(const char* name, const T& value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << value;
    macros[name] = text.str();
    return true;
  }

  template <class T>
  bool add_matrix() {
    matrices[ossicle::device_name<T>()] = [](ossicle::Source& source) { source.uses<T>(); };
    return true;
  }

  std::map<std::string, std::string> macros;
  std::vector<std::string> code;
  /// The element type of each Matrix, and how to show a source its OSSICLE_STRUCT, if it has one.
  std::map<std::string, void (*)(ossicle::Source&)> matrices;
};

}  // namespace skelcl::detail

#pragma once

#include <string>
#include <type_traits>

#include <ossicle/prototype.hpp>

namespace skelcl::detail {

/// Declares `<alias>_window` and `<alias>_line`, wherever T was defined.
template <class T>
std::string element_alias(const std::string& alias) {
  const std::string stored = std::is_same_v<T, bool> ? "uchar" : ossicle::device_name<T>();
  return "typedef " + stored + ' ' + alias + ";\nOSSICLE_ELEMENT(" + alias + ")\n";
}

/// Follows the code that reads windows and lines, and leaves their functions' names to the user.
inline constexpr const char* hide_accessors =
    "#define at skelcl_own_at\n#define get skelcl_own_get\n";

}  // namespace skelcl::detail

#pragma once

#include <boost/core/demangle.hpp>
#include <string>
#include <typeinfo>

namespace skelcl::detail::util {

/// The type's C++ name without its namespaces.
template <class T>
std::string typeToString() {
  const std::string name = boost::core::demangle(typeid(T).name());
  const std::size_t scope = name.rfind("::", name.find('<'));
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

}  // namespace skelcl::detail::util

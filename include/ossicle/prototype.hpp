#pragma once

#include <string>
#include <vector>

#include <ossicle/source.hpp>

namespace ossicle {

/// How a source declares its entry function, as OpenCL C that is valid after the source. It is for
/// code that appends a function of its own, which calls the user's.
struct Prototype {
  struct Parameter {
    std::string name;
    /// Such as `size_t`, and `unsigned long` with its typedefs resolved.
    std::string type;
    std::string resolved_type;
    /// The type with the name in its place, such as `__global float *weights`.
    std::string declaration;
  };

  std::string name;
  std::string result;
  std::vector<Parameter> parameters;
};

/// Parses the source, whose function need not fit any skeleton. Throws SourceError.
OSSICLE_API Prototype prototype_of(const Source& source);

/// What a C++ type is called in a source: `uint`, `float4`, or a struct's name without namespaces.
template <class T>
const std::string& device_name() {
  return detail::type_of<T>().name;
}

}  // namespace ossicle

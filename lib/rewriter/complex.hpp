#pragma once

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// `cfloat` or `cdouble`.
std::string complex_name(Number part);

/// That type as a struct, and the functions of complex.cl.
std::string complex_definitions(Number part);

/// Lets a source use that type like C's complex numbers, which OpenCL lacks. Clang reads it with
/// those, and their operators become calls. What is left over does not compile for a struct, so it
/// cannot give a wrong number.
///
///   cfloat f(cfloat z) { return z * z + 1; }
/// becomes, after the definitions,
///   cfloat f(cfloat z) { return osc_complex_add(osc_complex_multiply(z , z) , osc_complex_of(1));
///   }
Source with_complex(const Source& source, Number part, const Macros& device);

}  // namespace ossicle::rewriter

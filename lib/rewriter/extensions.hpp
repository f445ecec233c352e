#pragma once

#include <string>
#include <vector>

namespace ossicle::rewriter {

/// Clang's OpenCL header as sources see it: without the macros of the compiler that checks them,
/// and with the functions that it lacks of the extensions among `tested_macros`.
std::string system_header(const std::vector<std::string>& tested_macros);

/// Whether an extension adds functions that a source cannot call, because they are not declared
/// here or need OpenCL C 2.0. Its macro must then stay undefined.
bool lacks_functions(const std::string& extension);

}  // namespace ossicle::rewriter

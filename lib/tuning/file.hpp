#pragma once

#include <string>

namespace ossicle::tuning {

/// Empty if there is no such file. Throws Error, with the cause, if it cannot be read.
std::string read_file(const std::string& path);

}  // namespace ossicle::tuning

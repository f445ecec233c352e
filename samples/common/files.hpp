#pragma once

#include <functional>
#include <string>

#include "outputs/outputs.hpp"

namespace samples {

// Everything here throws an error with the path and the reason.

/// The files that `work` writes take their places when it has succeeded. If it throws or is
/// interrupted, every file stays as it was. `run` calls a sample this way.
void all_or_nothing(const std::function<void()>& work);

/// Those files.
ossicle::Outputs& outputs();

/// No output can then replace the file.
std::string read_file(const std::string& path);

}  // namespace samples

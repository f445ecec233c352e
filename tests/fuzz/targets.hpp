#pragma once

#include <string>
#include <string_view>

// Each target hands any bytes to one reader. It returns whether they were accepted, and throws or
// crashes on a fault.
namespace fuzz {

using Target = bool (*)(std::string_view bytes);

/// Throws for an unknown name.
Target target_named(std::string_view name);

}  // namespace fuzz

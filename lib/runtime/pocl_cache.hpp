#pragma once

#include <optional>

#include <ossicle/diagnosis.hpp>

namespace ossicle::runtime {

/// PoCL compiles in a folder of its own, by default under the home folder. If it cannot make that
/// it offers no device, and if it cannot write there it builds nothing. It gives no reason.
std::optional<Diagnosis::Problem> pocl_cache_problem();

}  // namespace ossicle::runtime

#pragma once

#include <string>
#include <vector>

namespace ossicle::command {

/// Writes the stamp and, with `.d` after its name, a rule for make that lists the files. Both are
/// written or neither, and they replace nothing but an earlier stamp and its rule.
void write_stamp(const std::string& stamp, const std::vector<std::string>& files);

}  // namespace ossicle::command

#pragma once

#include <iosfwd>

#include "command.hpp"

namespace ossicle::command {

/// Both add `--help`. Parsing throws UsageError.
Arguments parse_options(const std::vector<Option>& options, const std::vector<std::string>& words);
void print_options(std::ostream& stream, const std::vector<Option>& options);

}  // namespace ossicle::command

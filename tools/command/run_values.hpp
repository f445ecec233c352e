#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <ossicle/detail/array.hpp>

// Values as text, for `run`. A vector or a struct is its numbers with commas between: `1,0.5,2`.
namespace ossicle::command {

/// Whether the word is numbers, and so no file's name.
bool is_literal(const std::string& word);

/// One number serves for all of a type's. Throws UsageError, which begins with `what`.
std::vector<std::byte> parse_value(const std::string& word, const detail::Type& type,
                                   const std::string& what);

/// A line for each element of a Vector or row of a grid, and an empty line between planes.
void print_array(std::ostream& stream, const detail::Array& array);

}  // namespace ossicle::command

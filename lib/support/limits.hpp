#pragma once

#include <cstddef>

// The limits of a source. docs/sources.md states them.
namespace ossicle::limits {

/// With all that it includes, where each inclusion counts, and as at least `least_file_bytes`.
constexpr std::size_t source_bytes = std::size_t{16} << 20;
constexpr std::size_t least_file_bytes = 1024;
constexpr const char* too_large =
    "the source, with what it includes, is larger than the limit of 16 MiB. Pass large tables as "
    "containers";

/// All that the preprocessor reads or makes. A long token counts once for every `token_bytes`.
constexpr std::size_t tokens = std::size_t{1} << 21;
constexpr std::size_t token_bytes = 32;

/// Clang's parser and preprocessor recurse, here and again in the driver, on stacks of 8 MiB.
constexpr std::size_t stack_bytes = std::size_t{4} << 20;
/// So do all who walk the syntax tree, which `a + b + c` makes deep although the parser loops.
constexpr std::size_t chained_operators = 8192;

constexpr std::size_t declarations = 16384;
/// Of structs in structs, and of calls.
constexpr std::size_t depth = 256;
/// Of a struct and the structs in it. An array is one member.
constexpr std::size_t members = 65536;

}  // namespace ossicle::limits

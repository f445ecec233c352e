#pragma once

#include <ossicle/detail/registry.hpp>

#include "command.hpp"

// The options that describe a call, for `show` and `run`. Mistakes in them throw UsageError.
namespace ossicle::command {

namespace registry = detail::registry;
using registry::Entry;
using registry::Operation;
using registry::Parameter;

/// The one function of a source. The error for several ends with `remedy`.
Entry entry_in(const Source& source, std::string_view remedy);

std::vector<std::string> operation_names();

/// The operations for which `holds` is true. A name such as `reduce` stands for its variants too.
std::vector<std::string> operations_where(const std::function<bool(const Operation&)>& holds);

/// Each option of the registry once. Its help says which operations take it.
std::vector<Option> operation_options();

std::size_t place_in(const std::vector<std::string>& names, const std::string& word,
                     const char* noun);

/// What `--word` sets a flag, a count or a choice to. Values and functions are left to the caller.
registry::Setting plain_setting(const registry::Option& option, const Arguments& arguments,
                                std::string_view word);

/// From such as `480x640`.
std::optional<detail::Shape> shape_option(const Arguments& arguments, const char* option);

}  // namespace ossicle::command

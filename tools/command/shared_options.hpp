#pragma once

#include <ossicle/context.hpp>
#include <ossicle/source.hpp>

#include "command.hpp"

namespace ossicle::command {

/// Appends `--define`, `--include`, `--entry` and `--build-options`.
std::vector<Option> with_source_options(std::vector<Option> options = {});

/// Applies them to a source.
Source configured(Source source, const Arguments& arguments);

/// A file with those options applied; `-` is standard input.
Source source_file(const std::string& path, const Arguments& arguments);

/// Appends `--devices` and `--treat-as`.
std::vector<Option> with_device_options(std::vector<Option> options = {});

/// The context that they describe, else the default one.
Context chosen_context(const Arguments& arguments, ContextOptions options = {});

}  // namespace ossicle::command

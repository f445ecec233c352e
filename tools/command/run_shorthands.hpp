#pragma once

#include <map>

#include "call_options.hpp"

// `run` takes every operation by its name in the registry. Some also have a shorter way:
//
//   stencil heat.cl grid.npy --iterate 10
// stands for
//   stencil.iterate heat.cl grid.npy --steps 10
namespace ossicle::command {

/// The options that only the shorthands have.
std::vector<Option> shorthand_options();

/// What a step's name and options mean.
struct Meaning {
  const Operation* operation;
  /// The options that the step may have, each with the operation's option that it sets, or null.
  std::map<std::string, const registry::Option*> options = {};
  /// Ends the error for a function of the wrong form, if a shorthand takes another form.
  std::string other_form = {};
};

/// `outputs` is the number of files that await the step's results. Throws UsageError.
Meaning meaning_of(const std::string& name, const Arguments& words, std::size_t outputs);

}  // namespace ossicle::command

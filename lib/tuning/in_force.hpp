#pragma once

#include "tuning/format.hpp"

namespace ossicle::tuning {

/// Leaves out the names that this release does not know, since a later one may have stored them.
/// Throws ArgumentError for a value that is none of its parameter's candidates.
detail::TuningValues legal_values(const Entry& entry);

/// The legal values that the tuning file has for a device, unless `use_tuning` has given it others.
/// The file is read once, and what is wrong with it is reported once. Needs the Lock.
const detail::TuningValues& values_in_force(const Key& key);

}  // namespace ossicle::tuning

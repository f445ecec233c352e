#pragma once

#include <iosfwd>

namespace ossicle::command::tune {

/// Lists the tuning file's entries that match none of this machine's devices, if there are any.
void print_strangers(std::ostream& stream);

}  // namespace ossicle::command::tune

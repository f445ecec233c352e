#pragma once

#include <ossicle/arguments.hpp>

namespace skelcl {

using ossicle::Out;
using ossicle::out;

}  // namespace skelcl

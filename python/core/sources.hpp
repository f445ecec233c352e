#pragma once

#include <string_view>

#include <ossicle/detail/ready.hpp>

namespace ossicle::python {

/// From NumPy's kind and size, such as `f4`.
detail::ready::Numeric numeric(std::string_view code);

}  // namespace ossicle::python

#include <ossicle/detail/shape.hpp>

#include <cstdint>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::detail {

Shape checked(Shape shape) {
  std::int64_t size = 1;
  for (const std::size_t extent : {shape.planes, shape.rows, shape.columns}) {
    if (__builtin_mul_overflow(size, std::max<std::size_t>(extent, 1), &size)) {
      throw ArgumentError(text("a size of ", to_string(shape), " is more than 2^63 - 1 elements"));
    }
  }
  return shape;
}

std::string to_string(const Shape& shape) {
  return text(shape.rank > 2 ? text(shape.planes, " x ") : "",
              shape.rank > 1 ? text(shape.rows, " x ") : "", shape.columns);
}

void check_index(const char* what, std::size_t index, std::size_t extent) {
  if (index < extent) return;
  throw ArgumentError(extent == 0 ? "the container is empty"
                                  : text(what, ' ', index, " is out of range: there are ", extent));
}

}  // namespace ossicle::detail

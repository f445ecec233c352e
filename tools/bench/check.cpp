#include "check.hpp"

#include <cstring>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

template <class... Parts>
[[noreturn]] void wrong(const Parts&... parts) {
  std::ostringstream message;
  message.precision(9);
  message << "wrong result: ";
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

template <class T>
T value_in(Bytes result) {
  require_size(result, sizeof(T));
  T value;
  std::memcpy(&value, result.data(), sizeof(T));
  return value;
}

}  // namespace

void require_size(Bytes result, std::size_t bytes) {
  if (result.size() != bytes) wrong(result.size(), " bytes instead of ", bytes);
}

void wrong_element(std::size_t index, float found, float expected) {
  wrong("element ", index, " is ", found, " instead of ", expected);
}

Check equals(float expected) {
  return [expected](Bytes result) {
    const auto found = value_in<float>(result);
    if (found != expected) wrong(found, " instead of ", expected);
  };
}

Check equals(Affine expected) {
  return [expected](Bytes result) {
    const auto found = value_in<Affine>(result);
    if (found.scale != expected.scale || found.shift != expected.shift) {
      wrong(found.scale, " v + ", found.shift, " instead of ", expected.scale, " v + ",
            expected.shift);
    }
  };
}

}  // namespace bench

#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <pvsutil/Logger.h>

namespace pvsutil::detail {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks the format this way.
[[gnu::format(printf, 1, 2)]] inline std::string formatted(const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  const int length = std::vsnprintf(nullptr, 0, format, values);
  va_end(values);
  std::string text(static_cast<std::size_t>(std::max(length, 0)), '\0');
  va_start(values, format);
  std::vsnprintf(text.data(), text.size() + 1, format, values);
  va_end(values);
  return text;
}

}  // namespace pvsutil::detail

#ifdef NDEBUG
#define ASSERT(...) static_cast<void>(0)
#define ASSERT_MESSAGE(condition, ...) static_cast<void>(0)
#define ONLY_IN_DEBUG(...)
#else
#define PVSUTIL_FAIL(...) (LOG_ERROR("assertion failed: ", __VA_ARGS__), ::std::abort())
#define ASSERT(...) ((__VA_ARGS__) ? static_cast<void>(0) : PVSUTIL_FAIL(#__VA_ARGS__))
#define ASSERT_MESSAGE(condition, ...) \
  ((condition) ? static_cast<void>(0)  \
               : PVSUTIL_FAIL(#condition, ": ", ::pvsutil::detail::formatted(__VA_ARGS__)))
#define ONLY_IN_DEBUG(...) __VA_ARGS__
#endif

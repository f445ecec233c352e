#pragma once

#include <cstdint>
#include <cstdio>

#include "support/text.hpp"

namespace ossicle {

enum class LogLevel : std::uint8_t { off, events, source };

/// From `OSSICLE_LOG`.
inline LogLevel log_level() {
  static const LogLevel level = [] {
    const std::string value = lower_case(environment("OSSICLE_LOG"));
    if (value.empty() || value == "0" || value == "off") return LogLevel::off;
    return value == "source" ? LogLevel::source : LogLevel::events;
  }();
  return level;
}

inline bool logging() { return log_level() != LogLevel::off; }

template <class... Parts>
void log(const Parts&... parts) {
  if (logging()) std::fputs(text("ossicle: ", parts..., '\n').c_str(), stderr);
}

}  // namespace ossicle

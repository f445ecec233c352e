#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <sstream>
#include <string_view>

// SkelCL's utility library, for the programs that include it.
namespace pvsutil {

/// Writes whole lines, also from several threads.
class Logger {
 public:
  struct Severity {
    enum Type : std::uint8_t { LogAlways, Error, Warning, Info, Debug, DebugInfo };
  };

  constexpr Logger() = default;
  Logger(std::ostream& stream, Severity::Type level) : stream_(&stream), level_(level) {}

  void setOutput(std::ostream& stream) { stream_ = &stream; }
  std::ostream& output() const { return *stream_; }
  /// Shows the messages of this level and of the more severe ones.
  void setLoggingLevel(Severity::Type level) { level_ = level; }

  template <class... Values>
  void log(Severity::Type level, std::string_view file, int line, Values&&... values) {
    if (level > level_) return;
    constexpr std::array names{"LOG", "ERROR", "WARNING", "INFO", "DEBUG", "DEBUG INFO"};
    std::ostringstream text;
    text << '[' << names.at(level) << ' ' << file.substr(file.rfind('/') + 1) << ':' << line
         << "] ";
    (text << ... << values) << '\n';
    const std::scoped_lock lock(writing_);
    output() << text.str() << std::flush;
  }

 private:
  static inline std::mutex writing_;

  std::atomic<std::ostream*> stream_ = &std::clog;
  std::atomic<Severity::Type> level_ = Severity::Info;
};

[[gnu::visibility("default")]] constinit inline Logger defaultLogger;

}  // namespace pvsutil

#define LOG(level, ...) ::pvsutil::defaultLogger.log(level, __FILE__, __LINE__, __VA_ARGS__)
#define LOG_ERROR(...) LOG(::pvsutil::Logger::Severity::Error, __VA_ARGS__)
#define LOG_WARNING(...) LOG(::pvsutil::Logger::Severity::Warning, __VA_ARGS__)
#define LOG_INFO(...) LOG(::pvsutil::Logger::Severity::Info, __VA_ARGS__)

#ifdef NDEBUG
#define LOG_DEBUG(...) static_cast<void>(0)
#define LOG_DEBUG_INFO(...) static_cast<void>(0)
#else
#define LOG_DEBUG(...) LOG(::pvsutil::Logger::Severity::Debug, __VA_ARGS__)
#define LOG_DEBUG_INFO(...) LOG(::pvsutil::Logger::Severity::DebugInfo, __VA_ARGS__)
#endif

#define ABORT_WITH_ERROR(...) (LOG_ERROR(__VA_ARGS__), ::std::exit(EXIT_FAILURE))

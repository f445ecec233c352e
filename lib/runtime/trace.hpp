#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names
struct _cl_event;
struct _cl_kernel;
// NOLINTEND(bugprone-reserved-identifier)

namespace ossicle::runtime {
class Device;
class Kernel;
class Queue;
struct Region;
}  // namespace ossicle::runtime

/// What `OSSICLE_TRACE` records. The inline parts test `on()`; the callers of the others do.
namespace ossicle::runtime::trace {

/// Opens the file, if one is asked for and can be written.
bool open_file();

inline bool on() {
  static const bool is_on = open_file();
  return is_on;
}

/// Nanoseconds on a clock that all processes of a machine share.
std::int64_t now();

/// Named values that describe a span.
struct Details {
  Details& add(const char* name, std::string_view value);
  Details& add(const char* name, std::uint64_t value);

  std::vector<std::pair<const char*, std::variant<std::uint64_t, std::string>>> members;
};

/// Work of this thread, from its construction to `end`.
class HostSpan {
 public:
  explicit operator bool() const { return begin_ != 0; }
  void end(const char* category, std::string_view name, const Details& details = {}) const;

 private:
  std::int64_t begin_ = on() ? now() : 0;
};

/// Explains this thread's copies and builds while it lives. Each part may be null, and of nested
/// reasons the outermost counts.
class Cause {
 public:
  explicit Cause(const char* reason, const std::string* subject = nullptr) {
    if (on()) enter(reason, subject);
  }
  Cause(const Cause&) = delete;
  Cause& operator=(const Cause&) = delete;
  ~Cause() {
    if (entered_) leave();
  }

  static const char* reason();
  /// The user's functions that the work is for.
  static const std::string* subject();

 private:
  void enter(const char* reason, const std::string* subject);
  void leave() const;

  bool entered_ = false;
  const char* outer_reason_ = nullptr;
  const std::string* outer_subject_ = nullptr;
};

/// The user's functions that a kernel last stood for. It needs the Lock.
std::string& subject_of(const Kernel& kernel);

_cl_event** next_event();
/// The place for the event of an OpenCL command that is about to be enqueued; null without a trace.
/// The next of the three calls below makes one span of this thread's events so far.
inline _cl_event** event() { return on() ? next_event() : nullptr; }

void launched(const Device& device, const Kernel& kernel, _cl_kernel* handle,
              const std::array<std::size_t, 3>& items, const std::size_t* group);
void copied(const Device& device, const Queue& queue, const Region& from, const Region& to);
void cleared(const Region& region);

void copied_on_host(const HostSpan& span, std::size_t bytes);

/// Writes out the commands that have ended, and lets go of their events.
void collect();

}  // namespace ossicle::runtime::trace

#include "runtime/trace.hpp"

#include <atomic>
#include <chrono>
#include <map>

#include "runtime/trace_file.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace ossicle::runtime::trace {
namespace {

// Plain values, which outlast a thread's destructors.
thread_local const char* current_reason = nullptr;
thread_local const std::string* current_subject = nullptr;
thread_local std::uint64_t thread_track = 0;

}  // namespace

bool open_file() { return File::get() != nullptr; }

std::int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Details& Details::add(const char* name, std::string_view value) {
  members.emplace_back(name, as_utf8(value));
  return *this;
}

Details& Details::add(const char* name, std::uint64_t value) {
  members.emplace_back(name, value);
  return *this;
}

void HostSpan::end(const char* category, std::string_view name, const Details& details) const {
  static std::atomic<int> threads = 0;
  const std::int64_t end = now();
  File& file = *File::get();
  if (thread_track == 0) thread_track = file.add_track(text("host thread ", threads++));
  file.add_span(thread_track, begin_, end, category, name, details);
}

void Cause::enter(const char* reason, const std::string* subject) {
  entered_ = true;
  outer_reason_ = current_reason;
  outer_subject_ = current_subject;
  if (current_reason == nullptr) current_reason = reason;
  if (subject != nullptr) current_subject = subject;
}

void Cause::leave() const {
  current_reason = outer_reason_;
  current_subject = outer_subject_;
}

const char* Cause::reason() { return current_reason; }

const std::string* Cause::subject() { return current_subject; }

void copied_on_host(const HostSpan& span, std::size_t bytes) {
  const char* reason = current_reason != nullptr ? current_reason : "regrouping";
  Details details;
  details.add("reason", reason).add("bytes", bytes).add("from", "host").add("to", "host");
  span.end("transfer", text("copy: ", reason), details);
}

std::string& subject_of(const Kernel& kernel) {
  static auto* const subjects = new std::map<const Kernel*, std::string>;
  return (*subjects)[&kernel];
}

}  // namespace ossicle::runtime::trace

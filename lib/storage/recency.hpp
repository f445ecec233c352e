#pragma once

#include <boost/intrusive/list.hpp>
#include <cstdint>

// What decides which copies a full device gives up. All of it needs the Lock.
namespace ossicle::storage {

/// Each of these is on one list for as long as it lives, wherever its contents are moved.
class Listed : public boost::intrusive::list_base_hook<
                   boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  using List = boost::intrusive::list<Listed, boost::intrusive::constant_time_size<false>>;

  Listed() noexcept { all().push_back(*this); }
  Listed(Listed&& /*other*/) noexcept : Listed() {}
  Listed& operator=(Listed&& /*other*/) noexcept { return *this; }
  ~Listed() = default;

  static List& all();
};

/// Counts the uses of copies.
inline std::uint64_t last_use = 0;

/// While one lives, the copies that have been used since it began stay where they are.
class Pin {
 public:
  Pin() : outer_(first_) { first_ = std::min(first_, last_use + 1); }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() { first_ = outer_; }

  static bool holds(std::uint64_t use) { return use >= first_; }

 private:
  static inline std::uint64_t first_ = UINT64_MAX;
  std::uint64_t outer_;
};

/// Several launches may share out the overwriting of one range. So what has been written during a
/// Job, and then evicted, is fetched again even for that. Jobs that overlap in time count as one.
class Job {
 public:
  Job() { number_ += running_++ == 0 ? 1 : 0; }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { --running_; }

  /// 0 if there is none.
  static std::uint64_t current() { return running_ > 0 ? number_ : 0; }

 private:
  static inline std::uint64_t number_ = 0;
  static inline std::size_t running_ = 0;
};

}  // namespace ossicle::storage

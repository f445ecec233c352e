#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

// The tests define some of OpenCL's functions themselves, which puts them between Ossicle and the
// real driver.

namespace ossicle::test {

enum class Fault : std::uint8_t {
  allocation,  ///< of a buffer, image or queue
  build,       ///< of a program or kernel
  enqueue,     ///< a kernel's argument, or any command but a read
  read,        ///< a read, or a wait
};

/// While it lives, the driver lets `spared` calls of this kind pass and fails the next. If it
/// `lasts`, all after that fail too. It counts the calls of all threads.
class FaultyDriver {
 public:
  FaultyDriver(Fault kind, std::size_t spared, bool lasts);
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();

  bool has_failed() const { return calls_ > spared_; }
  /// Counts a call.
  bool fails(Fault kind);

 private:
  Fault kind_;
  std::size_t spared_;
  bool lasts_;
  std::atomic<std::size_t> calls_ = 0;
};

enum class Threads : std::uint8_t { this_one, all };

/// While it lives, `action` runs inside each build, or each wait, of the driver.
class Meanwhile {
 public:
  Meanwhile(Fault kind, std::function<void()> action, Threads threads = Threads::this_one);
  Meanwhile(const Meanwhile&) = delete;
  Meanwhile& operator=(const Meanwhile&) = delete;
  ~Meanwhile();

  void run_in(Fault kind) const {
    if (kind == kind_) action_();
  }

 private:
  Fault kind_;
  std::function<void()> action_;
};

/// The references that the process holds to OpenCL buffers and images.
std::ptrdiff_t memory_references();

}  // namespace ossicle::test

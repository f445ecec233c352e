#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/doubts.hpp"
#include "runtime/memory.hpp"

namespace ossicle::runtime {

/// Where the kernels of one queue note failed checks. Each checked function of a launch gets a
/// record of its own, which stays zero unless it fails, so a launch needs no further command. The
/// records lie in pages. A full page is fetched in the background, and the open one when the host
/// is about to wait anyway. All of this needs the Lock.
class FaultLog {
 public:
  struct Record {
    std::uint32_t site, kind;
    std::int64_t index, size, unused;
  };

  /// Knows the places of one function's checks.
  class Explainer {
   public:
    virtual std::exception_ptr explain(const Record& record) const = 0;

   protected:
    ~Explainer() = default;
  };

  /// A buffer of zeros, then records, then a sink; both take bad accesses. Offsets are in bytes.
  struct Place {
    Region buffer;
    std::size_t first_record;
    std::size_t sink;
  };

  static FaultLog& of(const Device& device);
  /// Reads the last answers of a queue that is about to go.
  static void close(Queue& queue);

  explicit FaultLog(Queue& queue);
  ~FaultLog();

  /// Takes this many records, for the launch that is enqueued next.
  Place reserve(Device& device, std::size_t records, std::size_t spare_bytes);
  /// For one of those.
  Doubts watch(const Device& device, std::size_t record,
               std::shared_ptr<const Explainer> explainer);

  /// Has the records so far sent to the host.
  Fence ask();
  /// Takes in the answers that have come, on all queues.
  static void read_all_answers();

  /// The number that the next verdict gets.
  static std::uint64_t next_number();
  /// Keeps `throw_unreported` silent about the verdicts from that number on.
  static void excuse_since(std::uint64_t number);

  /// Asks the queues of these devices, or all if null.
  static Fences ask_all(const DeviceSet* devices);
  /// Throws the first failure on these devices that the program has not been told of.
  static void throw_unreported(const DeviceSet& devices);

 private:
  struct Page;
  struct Watch {
    std::shared_ptr<Verdict> verdict;
    std::size_t record;
    std::shared_ptr<const Explainer> explainer;
    /// Stands for the context.
    std::weak_ptr<const Stats> context;
  };

  void open_page(Device& device, std::size_t spare_bytes);
  /// Returns whether there were any.
  bool read_answers();

  Queue& queue_;
  /// The last is open.
  std::deque<std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Page>> idle_;
  std::size_t reserved_ = 0;
  std::vector<Watch> failed_;
};

}  // namespace ossicle::runtime

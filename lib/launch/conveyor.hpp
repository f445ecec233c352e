#pragma once

#include <functional>

#include "ir/call.hpp"
#include "runtime/copy_team.hpp"

namespace ossicle::graph {

/// How the call that this thread is running goes beyond a device's limits.
enum class Chunking : std::uint8_t {
  none,
  pieces,    ///< it fits the memory, but not one buffer; its parts stay on the device
  streamed,  ///< its parts take turns on the device
  on_host,   ///< the same for a call that then rearranges its elements on the host
};

Chunking chunking();
inline bool is_streaming() { return chunking() == Chunking::streamed; }

/// Elements that a device is about to read.
struct Need {
  Value* value;
  runtime::Device* device;
  Range range;
  Range extent = {};
};
using Needs = SmallVector<Need>;

/// Carries the chunks of one call. While a kernel runs, it fetches what the next one reads, and
/// sends to the host what the last one has written.
class Conveyor {
 public:
  /// It is this thread's while it lives. `reads` gives what a part of the call reads.
  Conveyor(Chunking how, const Call& call,
           std::function<Needs(const storage::Part&)> reads = nullptr);
  Conveyor(const Conveyor&) = delete;
  Conveyor& operator=(const Conveyor&) = delete;
  ~Conveyor();

  /// Null unless there are chunks.
  static Conveyor* current();

  /// For work that takes several launches for each chunk. The transfers follow the last of those,
  /// so that the device has work meanwhile, but wait only for the turns before.
  void in_turn(std::size_t count, const std::function<Needs(std::size_t)>& needs,
               const std::function<void(std::size_t)>& work);

  /// Sends elements to the host beside a later kernel, unless the value is gone by then.
  void send(Value& value, Range range);

  /// The steps around launch `k` of a list. The last two need one Pin.
  void report(std::size_t k, std::size_t count, runtime::Device& device);
  void before_kernel(runtime::Device& device) const;
  void after_kernel(const Needs& next, const Needs& written);

  friend Chunking chunking();
  friend void in_turn(const storage::Partition& parts,
                      const std::function<void(const storage::Partition&)>& work);

 private:
  struct Parcel {
    std::weak_ptr<Value> value;
    Range range;
  };

  void show(std::size_t k, std::size_t count, runtime::Device& device);
  /// Takes the buffers for the next turn, before this one's later kernels can leave them in use.
  void reserve();
  void exchange(const Needs& needs, const std::vector<Parcel>& parcels);

  Conveyor* outer_;
  Chunking how_;
  const Call& call_;
  std::function<Needs(const storage::Part&)> reads_;
  bool is_in_turn_ = false;
  bool has_launched_in_turn_ = false;
  /// What the next turn reads, what this one has written so far, and what can go.
  Needs expected_;
  std::vector<Parcel> held_;
  std::vector<Parcel> outgoing_;
  runtime::Fences shown_;
  runtime::CopyTeam team_;
};

/// Calls `work` with all parts, or if the call is streamed with one after the other.
void in_turn(const storage::Partition& parts,
             const std::function<void(const storage::Partition&)>& work);

}  // namespace ossicle::graph

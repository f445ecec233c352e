#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "runtime/fence.hpp"
#include "support/range.hpp"

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace ossicle {
struct ImageLayout;
}

namespace ossicle::runtime {

class Device;
class Hardware;

/// Null for a plain buffer.
using Layout = std::shared_ptr<const ImageLayout>;

enum class Use : std::uint8_t { read, write };

/// Bytes on the host or on one device, and the commands that are still using them.
class Memory {
 public:
  /// Both return null if there is no room.
  static std::unique_ptr<Memory> on_host(std::size_t size);
  static std::unique_ptr<Memory> on_device(Device& device, std::size_t size, const Layout& image);

  /// A buffer or image that exists already. It is retained.
  static std::unique_ptr<Memory> around(_cl_mem* object, Device& device, std::size_t size,
                                        const Layout& image);

  /// Host memory that someone else allocated. `owner`, if any, is kept until the commands end.
  static std::unique_ptr<Memory> foreign(std::byte* data, std::size_t size,
                                         std::shared_ptr<void> owner);

  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  std::size_t size() const { return size_; }
  /// Null for a device's memory.
  std::byte* host() const { return host_; }
  /// Set if it is an OpenCL image. Its bytes are then counted as if its rows had no gaps.
  const Layout& image() const { return image_; }

  /// Set for an object whose flags, such as CL_MEM_HOST_NO_ACCESS, bar the host from some
  /// transfers.
  bool bars_host = false;

  /// An OpenCL buffer through which a device reaches some bytes.
  struct Window {
    _cl_mem* buffer;
    /// Identifies that buffer for good, whereas a driver uses a handle again. It is never 0.
    std::uint64_t serial;
    /// Where the bytes begin in it.
    std::size_t offset;
  };
  /// Host memory has one for each device that shares it, or several if it is too large for one.
  Window window(const Device& device, Range bytes);
  /// For a device's own memory.
  _cl_mem* buffer() const { return views_[0].buffer; }
  /// Releases the buffers through which this hardware has reached host memory.
  void forget(const Hardware& hardware);

  /// The commands that must end before `bytes` are used in this way.
  Fences conflicts(Range bytes, Use use);
  /// Makes the next command of `queue` wait for them.
  void order(Queue& queue, Range bytes, Use use);
  void record(const Fence& fence, Range bytes, Use use);

 private:
  struct Pending {
    Fence fence;
    Range bytes;
    Use use;
  };
  struct View {
    Hardware* hardware;
    _cl_mem* buffer;
    /// Counted from the page that the memory begins in.
    Range bytes;
    std::uint64_t serial = next_serial();
  };

  static std::uint64_t next_serial();
  const View& share(const Device& device, Range bytes);

  Memory(std::byte* host, std::size_t size, std::shared_ptr<void> owner)
      : size_(size), host_(host), owner_(std::move(owner)) {}

  std::size_t size_;
  std::byte* host_;
  std::shared_ptr<void> owner_;
  Layout image_;
  SmallVector<View, 1> views_;
  SmallVector<Pending, 2> pending_;  // from old to new; a few for each queue and use
};

/// Some bytes of a Memory. `device` is the owner, or null for the host.
struct Region {
  Memory* memory = nullptr;
  Device* device = nullptr;
  Range bytes;
};

/// A download that is set up under the Lock and waited for outside it. Waiting first and
/// downloading then would take two trips to the device, which shows next to a short kernel.
class Peek {
 public:
  Peek(std::shared_ptr<Memory> memory, const Region& from);
  Peek(const Peek&) = delete;
  Peek& operator=(const Peek&) = delete;
  ~Peek();

  void read(void* to);

 private:
  std::shared_ptr<Memory> memory_;
  std::shared_ptr<Device> device_;
  _cl_mem* buffer_;
  Range bytes_;
  bool was_read_ = false;
};

/// For memory that the caller can use through the device's queue. `take_back` makes other queues
/// and the host wait for what is in that queue now; `hand_over` makes that queue wait for the
/// others.
void take_back(Device& device, const Region& region, Use use);
void hand_over(Device& device, const Region& region);

/// Repeats an element all over a region. At most one element crosses the bus.
void fill(const Region& region, std::span<const std::byte> element);
/// Sets a region to zeros. Its bounds must be multiples of 4.
void clear(const Region& region);

/// `aside` uses the devices' side queues, and so can overlap with kernels.
enum class Route : std::uint8_t { in_line, aside };

/// Lets later transfers on the side queue start once the device's commands so far have run,
/// whatever is enqueued in between.
void branch_off(Device& device);

/// Copies between any two regions of one size, after the commands that conflict with it, and
/// counts it in Stats. The copy may still be running on return; the memories remember it.
void transfer(const Region& from, const Region& to, Route route = Route::in_line);

struct Move {
  Region from;
  Region to;
};

/// Transfers between the host and one device, in both directions at once and beside its kernels.
/// Call `branch_off_both` before enqueuing the kernels that it should not wait for.
void exchange(Device& device, std::span<const Move> moves);
void branch_off_both(Device& device);

}  // namespace ossicle::runtime

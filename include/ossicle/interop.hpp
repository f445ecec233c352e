#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <ossicle/context.hpp>
#include <ossicle/image.hpp>

// As in <CL/cl.h>. Including that would fix the program's OpenCL version and deprecations.
// NOLINTBEGIN(bugprone-reserved-identifier)
using cl_command_queue = struct _cl_command_queue*;
using cl_context = struct _cl_context*;
using cl_device_id = struct _cl_device_id*;
using cl_event = struct _cl_event*;
using cl_mem = struct _cl_mem*;
// NOLINTEND(bugprone-reserved-identifier)

namespace ossicle {

namespace graph {
struct Value;
}
namespace runtime {
class Device;
}

namespace detail {

OSSICLE_API Array adopt_buffer(const Type& type, Shape shape, cl_mem buffer, std::size_t offset);

template <class T, int Rank>
ContainerOf<T, Rank> adopted(Shape shape, cl_mem buffer, std::size_t offset) {
  ContainerOf<T, Rank> container;
  array_of(container) = adopt_buffer(type_of<T>(), shape, buffer, offset);
  return container;
}

}  // namespace detail

/// Shares contexts, queues and memory with other OpenCL code, and copies nothing. Ossicle retains
/// what it adopts for as long as it needs it, and never takes over the caller's reference.
///
/// Shared memory belongs to the queue of one device. A call on it is enqueued at once, sees what
/// was in that queue before, and is seen by what follows there. Other queues need events.
namespace interop {

/// A Context of all devices of an OpenCL context, with queues of its own.
OSSICLE_API Context adopt_context(cl_context context, const ContextOptions& options = {});

/// A Context with one device for each queue, which must be in order.
OSSICLE_API Context adopt_queues(std::span<const cl_command_queue> queues,
                                 const ContextOptions& options = {});
inline Context adopt_queue(cl_command_queue queue, const ContextOptions& options = {}) {
  return adopt_queues({&queue, 1}, options);
}

/// A container that works in a buffer, from the byte `offset` on. It belongs to the first device of
/// the current Context that is in the buffer's OpenCL context. It cannot be resized, gives the host
/// no mutable pointer, and downloads anew for each const one. Assigning to it writes the buffer.
template <class T>
Vector<T> adopt_vector(cl_mem buffer, std::size_t size, std::size_t offset = 0) {
  return detail::adopted<T, 1>({1, 1, 1, size}, buffer, offset);
}
template <class T>
Matrix<T> adopt_matrix(cl_mem buffer, std::size_t rows, std::size_t columns,
                       std::size_t offset = 0) {
  return detail::adopted<T, 2>({2, 1, rows, columns}, buffer, offset);
}
template <class T>
Volume<T> adopt_volume(cl_mem buffer, std::size_t planes, std::size_t rows, std::size_t columns,
                       std::size_t offset = 0) {
  return detail::adopted<T, 3>({3, planes, rows, columns}, buffer, offset);
}

/// Likewise an Image2D, Image3D or Image2DArray, with the object's size and format.
template <std::derived_from<Image> I = Image2D>
I adopt_image(cl_mem object) {
  I image;
  detail::adopt_image(image, object);
  return image;
}

/// Holds a reference to an OpenCL event.
using Event = std::shared_ptr<_cl_event>;

/// One device of a Context as OpenCL knows it. The handles last at least as long as this object.
class OSSICLE_API Handles {
 public:
  explicit Handles(std::size_t device = 0, const Context& context = Context::current());

  cl_context context() const;
  cl_device_id device() const;
  cl_command_queue queue() const;

  /// An event that completes once all that is in the queue now has run.
  Event mark() const;
  /// Makes all that is enqueued from now on wait for an event. Only for one from another OpenCL
  /// context does the host wait instead.
  void wait_for(cl_event event) const;

 protected:
  const std::shared_ptr<runtime::Device>& owner() const { return device_; }

 private:
  std::shared_ptr<runtime::Device> device_;
};

/// Lends a container, slice or image to other OpenCL code, whole and on one device of the current
/// Context. Until `release`, the container behaves like an adopted one.
class OSSICLE_API Export : public Handles {
 public:
  /// For reading: neither side may write.
  template <class T, int Rank>
  explicit Export(const Container<T, Rank>& container, std::size_t device = 0)
      : Export(detail::reading(array_of(container)), device) {}
  explicit Export(const Image& image, std::size_t device = 0)
      : Export(as_argument(image), device) {}
  /// For reading and writing.
  template <class C>
  explicit Export(Out<C> target, std::size_t device = 0)
      : Export(detail::argument(target), device) {}

  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export();

  /// The buffer or image. It is null without elements, and after `release`.
  cl_mem memory() const { return memory_; }
  /// Where the elements are in the buffer, in bytes.
  std::size_t offset() const { return offset_; }

  /// Ends the loan. Later use of the memory follows what is in the queue now, and `done`.
  void release(cl_event done = nullptr);

 protected:
  Export(const detail::Argument& argument, std::size_t device);

 private:
  std::shared_ptr<graph::Value> value_;
  cl_mem memory_ = nullptr;
  std::size_t offset_ = 0;
};

}  // namespace interop
}  // namespace ossicle

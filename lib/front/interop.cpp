#include <ossicle/interop.hpp>

#include <utility>

#include "front/adopted_context.hpp"
#include "runtime/process.hpp"
#include "runtime/sharing.hpp"
#include "schedule/compute.hpp"
#include "schedule/showing.hpp"
#include "schedule/submit.hpp"
#include "support/log.hpp"
#include "support/pixels.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

using detail::Array;
using detail::ArrayAccess;
using graph::Value;
using runtime::Lock;

runtime::Adopted adopt(cl_mem object) {
  return runtime::adopt_memory(object, *devices_of(Context::current()));
}

Array array_in(const runtime::Adopted& adopted, const Type& type, detail::Shape shape,
               std::size_t offset) {
  Array array(type, shape);
  Value* value = ArrayAccess::value(array);
  if (value == nullptr) return array;
  value->storage = storage::Storage(type.size, shape.size(), adopted.memory->image());
  value->storage.anchor(*adopted.device, adopted.memory, offset);
  value->loan.emplace();
  value->loan->read_only = !adopted.writable;
  value->loan->shared = {.device = adopted.device->shared_from_this(),
                         .elements = {0, shape.size()},
                         .object = adopted.root,
                         .first_byte = adopted.first_byte + offset,
                         .write_only = !adopted.readable};
  return array;
}

/// Starts a further loan of a whole container.
void lend(Value& value, std::size_t size, const std::shared_ptr<runtime::Device>& device,
          bool writing) {
  if (value.is_spread()) {
    throw ArgumentError("cannot export a container that is spread over several ranks");
  }
  if (value.loan) {
    if (!value.is_shared())
      throw ArgumentError("cannot export borrowed host memory. Copy it first");
    if (value.loan->shared->device != device) {
      throw ArgumentError("cannot export memory that is adopted or exported on another device");
    }
    if (writing && value.loan->shared->frozen) {
      graph::compute_readers(value);
      value.loan->read_only = value.loan->shared->frozen = false;
      value.return_loan(true);
    }
    if (writing && value.loan->read_only) {
      throw ArgumentError(text("cannot export a container that ", value.loan->why_read_only()));
    }
    ++value.loan->shared->holders;
    return;
  }
  graph::compute(value);
  if (writing) graph::compute_readers(value);
  const runtime::Region region = value.storage.anchor(*device, {0, size});
  const runtime::Memory::Window window = region.memory->window(*device, region.bytes);
  value.loan.emplace();
  value.loan->read_only = !writing;
  value.loan->shared = {.device = device,
                        .elements = {0, size},
                        .object = window.buffer,
                        .first_byte = window.offset,
                        .frozen = !writing};
  value.writable = nullptr;
  value.return_loan(writing);
}

}  // namespace

Array detail::adopt_buffer(const Type& type, Shape shape, cl_mem buffer, std::size_t offset) {
  const Lock lock;
  const runtime::Adopted adopted = adopt(buffer);
  const auto refuse = [&](const std::string& cause) {
    throw ArgumentError(
        text("cannot adopt a buffer as ", to_string(shape), " of ", type.name, ": ", cause));
  };
  const std::size_t size = adopted.memory->size();
  if (adopted.memory->image()) refuse("it is an image. Use adopt_image");
  if (!adopted.readable) refuse("it is CL_MEM_WRITE_ONLY, and kernels may read their outputs");
  if (offset % type.alignment != 0) {
    refuse(text("the offset, ", offset, " bytes, is not a multiple of ", type.alignment));
  }
  if (offset > size || checked(shape).size() > (size - offset) / type.size) {
    refuse(text("it has only ", size, " bytes",
                offset > 0 ? text(", and the elements begin at ", offset) : ""));
  }
  return array_in(adopted, type, shape, offset);
}

void detail::adopt_image(Image& image, cl_mem object) {
  const Lock lock;
  const runtime::Adopted adopted = adopt(object);
  const runtime::Layout& layout = adopted.memory->image();
  if (!layout || layout->kind != image.form_.kind) {
    throw ArgumentError(text("cannot adopt ",
                             layout ? text("an ", class_name(layout->kind)) : "a buffer", " as an ",
                             class_name(image.form_.kind)));
  }
  image.array_ = array_in(adopted, pixel_type(layout->format), layout->shape, 0);
  image.form_.format = layout->format;
}

namespace interop {

Context adopt_context(cl_context context, const ContextOptions& options) {
  const Lock lock;
  return AdoptedContext(runtime::devices_in(context, options));
}

Context adopt_queues(std::span<const cl_command_queue> queues, const ContextOptions& options) {
  const Lock lock;
  return AdoptedContext(runtime::devices_behind(queues, options));
}

Handles::Handles(std::size_t device, const Context& context) {
  detail::check_index("device", device, context.device_count());
  device_ = (*devices_of(context))[device].shared_from_this();
}

cl_context Handles::context() const { return runtime::context_handle(*device_); }

cl_device_id Handles::device() const { return runtime::device_handle(*device_); }

cl_command_queue Handles::queue() const { return runtime::queue_handle(*device_); }

Event Handles::mark() const {
  const Lock lock;
  return runtime::mark(*device_);
}

void Handles::wait_for(cl_event event) const {
  const Lock lock;
  runtime::follow(*device_, event);
}

Export::Export(const detail::Argument& argument, std::size_t device) : Handles(device) {
  if (argument.shape->size() == 0) return;
  const Lock lock;
  const Array& array = *argument.array;
  const bool writing = argument.target != nullptr;
  if (writing) graph::leave_shown_elements(array);
  if (array.is_slice()) graph::attach(array, 1, writing);
  Value& value = *ArrayAccess::value(array);
  lend(value.whole(), ArrayAccess::whole(array).shape().size(), owner(), writing);
  value_ = value.whole().shared_from_this();
  const runtime::Region region =
      value.storage.prepare(owner().get(), {0, array.shape().size()}, storage::Access::overwrite);
  const runtime::Memory::Window window = region.memory->window(*owner(), region.bytes);
  memory_ = window.buffer;
  offset_ = window.offset;
}

Export::~Export() {
  try {
    release();
  } catch (const Error& error) {
    log("at the end of an export: ", error.what());
  }
}

void Export::release(cl_event done) {
  const Lock lock;
  wait_for(done);
  const std::shared_ptr<Value> value = std::move(value_);
  memory_ = nullptr;
  if (!value) return;
  value->take_loan();
  if (--value->loan->shared->holders > 0) return;
  value->loan.reset();
  for (const auto& [place, view] : value->views) view->loan.reset();
  value->storage.weigh_anchor();
  graph::return_to_spans(*value);
}

}  // namespace interop
}  // namespace ossicle

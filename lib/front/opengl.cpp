#include <ossicle/opengl.hpp>

#include "front/adopted_context.hpp"
#include "runtime/gl_sharing.hpp"
#include "runtime/process.hpp"
#include "value/array_access.hpp"

namespace ossicle {
namespace {

using detail::Array;
using interop::Route;
using runtime::Lock;
namespace gl = runtime::gl;

struct Loan : interop::Export {
  explicit Loan(const Array& elements) : Export(detail::reading(elements), 0) {}
  using Export::owner;
};

bool is_hosts_memory(const Array& elements) {
  const Lock lock;
  const graph::Value& value = *detail::ArrayAccess::value(detail::ArrayAccess::whole(elements));
  return value.loan && !value.is_shared();
}

bool write_shared(const Array& elements, const gl::Target& target) {
  const gl::Current with = gl::current();
  if (const Lock lock; !runtime::shares((*devices_of(Context::current()))[0], with)) return false;
  const Loan loan(elements);
  gl::finish();
  const std::optional<runtime::Fence> done = [&] {
    const Lock lock;
    return runtime::copy_to_gl(*loan.owner(), loan.memory(), loan.offset(), target);
  }();
  if (!done) return false;
  done->wait();
  // Reading an element throws what the devices found wrong with the result.
  std::vector<std::byte> first(elements.type().size);
  elements.get(0, first.data());
  return true;
}

Route write(const Array& elements, const gl::Target& target) {
  if (target.bytes == 0) return Route::copied;
  // Borrowed memory cannot be lent on, and may have gaps between its rows.
  if (is_hosts_memory(elements)) return write(Array(elements), target);
  if (write_shared(elements, target)) return Route::shared;
  gl::upload(target, elements.read());
  return Route::copied;
}

}  // namespace

Context interop::share_with_opengl() {
  const gl::Current with = gl::current();
  const Context& current = Context::current();
  const Lock lock;
  const runtime::DeviceSet& devices = *devices_of(current);
  if (devices.size() > 1 || devices.transport() != nullptr || runtime::shares(devices[0], with)) {
    return current;
  }
  const auto sharing = runtime::open_for_sharing(devices[0], with, devices.options());
  return sharing ? AdoptedContext(sharing) : current;
}

Route detail::write_gl_buffer(const Array& elements, unsigned buffer, std::size_t offset) {
  return write(elements, gl::buffer(buffer, elements.type(), elements.shape(), offset));
}

Route detail::write_gl_texture(const Array& elements, unsigned texture) {
  return write(elements, gl::texture(texture, elements.type(), elements.shape()));
}

}  // namespace ossicle

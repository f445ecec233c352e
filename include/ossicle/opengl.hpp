#pragma once

#include <cstddef>
#include <cstdint>

#include <ossicle/interop.hpp>

// Results for a renderer. All of these work on the OpenGL context that is current in the calling
// thread, through EGL or GLX, and leave its state as it was. Ossicle itself does not link OpenGL.

namespace ossicle {
namespace interop {

/// How elements got to OpenGL.
enum class Route : std::uint8_t { shared, copied };

/// A Context of the current one's device that shares memory with OpenGL. If it has several devices,
/// or its driver cannot share with this OpenGL context, that is the current Context itself.
OSSICLE_API Context share_with_opengl();

}  // namespace interop

namespace detail {

OSSICLE_API interop::Route write_gl_buffer(const Array& elements, unsigned buffer,
                                           std::size_t offset);
OSSICLE_API interop::Route write_gl_texture(const Array& elements, unsigned texture);

}  // namespace detail

namespace interop {

/// Writes the elements to a buffer object that has room for them, from the byte `offset` on. They
/// stay on the device if the current Context shares with OpenGL, and else pass through the host.
/// OpenGL's next commands see them.
template <class T, int Rank>
Route write_gl_buffer(const Container<T, Rank>& elements, unsigned buffer, std::size_t offset = 0) {
  return detail::write_gl_buffer(array_of(elements), buffer, offset);
}

/// Likewise a Matrix to level 0 of a 2D texture, or a Volume to that of a 3D one. The texture has
/// the container's size, and a format that stores its elements as they are, such as `GL_RGBA32F`
/// for `float4`, or `GL_RGBA8` for `uchar4`.
template <class T, int Rank>
  requires(Rank > 1)
Route write_gl_texture(const Container<T, Rank>& elements, unsigned texture) {
  return detail::write_gl_texture(array_of(elements), texture);
}

}  // namespace interop
}  // namespace ossicle

#pragma once

#include <cstddef>

#include <ossicle/detail/shape.hpp>

#include "support/types.hpp"

// The OpenGL context that is current in this thread, through the libraries that the program has
// loaded. Without one, all of these throw ArgumentError. None needs the Lock.
namespace ossicle::runtime::gl {

struct Current {
  bool is_egl;
  void* display;
  void* context;
};
Current current();

/// A buffer or texture that has been found to fit some elements.
struct Target {
  unsigned name = 0;
  /// `GL_TEXTURE_2D` or `GL_TEXTURE_3D`, and 0 for a buffer.
  unsigned texture = 0;
  detail::Shape shape;
  std::size_t bytes = 0;
  /// Into a buffer.
  std::size_t offset = 0;
  /// How `glTexSubImage2D` calls the elements' channels, and their type.
  unsigned channels = 0, number = 0;
};

Target buffer(unsigned name, const Type& type, detail::Shape shape, std::size_t offset);
Target texture(unsigned name, const Type& type, detail::Shape shape);

void upload(const Target& target, const std::byte* elements);

/// Waits for OpenGL's commands.
void finish();

}  // namespace ossicle::runtime::gl

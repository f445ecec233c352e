#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace flow {

/// Shows the speed in the middle plane of a texture of moments. While it lives, its OpenGL context
/// is current.
class Window {
 public:
  virtual ~Window() = default;

  /// A 2D or 3D texture of `GL_RGBA32F`.
  virtual unsigned texture() const = 0;
  /// Returns false once the user has closed the window, or pressed Escape.
  virtual bool draw(std::size_t step) const = 0;
};

/// `extents` are along x, y and z, and the speed `brightest` is white.
std::unique_ptr<Window> open_window(const std::array<std::size_t, 3>& extents, double brightest);

}  // namespace flow

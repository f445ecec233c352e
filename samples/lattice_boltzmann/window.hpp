#pragma once

#include <array>
#include <cstddef>

struct GLFWwindow;

namespace flow {

/// Shows the speed in the middle plane of a texture of moments. While it lives, its OpenGL context
/// is current.
class Window {
 public:
  /// `extents` are along x, y and z, and the speed `brightest` is white.
  Window(const std::array<std::size_t, 3>& extents, double brightest);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// A 2D or 3D texture of `GL_RGBA32F`.
  unsigned texture() const { return texture_; }
  /// Returns false once the user has closed the window, or pressed Escape.
  bool draw(std::size_t step) const;

 private:
  std::array<std::size_t, 3> extents_;
  GLFWwindow* window_ = nullptr;
  unsigned texture_ = 0;
};

}  // namespace flow

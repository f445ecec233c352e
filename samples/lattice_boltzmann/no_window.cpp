// In place of window.cpp, where GLFW or OpenGL is missing.

#include <stdexcept>

#include "window.hpp"

namespace flow {

Window::Window(const std::array<std::size_t, 3>& extents, double /*brightest*/)
    : extents_(extents) {
  throw std::runtime_error("--view needs GLFW and OpenGL, but this program was built without them");
}

Window::~Window() = default;

bool Window::draw(std::size_t /*step*/) const { return false; }

}  // namespace flow

// In place of window.cpp, where GLFW or OpenGL is missing.

#include <stdexcept>

#include "window.hpp"

std::unique_ptr<flow::Window> flow::open_window(const std::array<std::size_t, 3>& /*extents*/,
                                                double /*brightest*/) {
  throw std::runtime_error("--view needs GLFW and OpenGL, but this program was built without them");
}

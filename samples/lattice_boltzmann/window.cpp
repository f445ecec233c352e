#include "window.hpp"

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "output.hpp"

namespace flow {
namespace {

// One triangle that covers the viewport.
const char* const corners = R"(
  out vec2 place;
  void main() {
    place = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2 * place - 1, 0, 1);
  })";

const char* const colours = R"(
  in vec2 place;
  out vec4 colour;
  uniform vec3 glow[5];
  uniform float brightest;
  #if RANK == 2
  uniform sampler2D moments;
  #define CELL texture(moments, place)
  #define SPEED cell.w
  #else
  uniform sampler3D moments;
  #define CELL texture(moments, vec3(place, 0.5))
  #define SPEED length(cell.yzw)
  #endif
  void main() {
    vec4 cell = CELL;
    float share = 4 * clamp(SPEED / brightest, 0, 1);
    int below = min(int(share), 3);
    colour = vec4((cell.x == 0 ? vec3(128) : mix(glow[below], glow[below + 1], share - below)) / 255, 1);
  })";

[[noreturn]] void give_up(std::string why) {
  if (const char* cause = nullptr; glfwGetError(&cause) != GLFW_NO_ERROR)
    why.append(": ").append(cause);
  glfwTerminate();
  throw std::runtime_error("--view " + why);
}

void use_program(bool is_flat, double brightest) {
  const GLuint program = glCreateProgram();
  for (const auto& [kind, text] :
       {std::pair(GL_VERTEX_SHADER, corners), {GL_FRAGMENT_SHADER, colours}}) {
    const std::array parts{"#version 150\n#define RANK ", is_flat ? "2\n" : "3\n", text};
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, parts.size(), parts.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glUseProgram(program);
  if (glGetError() != GL_NO_ERROR) give_up("cannot build its shaders");
  glUniform3fv(glGetUniformLocation(program, "glow"), 5, glow_colours[0]);
  glUniform1f(glGetUniformLocation(program, "brightest"), static_cast<float>(brightest));
  GLuint no_vertices = 0;
  glGenVertexArrays(1, &no_vertices);
  glBindVertexArray(no_vertices);
}

GLuint new_texture(const std::array<std::size_t, 3>& extents) {
  const auto along = [&](std::size_t axis) { return static_cast<GLsizei>(extents.at(axis)); };
  const GLenum target = along(2) == 1 ? GL_TEXTURE_2D : GL_TEXTURE_3D;
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(target, texture);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  if (target == GL_TEXTURE_2D) {
    glTexImage2D(target, 0, GL_RGBA32F, along(0), along(1), 0, GL_RGBA, GL_FLOAT, nullptr);
  } else {
    glTexImage3D(target, 0, GL_RGBA32F, along(0), along(1), along(2), 0, GL_RGBA, GL_FLOAT,
                 nullptr);
  }
  if (glGetError() != GL_NO_ERROR) give_up("has no room for a texture of this many cells");
  return texture;
}

/// The largest rectangle of the grid's proportions.
std::pair<int, int> fit(const std::array<std::size_t, 3>& extents, int width, int height) {
  const double ratio = static_cast<double>(extents[0]) / static_cast<double>(extents[1]);
  return {std::max(std::min(width, static_cast<int>(height * ratio)), 1),
          std::max(std::min(height, static_cast<int>(width / ratio)), 1)};
}

class GlfwWindow : public Window {
 public:
  GlfwWindow(const std::array<std::size_t, 3>& extents, double brightest);
  GlfwWindow(const GlfwWindow&) = delete;
  GlfwWindow& operator=(const GlfwWindow&) = delete;
  ~GlfwWindow() override { glfwTerminate(); }

  unsigned texture() const override { return texture_; }
  bool draw(std::size_t step) const override;

 private:
  std::array<std::size_t, 3> extents_;
  GLFWwindow* window_ = nullptr;
  unsigned texture_ = 0;
};

GlfwWindow::GlfwWindow(const std::array<std::size_t, 3>& extents, double brightest)
    : extents_(extents) {
  if (glfwInit() != GLFW_TRUE) give_up("cannot open a window");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  const auto [width, height] = fit(extents, 1200, 700);
  window_ = glfwCreateWindow(width, height, "Lattice Boltzmann flow", nullptr, nullptr);
  if (window_ == nullptr) give_up("cannot open a window");
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(0);  // waiting for the screen would slow the flow down
  glfwSetInputMode(window_, GLFW_STICKY_KEYS, GLFW_TRUE);
  use_program(extents[2] == 1, brightest);
  texture_ = new_texture(extents);
}

bool GlfwWindow::draw(std::size_t step) const {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  const auto [across, up] = fit(extents_, width, height);
  glViewport((width - across) / 2, (height - up) / 2, across, up);
  glClear(GL_COLOR_BUFFER_BIT);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glfwSwapBuffers(window_);
  glfwSetWindowTitle(window_, ("Lattice Boltzmann flow, step " + std::to_string(step)).c_str());
  glfwPollEvents();
  return glfwWindowShouldClose(window_) == 0 && glfwGetKey(window_, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}

}  // namespace

std::unique_ptr<Window> open_window(const std::array<std::size_t, 3>& extents, double brightest) {
  return std::make_unique<GlfwWindow>(extents, brightest);
}

}  // namespace flow

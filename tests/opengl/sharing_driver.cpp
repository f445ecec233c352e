#include "opengl/sharing_driver.hpp"

#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

ossicle::test::Sharing ossicle::test::sharing = Sharing::own;

namespace {

using ossicle::test::sharing;
using ossicle::test::Sharing;

struct Object {
  GLuint name = 0;
  bool is_texture = false;
  std::array<std::size_t, 3> extents{1, 1, 1};
  /// A texture has four floats a texel.
  std::vector<char> bytes = {};
  bool acquired = false;
};

std::map<cl_context, std::vector<cl_context_properties>> contexts;
std::map<cl_mem, Object> objects;

cl_int answer(const void* bytes, std::size_t size, void* value, std::size_t* size_of_value) {
  if (value != nullptr) std::memcpy(value, bytes, size);
  if (size_of_value != nullptr) *size_of_value = size;
  return CL_SUCCESS;
}

bool refuses_object(cl_context context, cl_int* status) {
  EXPECT_TRUE(contexts.contains(context));
  *status = CL_INVALID_GL_OBJECT;
  return sharing == Sharing::refuses_objects;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they vary between headers.

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* size_of_value) {
  if (name != CL_DEVICE_EXTENSIONS)
    return REAL(clGetDeviceInfo)(device, name, size, value, size_of_value);
  std::vector<char> own(1 << 16);
  REAL(clGetDeviceInfo)(device, name, own.size(), own.data(), nullptr);
  const std::string all =
      own.data() + std::string(sharing == Sharing::own ? "" : " cl_khr_gl_sharing");
  return answer(all.c_str(), all.size() + 1, value, size_of_value);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  std::map<cl_context_properties, cl_context_properties> given;
  for (const auto* at = properties; at != nullptr && *at != 0; at += 2) given[at[0]] = at[1];
  if (sharing == Sharing::own || !given.contains(CL_GL_CONTEXT_KHR)) {
    return REAL(clCreateContext)(properties, count, devices, notify, data, status);
  }
  EXPECT_EQ(given[CL_GL_CONTEXT_KHR],
            reinterpret_cast<cl_context_properties>(eglGetCurrentContext()));
  EXPECT_EQ(given[CL_EGL_DISPLAY_KHR],
            reinterpret_cast<cl_context_properties>(eglGetCurrentDisplay()));
  *status = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  if (sharing == Sharing::refuses_context) return nullptr;
  cl_context context = REAL(clCreateContext)(nullptr, count, devices, notify, data, status);
  clRetainContext(context);  // so that no other gets its address
  contexts[context].assign(properties, properties + 2 * given.size() + 1);
  return context;
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t size, void* value,
                        size_t* size_of_value) {
  if (name != CL_CONTEXT_PROPERTIES || sharing == Sharing::own) {
    return REAL(clGetContextInfo)(context, name, size, value, size_of_value);
  }
  const auto all =
      contexts.contains(context) ? contexts[context] : std::vector<cl_context_properties>{0};
  return answer(all.data(), all.size() * sizeof(cl_context_properties), value, size_of_value);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                            cl_int* status) {
  if (sharing == Sharing::own) return REAL(clCreateFromGLBuffer)(context, flags, name, status);
  if (refuses_object(context, status)) return nullptr;
  GLint size = 0;
  glGetNamedBufferParameteriv(name, GL_BUFFER_SIZE, &size);
  Object object{.name = name, .bytes = std::vector<char>(size)};
  glGetNamedBufferSubData(name, 0, size, object.bytes.data());
  cl_mem memory =
      clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size, object.bytes.data(), status);
  objects[memory] = object;
  return memory;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint level, cl_GLuint name, cl_int* status) {
  if (sharing == Sharing::own)
    return REAL(clCreateFromGLTexture)(context, flags, target, level, name, status);
  const auto ask = [&](GLenum what) {
    GLint value = 0;
    glGetTextureLevelParameteriv(name, level, what, &value);
    return static_cast<std::size_t>(value);
  };
  if (refuses_object(context, status) || ask(GL_TEXTURE_INTERNAL_FORMAT) != GL_RGBA32F)
    return nullptr;
  Object object{name, true, {ask(GL_TEXTURE_WIDTH), ask(GL_TEXTURE_HEIGHT), ask(GL_TEXTURE_DEPTH)}};
  const auto [width, height, depth] = object.extents;
  object.bytes.resize(16 * width * height * depth);
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_image_desc description{};
  description.image_type = target == GL_TEXTURE_2D ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
  description.image_width = width;
  description.image_height = height;
  description.image_depth = depth;
  cl_mem memory = clCreateImage(context, flags, &format, &description, nullptr, status);
  objects[memory] = object;
  return memory;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* memory,
                                 cl_uint waits, const cl_event* events, cl_event* event) {
  if (sharing == Sharing::own)
    return REAL(clEnqueueAcquireGLObjects)(queue, count, memory, waits, events, event);
  objects.at(*memory).acquired = true;
  return CL_SUCCESS;
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* memory,
                                 cl_uint waits, const cl_event* events, cl_event* event) {
  if (sharing == Sharing::own)
    return REAL(clEnqueueReleaseGLObjects)(queue, count, memory, waits, events, event);
  Object object = std::move(objects.extract(*memory).mapped());
  if (!object.acquired) return CL_INVALID_OPERATION;
  char* const bytes = object.bytes.data();
  if (!object.is_texture) {
    clEnqueueReadBuffer(queue, *memory, CL_TRUE, 0, object.bytes.size(), bytes, 0, nullptr,
                        nullptr);
    glNamedBufferSubData(object.name, 0, std::ssize(object.bytes), bytes);
    return CL_SUCCESS;
  }
  const std::array<std::size_t, 3> origin{};
  clEnqueueReadImage(queue, *memory, CL_TRUE, origin.data(), object.extents.data(), 0, 0, bytes, 0,
                     nullptr, nullptr);
  const auto extent = [&](int axis) { return static_cast<GLsizei>(object.extents.at(axis)); };
  if (extent(2) == 1) {
    glTextureSubImage2D(object.name, 0, 0, 0, extent(0), extent(1), GL_RGBA, GL_FLOAT, bytes);
  } else {
    glTextureSubImage3D(object.name, 0, 0, 0, 0, extent(0), extent(1), extent(2), GL_RGBA, GL_FLOAT,
                        bytes);
  }
  return CL_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

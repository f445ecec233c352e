// Writes to OpenGL's buffers and textures, and reads them back, in a context without a window.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <cstring>
#include <thread>

#include <gtest/gtest.h>
#include <ossicle/half.hpp>
#include <ossicle/opengl.hpp>
#include <ossicle/ossicle.hpp>

#include "lattice_boltzmann/scene.hpp"
#include "opengl/sharing_driver.hpp"

namespace ossicle::test {
namespace {

using interop::Route;
using interop::write_gl_buffer;
using interop::write_gl_texture;
using Bytes = std::vector<std::byte>;

/// The first of EGL's devices: a GPU if there is one, and else Mesa's software.
void make_a_context_current() {
  const auto list =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  ASSERT_TRUE(list != nullptr && list(1, &device, &count) && count > 0) << "EGL has no driver";
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  ASSERT_TRUE(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
  ASSERT_TRUE(context != nullptr && eglMakeCurrent(display, nullptr, nullptr, context));
}

GLuint new_buffer(std::size_t size, GLbitfield flags = GL_DYNAMIC_STORAGE_BIT) {
  GLuint name = 0;
  glCreateBuffers(1, &name);
  glNamedBufferStorage(name, static_cast<GLsizeiptr>(size), Bytes(size, std::byte{7}).data(),
                       flags);
  return name;
}

Bytes in_buffer(GLuint name, std::size_t size) {
  Bytes bytes(size);
  glGetNamedBufferSubData(name, 0, std::ssize(bytes), bytes.data());
  return bytes;
}

GLuint new_texture(GLenum format, std::size_t width, std::size_t height, std::size_t depth = 0) {
  GLuint name = 0;
  const auto w = static_cast<GLsizei>(width), h = static_cast<GLsizei>(height);
  glCreateTextures(depth == 0 ? GL_TEXTURE_2D : GL_TEXTURE_3D, 1, &name);
  depth == 0 ? glTextureStorage2D(name, 1, format, w, h)
             : glTextureStorage3D(name, 1, format, w, h, static_cast<GLsizei>(depth));
  return name;
}

Bytes in_texture(GLuint name, std::size_t size, GLenum channels = GL_RGBA, GLenum type = GL_FLOAT) {
  Bytes bytes(size);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glGetTextureImage(name, 0, channels, type, static_cast<GLsizei>(size), bytes.data());
  return bytes;
}

template <class C>
Bytes bytes_of(const C& container) {
  const auto elements = container.read();
  const auto bytes = std::as_bytes(std::span(elements.data(), elements.size()));
  return {bytes.begin(), bytes.end()};
}

template <class Call>
std::string refusal(const Call& call) {
  try {
    call();
  } catch (const ArgumentError& error) {
    return error.what();
  }
  return "no ArgumentError";
}

#define EXPECT_REFUSED(call, part) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, refusal([&] { call; }))

class OpenGl : public testing::Test {
 protected:
  void SetUp() override {
    if (eglGetCurrentContext() == nullptr) make_a_context_current();
  }
  void TearDown() override { EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}); }
};

class OpenGlDrivers : public OpenGl, public testing::WithParamInterface<Sharing> {
 protected:
  void SetUp() override {
    OpenGl::SetUp();
    sharing = GetParam();
    use_.emplace(interop::share_with_opengl());
  }

  /// With the driver's own sharing, the route depends on the machine.
  static void expect(Route route) {
    if (GetParam() == Sharing::own) {
      std::printf("The driver's own route: %s\n", route == Route::shared ? "shared" : "copied");
    } else {
      EXPECT_EQ(route, GetParam() == Sharing::works ? Route::shared : Route::copied);
    }
  }

 private:
  std::optional<Context::Scope> use_;
};

TEST_P(OpenGlDrivers, GetAFlowsMomentsIn2D) {
  auto fluid = flow::set_up<float, 2>(flow::d2q9, {flow::Scene::obstacle, 2, 15, 10, 0.1});
  const GLuint buffer = new_buffer(16UL * 62 * 17), texture = new_texture(GL_RGBA32F, 62, 17);
  for (int frame = 0; frame < 2; ++frame) {
    fluid.advance(5);
    expect(write_gl_buffer(fluid.moments(), buffer));
    expect(write_gl_texture(fluid.moments(), texture));
    const Bytes expected = bytes_of(fluid.moments());
    EXPECT_EQ(in_buffer(buffer, expected.size()), expected);
    EXPECT_EQ(in_texture(texture, expected.size()), expected);
  }
}

TEST_P(OpenGlDrivers, GetAVolume) {
  const Map<float4(IndexPoint)> place{
      "float4 func(IndexPoint p) { return (float4)(p.x, p.y, p.z, 1); }"};
  const GLuint texture = new_texture(GL_RGBA32F, 5, 4, 3);
  expect(write_gl_texture(place(indices(3, 4, 5)), texture));
  const Bytes expected = bytes_of(place(indices(3, 4, 5)));
  EXPECT_EQ(in_texture(texture, expected.size()), expected);
}

TEST_P(OpenGlDrivers, GetASliceAtAnOffset) {
  Vector<uchar> values{1, 2, 3, 4, 5};
  const GLuint buffer = new_buffer(6);
  expect(write_gl_buffer(values.slice(1, 3), buffer, 2));
  EXPECT_EQ(in_buffer(buffer, 6), bytes_of(Vector<uchar>{7, 7, 2, 3, 4, 7}));
  values[0] = 9;  // the loan has ended
  EXPECT_EQ(values.get(0), 9);
}

TEST_P(OpenGlDrivers, GetBorrowedRowsWithAPitch) {
  std::array<uchar, 6> memory{1, 2, 0, 3, 4, 0};
  const GLuint buffer = new_buffer(4);
  write_gl_buffer(Matrix<uchar>::borrow(memory.data(), 2, 2, 3), buffer);
  EXPECT_EQ(in_buffer(buffer, 4), bytes_of(Vector<uchar>{1, 2, 3, 4}));
}

TEST_P(OpenGlDrivers, AreToldOfAFailedResult) {
  const Map<int(Index)> invert{"int func(Index i) { return 100 / (int)(i - 2); }"};
  EXPECT_THROW(write_gl_buffer(invert(indices(4)), new_buffer(16)), IndexError);
}

// A device's extensions are read once, so these two sets run in processes of their own.
INSTANTIATE_TEST_SUITE_P(Own, OpenGlDrivers, testing::Values(Sharing::own));
INSTANTIATE_TEST_SUITE_P(StandIn, OpenGlDrivers,
                         testing::Values(Sharing::works, Sharing::refuses_context,
                                         Sharing::refuses_objects));

template <class T>
void expect_stored_as_it_is(GLenum format, GLenum channels, GLenum type) {
  Matrix<T> texels(3, 5);
  Bytes expected(15 * sizeof(T));
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = std::byte(8 + i * 5 % 47);
  std::memcpy(static_cast<void*>(texels.data()), expected.data(), expected.size());
  const GLuint texture = new_texture(format, 5, 3);
  write_gl_texture(texels, texture);
  EXPECT_EQ(in_texture(texture, expected.size(), channels, type), expected) << format;
}

template <class One, class Two, class Four>
void expect_formats(std::array<GLenum, 3> formats, GLenum type) {
  const bool whole = type == GL_INT || type == GL_UNSIGNED_INT;
  expect_stored_as_it_is<One>(formats[0], whole ? GL_RED_INTEGER : GL_RED, type);
  expect_stored_as_it_is<Two>(formats[1], whole ? GL_RG_INTEGER : GL_RG, type);
  expect_stored_as_it_is<Four>(formats[2], whole ? GL_RGBA_INTEGER : GL_RGBA, type);
}

TEST_F(OpenGl, TakesEveryFormat) {
  expect_formats<float, float2, float4>({GL_R32F, GL_RG32F, GL_RGBA32F}, GL_FLOAT);
  expect_stored_as_it_is<Half>(GL_R16F, GL_RED, GL_HALF_FLOAT);
  expect_formats<uchar, uchar2, uchar4>({GL_R8, GL_RG8, GL_RGBA8}, GL_UNSIGNED_BYTE);
  expect_formats<ushort, ushort2, ushort4>({GL_R16, GL_RG16, GL_RGBA16}, GL_UNSIGNED_SHORT);
  expect_formats<int, int2, int4>({GL_R32I, GL_RG32I, GL_RGBA32I}, GL_INT);
  expect_formats<uint, uint2, uint4>({GL_R32UI, GL_RG32UI, GL_RGBA32UI}, GL_UNSIGNED_INT);
}

TEST_F(OpenGl, KeepsItsStateAndIgnoresIt) {
  const GLuint other = new_buffer(4), picture = new_texture(GL_R8, 1, 1);
  const std::vector<std::pair<GLenum, GLint>> layout{
      {GL_UNPACK_ROW_LENGTH, 9}, {GL_UNPACK_SKIP_PIXELS, 1}, {GL_UNPACK_SWAP_BYTES, 1}};
  for (const auto& [name, value] : layout) glPixelStorei(name, value);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, other);
  glBindBuffer(GL_COPY_WRITE_BUFFER, other);
  glBindTexture(GL_TEXTURE_2D, picture);

  expect_stored_as_it_is<ushort>(GL_R16, GL_RED, GL_UNSIGNED_SHORT);
  const GLuint immutable = new_buffer(2, 0);
  write_gl_buffer(Vector<uchar>{1, 2}, immutable);
  EXPECT_EQ(in_buffer(immutable, 2), bytes_of(Vector<uchar>{1, 2}));

  const auto state = [](GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return static_cast<GLuint>(value);
  };
  EXPECT_EQ(state(GL_PIXEL_UNPACK_BUFFER_BINDING), other);
  EXPECT_EQ(state(GL_COPY_WRITE_BUFFER_BINDING), other);
  EXPECT_EQ(state(GL_TEXTURE_BINDING_2D), picture);
  for (const auto& [name, value] : layout) {
    EXPECT_EQ(state(name), static_cast<GLuint>(value));
    glPixelStorei(name, 0);
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

TEST_F(OpenGl, RefusesWhatDoesNotFit) {
  const Matrix<float> texels(2, 3);
  EXPECT_REFUSED(write_gl_buffer(texels, 9999), "buffer 9999: there is none");
  EXPECT_REFUSED(write_gl_buffer(texels, new_buffer(23)), "it has only 23 bytes");
  EXPECT_REFUSED(write_gl_buffer(texels, new_buffer(24), 1), "the elements begin at 1");
  const GLuint mapped = new_buffer(24, GL_MAP_READ_BIT);
  glMapNamedBuffer(mapped, GL_READ_ONLY);
  EXPECT_REFUSED(write_gl_buffer(texels, mapped), "it is mapped");
  EXPECT_REFUSED(write_gl_texture(texels, 0), "texture 0: there is none");
  EXPECT_REFUSED(write_gl_texture(texels, new_texture(GL_R32F, 2, 3)), "it has 3 x 2 texels");
  EXPECT_REFUSED(write_gl_texture(texels, new_texture(GL_R32F, 3, 2, 1)), "no GL_TEXTURE_2D");
  EXPECT_REFUSED(write_gl_texture(texels, new_texture(GL_R16F, 3, 2)), "must be GL_R32F");
  EXPECT_REFUSED(write_gl_texture(Matrix<double>(2, 3), 1), "a texture takes 1, 2 or 4 of");
  std::thread([&] { EXPECT_REFUSED(write_gl_buffer(texels, mapped), "no OpenGL context"); }).join();
}

}  // namespace
}  // namespace ossicle::test

#include "runtime/opengl.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <list>
#include <string_view>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::runtime::gl {
namespace {

// OpenGL's numbers for these names. With its headers, the build would need OpenGL.
constexpr unsigned version_text = 0x1F02, major_version = 0x821B, minor_version = 0x821C;
constexpr unsigned copy_read_buffer = 0x8F36, copy_write_buffer = 0x8F37;
constexpr unsigned unpack_buffer = 0x88EC, unpack_buffer_binding = 0x88EF, stream_draw = 0x88E0;
constexpr unsigned buffer_size = 0x8764, buffer_mapped = 0x88BC, buffer_access_flags = 0x911F;
constexpr unsigned map_persistent = 0x40;
constexpr unsigned texture_2d = 0x0DE1, texture_3d = 0x806F;
constexpr unsigned texture_binding_2d = 0x8069, texture_binding_3d = 0x806A;
constexpr unsigned texture_width = 0x1000, texture_height = 0x1001, texture_depth = 0x8071;
constexpr unsigned texture_internal_format = 0x1003;
constexpr unsigned unpack_swap_bytes = 0x0CF0, unpack_alignment = 0x0CF5;
/// The length of a row and the height of an image, and the pixels, rows and images to skip.
constexpr std::array unpack_layout{0x0CF2U, 0x806EU, 0x0CF4U, 0x0CF3U, 0x806DU};

/// The textures that store one kind of number as it is, with 1, 2 and 4 channels.
struct Formats {
  Number number;
  const char* suffix;
  unsigned type;
  std::array<unsigned, 3> internal, channels;
};
constexpr std::array plain{0x1903U, 0x8227U, 0x1908U}, integer{0x8D94U, 0x8228U, 0x8D99U};
constexpr std::array formats{
    Formats{Number::f32, "32F", 0x1406, {0x822E, 0x8230, 0x8814}, plain},
    Formats{Number::f16, "16F", 0x140B, {0x822D, 0x822F, 0x881A}, plain},
    Formats{Number::u8, "8", 0x1401, {0x8229, 0x822B, 0x8058}, plain},
    Formats{Number::u16, "16", 0x1403, {0x822A, 0x822C, 0x805B}, plain},
    Formats{Number::i32, "32I", 0x1404, {0x8235, 0x823B, 0x8D82}, integer},
    Formats{Number::u32, "32UI", 0x1405, {0x8236, 0x823C, 0x8D70}, integer}};

/// Calls OpenGL's functions by name.
class Api {
 public:
  Api() {
    if (!find("libEGL.so.1", "egl") && !find("libGLX.so.0", "glX") && !find("libGL.so.1", "glX")) {
      throw ArgumentError("no OpenGL context of EGL or GLX is current in this thread");
    }
    const char* const words = call<const char*>("glGetString", version_text);
    is_embedded = std::string_view(words).starts_with("OpenGL ES");
    if (std::pair(integer(major_version), integer(minor_version)) <
        std::pair(3, is_embedded ? 1 : 2)) {
      throw ArgumentError(text("OpenGL 3.2 or OpenGL ES 3.1 is needed, but this is ", words));
    }
  }

  /// The arguments must have the parameters' types.
  template <class Result = void, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(address_of_(name))(arguments...);
  }

  int integer(unsigned name) const {
    int value = 0;
    call("glGetIntegerv", name, &value);
    return value;
  }

  /// Of the buffer that is bound there.
  std::size_t of_buffer(unsigned place, unsigned name) const {
    std::int64_t value = 0;
    call("glGetBufferParameteri64v", place, name, &value);
    return static_cast<std::size_t>(value);
  }

  Current current{};
  bool is_embedded;

 private:
  bool find(const char* file, const std::string& prefix) {
    void* const library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return false;
    const auto symbol = [&](const char* name) { return dlsym(library, (prefix + name).c_str()); };
    const auto ask = [&](const char* name) {
      return reinterpret_cast<void* (*)()>(symbol(name))();
    };
    current = {prefix == "egl", ask("GetCurrentDisplay"), ask("GetCurrentContext")};
    address_of_ = reinterpret_cast<decltype(address_of_)>(symbol("GetProcAddress"));
    dlclose(library);
    return current.context != nullptr;
  }

  void* (*address_of_)(const char*) = nullptr;
};

/// Changes a piece of OpenGL's state while it lives.
class Setting {
 public:
  /// `function(place, value)` sets what `query` reads.
  Setting(const Api& api, const char* function, unsigned place, unsigned query, unsigned value)
      : api_(api), function_(function), place_(place), before_(api.integer(query)) {
    api.call(function, place, value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { api_.call(function_, place_, before_); }

 private:
  const Api& api_;
  const char* function_;
  unsigned place_;
  int before_;
};

Setting bind_buffer(const Api& api, unsigned place, unsigned name) {
  return {api, "glBindBuffer", place, place == unpack_buffer ? unpack_buffer_binding : place, name};
}

unsigned binding_of(unsigned texture) {
  return texture == texture_2d ? texture_binding_2d : texture_binding_3d;
}

Setting bind_texture(const Api& api, const Target& target) {
  return {api, "glBindTexture", target.texture, binding_of(target.texture), target.name};
}

/// From the buffer that is bound for unpacking.
void unpack(const Api& api, const Target& target) {
  std::list<Setting> settings;
  const auto set = [&](unsigned name, unsigned value) {
    settings.emplace_back(api, "glPixelStorei", name, name, value);
  };
  set(unpack_alignment, 1);
  for (const unsigned name : unpack_layout) set(name, 0);
  if (!api.is_embedded) set(unpack_swap_bytes, 0);
  const Setting bound = bind_texture(api, target);
  const auto columns = static_cast<int>(target.shape.columns);
  const auto rows = static_cast<int>(target.shape.rows);
  const void* const start = nullptr;
  if (target.texture == texture_2d) {
    api.call("glTexSubImage2D", texture_2d, 0, 0, 0, columns, rows, target.channels, target.number,
             start);
  } else {
    api.call("glTexSubImage3D", texture_3d, 0, 0, 0, 0, columns, rows,
             static_cast<int>(target.shape.planes), target.channels, target.number, start);
  }
}

}  // namespace

Current current() { return Api().current; }

Target buffer(unsigned name, const Type& type, detail::Shape shape, std::size_t offset) {
  const Api api;
  const auto refuse = [&](const std::string& cause) {
    throw ArgumentError(text("cannot write ", to_string(shape), " of ", type.name,
                             " to the OpenGL buffer ", name, ": ", cause));
  };
  if (api.call<std::uint8_t>("glIsBuffer", name) == 0)
    refuse("there is none, or it has no storage");
  const Setting bound = bind_buffer(api, copy_write_buffer, name);
  const auto ask = [&](unsigned what) { return api.of_buffer(copy_write_buffer, what); };
  const std::size_t size = ask(buffer_size), bytes = shape.size() * type.size;
  if (offset > size || bytes > size - offset) {
    refuse(text("it has only ", size, " bytes",
                offset > 0 ? text(", and the elements begin at ", offset) : ""));
  }
  if (ask(buffer_mapped) != 0 && (ask(buffer_access_flags) & map_persistent) == 0) {
    refuse("it is mapped");
  }
  return {.name = name, .shape = shape, .bytes = bytes, .offset = offset};
}

Target texture(unsigned name, const Type& type, detail::Shape shape) {
  const Api api;
  const auto refuse = [&](const std::string& cause) {
    throw ArgumentError(text("cannot write ", to_string(shape), " of ", type.name,
                             " to the OpenGL texture ", name, ": ", cause));
  };
  const auto* const kind = std::ranges::find(formats, type.number, &Formats::number);
  if (!is_built_in(type) || kind == formats.end() || type.count > 4 || type.count == 3) {
    refuse("a texture takes 1, 2 or 4 of float, Half, uchar, ushort, int or uint");
  }
  const auto lanes = static_cast<std::size_t>(std::countr_zero(type.count));
  const Target target{.name = name,
                      .texture = shape.rank == 2 ? texture_2d : texture_3d,
                      .shape = shape,
                      .bytes = shape.size() * type.size,
                      .channels = kind->channels.at(lanes),
                      .number = kind->type};

  if (api.call<std::uint8_t>("glIsTexture", name) == 0)
    refuse("there is none, or it has no storage");
  const Setting bound = bind_texture(api, target);
  if (static_cast<unsigned>(api.integer(binding_of(target.texture))) != name) {
    api.call<unsigned>("glGetError");  // that of the binding
    refuse(text("it is no GL_TEXTURE_", shape.rank, "D"));
  }
  const auto ask = [&](unsigned what) {
    int value = 0;
    api.call("glGetTexLevelParameteriv", target.texture, 0, what, &value);
    return static_cast<std::size_t>(value);
  };
  const detail::Shape own{shape.rank, shape.rank == 2 ? 1 : ask(texture_depth), ask(texture_height),
                          ask(texture_width)};
  if (own != shape) refuse(text("it has ", to_string(own), " texels, with the width last"));
  if (ask(texture_internal_format) != kind->internal.at(lanes)) {
    refuse(text("its internal format must be GL_", std::array{"R", "RG", "RGBA"}.at(lanes),
                kind->suffix));
  }
  return target;
}

// Through a buffer of its own, since one with immutable storage may refuse the host's writes.
void upload(const Target& target, const std::byte* elements) {
  const Api api;
  const unsigned place = target.texture != 0 ? unpack_buffer : copy_read_buffer;
  unsigned staging = 0;
  api.call("glGenBuffers", 1, &staging);
  const Setting from = bind_buffer(api, place, staging);
  api.call("glBufferData", place, target.bytes, elements, stream_draw);
  const bool has_room = api.of_buffer(place, buffer_size) == target.bytes;
  if (has_room && target.texture != 0) {
    unpack(api, target);
  } else if (has_room) {
    const Setting to = bind_buffer(api, copy_write_buffer, target.name);
    api.call("glCopyBufferSubData", place, copy_write_buffer, std::size_t{0}, target.offset,
             target.bytes);
  }
  api.call("glDeleteBuffers", 1, &staging);
  if (!has_room)
    throw OutOfMemory(text("OpenGL has no room for ", target.bytes, " bytes"), target.bytes, 0);
}

void finish() { Api().call("glFinish"); }

}  // namespace ossicle::runtime::gl

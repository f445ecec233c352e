#pragma once

#include <cstdint>

namespace ossicle::test {

/// What the driver does about OpenGL. Unless it is `own`, a stand-in for `cl_khr_gl_sharing` sits
/// in front of it. That gives OpenGL an object's bytes when it is released, and only if it was
/// acquired.
enum class Sharing : std::uint8_t { own, works, refuses_context, refuses_objects };

extern Sharing sharing;

}  // namespace ossicle::test

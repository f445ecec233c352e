// A user's program whose snippet can take a VDB grid. It needs none of NanoVDB's headers.

#include <cstdio>

#include <ossicle/vdb.hpp>

int main() {
  const ossicle::Snippet probe{R"(
    real func(real height, real_vdb ground) {
    #ifdef HAS_ground
      height += background(ground);
    #endif
      return height + 4;
    })",
                               "height"};
  ossicle::Vector<float> height{3};
  ossicle::Bindings bindings;
  bindings["height"].attribute(height);
  bindings["ground"].optional();
  probe(bindings);
  std::printf("%g\n", height[0]);
}

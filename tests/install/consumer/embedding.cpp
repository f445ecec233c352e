// A user's program whose kernel is embedded in it.

#include <cstdio>

#include <ossicle/program.hpp>

const ossicle::Program program{ossicle::Source::named("fill.cl")};

int main() {
  ossicle::Vector<int> x(2);
  program.kernel("fill")(x.size(), ossicle::out(x));
  std::printf("%d %d\n", x[0], x[1]);
}

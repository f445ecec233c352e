// Uses global skeletons and containers before, in and after main.

#include <cstdio>

#include <ossicle/ossicle.hpp>

using namespace ossicle;

namespace {

constexpr const char* twice_source = "int func(int v) { return 2 * v; }";

/// Made before anything has used Ossicle, so destroyed after whatever Ossicle set up.
struct Last {
  ~Last() {
    try {
      std::printf("last=%d\n", Map<int(int)>{twice_source}(Vector<int>{1}).get(0));
    } catch (const DeviceError& error) {
      std::printf("last=%s\n", error.what());
    }
    try {
      std::printf("new=%d\n",
                  Map<int(int)>{"int func(int v) { return v + 4; }"}(Vector<int>{1}).get(0));
    } catch (const DeviceError& error) {
      std::printf("new=%s\n", error.what());
    }
  }
} last;

const Map<int(int)> twice{twice_source};
const Reduce<int(int)> sum{"int func(int a, int b) { return a + b; }"};
Vector<int> values{1, 2, 3};
Vector<int> never_read;

void step(const char* name) {
  twice(out(values), values);
  std::printf("%s=%d\n", name, sum(values).value());
}

struct Around {
  Around() { step("before"); }
  ~Around() { step("after"); }
} around;

}  // namespace

int main() {
  step("main");
  never_read = twice(values);
}

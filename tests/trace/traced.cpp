// The programs whose traces trace_test.py reads. Each prints its context's Stats as JSON.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <ossicle/ossicle.hpp>

using namespace ossicle;

namespace {

constexpr const char* twice_source = "int twice(int v) { return 2 * v; }";

void dot() {
  const Zip<int(int, int)> mul{"int mul(int a, int b) { return a * b; }"};
  const Reduce<int(int)> add{"int add(int a, int b) { return a + b; }"};
  const Vector<int> x(std::vector<int>(1000, 2)), y(std::vector<int>(1000, 3));
  add(mul(x, y)).value();
}

void moves() {
  const Map<int(int)> twice{twice_source};
  Vector<int> x(2'400'000, 1), y;
  x[0] = 2;
  twice(out(y), x).read();
  x[0] = 3;
  twice(out(y), x);
  y.distribute(Distribution::single(0));
  twice(out(x), y).get(0);
}

void heat() {
  const Stencil<int(int)> step{"int step(int_window w) { return at(w, 0, -1) + at(w, 0, 1); }"};
  Matrix<int> grid(64, 32, 1);
  grid = step(step(grid));
  step.iterate(grid, 20);
  grid.read();
}

void many() {
  const Map<int(int)> twice{twice_source};
  Vector<int> x(4, 0);
  for (int call = 0; call < 3000; ++call) twice(out(x), x);
  Context::current().finish();
}

void threads() {
  std::vector<std::jthread> all(3);
  for (std::jthread& thread : all) {
    thread = std::jthread([] {
      const Context context{"cpu,cpu"};
      const Context::Scope use{context};
      const Map<int(int)> twice{twice_source};
      for (int call = 0; call < 50; ++call) twice(Vector<int>(100, call)).read();
    });
  }
}

void after_main() {
  struct Last {
    Vector<int> kept;
    ~Last() { Map<int(int)>{twice_source}(kept).read(); }
  };
  static Last last;
  last.kept = Map<int(int)>{twice_source}(Vector<int>(std::vector<int>(10, 1)));
}

void odd_names() {
  const Map<int(int)> named{Source::file(std::getenv("SOURCE"))};
  named(Vector<int>{1}).read();
}

void children() {
  dot();
  for (const bool anew : {false, true}) {
    if (fork() == 0) {
      if (anew) execl("/proc/self/exe", "child", "dot", nullptr);
      const Map<int(int)> forked{"int forked(int v) { return v; }"};
      std::exit(0);
    }
    wait(nullptr);
  }
}

/// The driver has written its own files by the time that the limit is set.
void disk_full() {
  many();
  // The first launch after a pause writes out all that has ended.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  Map<int(int)>{twice_source}(Vector<int>(4, 0)).read();
  std::signal(SIGXFSZ, SIG_IGN);
  const rlim_t most = std::filesystem::file_size(std::getenv("OSSICLE_TRACE")) + 100'000;
  const rlimit limit{most, most};
  setrlimit(RLIMIT_FSIZE, &limit);
  many();
}

void killed() {
  many();
  _exit(0);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> programs{{"dot", dot},
                                                   {"moves", moves},
                                                   {"heat", heat},
                                                   {"many", many},
                                                   {"threads", threads},
                                                   {"after_main", after_main},
                                                   {"children", children},
                                                   {"killed", killed},
                                                   {"odd_names", odd_names},
                                                   {"disk_full", disk_full}};
  programs.at(argv[1])();
  const Stats stats = Context::current().stats();
  std::printf("{\"launches\": %s, \"uploaded\": %s, \"between\": %s}\n",
              std::to_string(stats.launches).c_str(), std::to_string(stats.bytes_uploaded).c_str(),
              std::to_string(stats.bytes_between_devices).c_str());
}

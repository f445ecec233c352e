// Small programs for tests that need a process of their own. Each prints `name=value` lines.

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <locale>
#include <stdexcept>
#include <string>
#include <vector>

#include <ossicle/ossicle.hpp>

#include "programs/driver.hpp"

using namespace ossicle;

namespace {

constexpr const char* mul_source = "int mul(int a, int b) { return a * b; }";
constexpr const char* add_source = "int add(int a, int b) { return a + b; }";

void print(const char* name, const std::string& value) {
  std::printf("%s=%s\n", name, value.c_str());
}

void print_result(const Vector<int>& result) {
  std::string text;
  for (const int element : result) text += (text.empty() ? "" : " ") + std::to_string(element);
  print("result", text);
  const Stats stats = Context::current().stats();
  print("launches", std::to_string(stats.launches));
  print("builds", std::to_string(stats.builds));
  print("binaries_loaded", std::to_string(stats.binaries_loaded));
}

void map(const std::string& file, const std::string& entry, const std::string& options) {
  const Map<int(int)> function{Source::file(file).entry(entry).options(options)};
  print_result(function(Vector<int>{1, 2, 3}));
}

/// Dies if that takes more than 30 seconds or 2 GiB. A sanitizer needs more addresses than that.
void construct(const std::string& file) {
  const rlimit seconds{30, 30}, bytes{rlim_t{2} << 30, rlim_t{2} << 30};
  setrlimit(RLIMIT_CPU, &seconds);
  if (std::getenv("OSSICLE_TEST_SANITIZED") == nullptr) setrlimit(RLIMIT_AS, &bytes);
  const Map<int(int)> function{Source::file(file)};
  print("constructed", "yes");
}

void dot() {
  const Zip<int(int, int)> mul{mul_source};
  const Reduce<int(int)> add{add_source};
  const Vector<int> x{1, 2, 3}, y{4, 5, 6};
  print("constructed", "yes");
  print_result({add(mul(x, y)).value()});
}

void decisions() {
  dot();
  const Map<int(int)> mark{"int mark(int v, __global int* flags) { return flags[v] = 1; }"};
  const Map<int(int)> fast{Source("int fast(int v) { return v; }").options("-cl-mad-enable")};
  Vector<int> flags(1);
  mark(Vector<int>{0}, out(flags));
  Reduce<int(int)>{add_source}(fast(flags)).value();
}

void devices() {
  std::string kinds;
  for (const DeviceInfo& device : Context::current().devices()) {
    kinds += kinds.empty() ? "" : " ";
    kinds += device.treated_as == DeviceKind::gpu ? "gpu" : "cpu";
  }
  print("treated_as", kinds);
  print("count", std::to_string(Context::current().device_count()));
  print("first", Context::current().devices().front().selector);
  if (const char* drivers = std::getenv("OCL_ICD_FILENAMES")) print("drivers", drivers);
}

class DecimalCommas : public std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  // Between all digits, so that even a small count in generated code would show it.
  std::string do_grouping() const override { return "\1"; }
};

void numbers(const std::string& style) {
  if (style == "commas") std::locale::global(std::locale(std::locale(), new DecimalCommas));
  const Map<int(int)> scale{Source("int func(int v) { return v * FACTOR + TERM; }")
                                .define("FACTOR", 1234.5F)
                                .define("TERM", 1'234'567)};
  print_result({Reduce<int(int)>{add_source}(scale(Vector<int>{2})).value()});
}

void repeat() {
  const Map<int(int)> scale{"int func(int v, int factor) { return v * factor; }"};
  const Reduce<int(int)> add{add_source};
  for (int i = 1; i <= 1000; ++i) {
    const int size = 100 + i;
    if (add(scale(Vector<int>(size, 1), i)).value() != size * i) throw Error("wrong sum");
    if (i == 1) print("kernels_at_first", std::to_string(driver::kernels_created()));
  }
  print("kernels_at_last", std::to_string(driver::kernels_created()));
}

template <class F>
void print_failure(const char* name, const F& action) {
  try {
    action();
    print(name, "nothing");
  } catch (const DeviceError&) {
    print(name, "DeviceError");
  }
}

void failure() {
  const Zip<int(int, int)> mul{mul_source};
  const Reduce<int(int)> add{add_source};
  const Vector<int> x{1, 2, 3}, y{4, 5, 6};
  driver::fail_launches(true);
  {
    const Vector<int> products = mul(x, y);
    print_failure("read", [&] { products.read(); });
    print_failure("dependant", [&] { add(products).value(); });
    const Vector<int> unread = mul(x, y);
    print_failure("finish", [] { Context::current().finish(); });
  }
  driver::fail_launches(false);
  print_result({add(mul(x, y)).value()});
}

void forked() {
  const Zip<int(int, int)> mul{mul_source};
  const Vector<int> x{1, 2, 3}, known = mul(x, x);
  known.read();
  const Vector<int> deferred = mul(known, x);
  if (fork() == 0) {
    print("known", std::to_string(known[2]));
    print_failure("deferred", [&] { deferred.read(); });
    print_failure("call", [&] { mul(x, x).read(); });
    std::exit(7);
  }
  int status = 0;
  wait(&status);
  print("child", std::to_string(WEXITSTATUS(status)));
  print_result(deferred);
}

[[noreturn]] void interrupted(const std::string& microseconds) {
  const Zip<int(int, int)> mul{mul_source};
  static Vector<int> x(1 << 16, 1);
  const auto step = [&] {
    mul(out(x), x, x);
    x.get(0);
  };
  step();
  std::signal(SIGALRM, [](int) { std::exit(5); });  // NOLINT(bugprone-signal-handler): users do
  const itimerval once{{}, {0, std::stoi(microseconds)}};
  setitimer(ITIMER_REAL, &once, nullptr);
  for (;;) step();
}

[[noreturn]] void leave() {
  const Zip<int(int, int)> mul{mul_source};
  const Vector<int> x{1, 2, 3}, squares = mul(x, x);
  print_result({Reduce<int(int)>{add_source}(squares).value()});
  std::exit(0);
}

void run(const std::vector<std::string>& arguments) {
  const std::string& name = arguments.at(1);
  if (name == "map") return map(arguments.at(2), arguments.at(3), arguments.at(4));
  if (name == "construct") return construct(arguments.at(2));
  if (name == "dot") return dot();
  if (name == "decisions") return decisions();
  if (name == "devices") return devices();
  if (name == "numbers") return numbers(arguments.at(2));
  if (name == "repeat") return repeat();
  if (name == "forked") return forked();
  if (name == "interrupted") interrupted(arguments.at(2));
  if (name == "leave") leave();
  if (name == "failure") return failure();
  throw std::invalid_argument("no such probe: " + name);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv, argv + argc});
    return 0;
  } catch (const SourceError& error) {
    print("SourceError", error.what());
  } catch (const DeviceError& error) {
    print("DeviceError", error.what());
  } catch (const std::exception& error) {
    print("Error", error.what());
  }
  return 1;
}

#include "command/command.hpp"

namespace ossicle::test {
namespace {

class CommandShow : public CommandTest {
 protected:
  CommandShow() {
    folder.write("add.cl", "float add(float a, float b) { return a + b; }");
    folder.write("mul.cl", "float mul(float a, float b, float gain) { return gain * a * b; }");
    folder.write("odd.cl", "bool odd(int v) { return v & 1; }");
  }

  Outcome show(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "show");
    return ossicle(arguments);
  }
};

TEST_F(CommandShow, PrintsExactlyWhatAProgramGivesTheDriver) {
  const std::string path = folder.write("f.cl", "int func(int v) { return 3 * v; }");
  const std::string kinds[] = {"OSSICLE_TREAT_AS=cpu", "OSSICLE_TREAT_AS=gpu"};
  for (const std::string& kind : kinds) {
    const Outcome shown = ossicle({"show", "map", path, "--whole", "--shape", "3"}, {kind});
    ASSERT_TRUE(ends_with(shown, 0, {"// Kernel 1 of 1: osc_map, for Map \"func\"\n"}));
    EXPECT_EQ(
        "ossicle: kernel of Map \"func\":\n" + shown.output.substr(shown.output.find("\n\n") + 2),
        [&] {
          const std::string log =
              probe({"map", path, "func", ""}, {kind, "OSSICLE_LOG=source"}).errors;
          const std::size_t first = log.find("ossicle: kernel of");
          return log.substr(first, log.find("\nossicle: ", first) - first);
        }());
  }
}

TEST_F(CommandShow, ShowsFusionAndLeavesOutWhatAllKernelsShare) {
  const Outcome outcome = show({"reduce", "add.cl", "--zip", "mul.cl", "--only", "1"});
  EXPECT_TRUE(ends_with(outcome, 0, {"for Reduce \"add\"", "gain * a * b", "a + b", "hooks.cl"}));
  EXPECT_FALSE(mentions(outcome.output, {"#define OSC_AT("}));
  EXPECT_FALSE(mentions(outcome.output, {"// Kernel 2"}));
  EXPECT_FALSE(mentions(show({"reduce", "add.cl", "--zip", "mul.cl"}).output, {"osc_map, for"}));
}

TEST_F(CommandShow, KeepsAResultThatReplacesTheProducers) {
  folder.write("shift.cl", "float shift(float_window w) { return at(w, 1); }");
  EXPECT_TRUE(ends_with(show({"stencil.iterate", "shift.cl", "--zip", "mul.cl", "--steps", "1"}), 0,
                        {"for Stencil \"shift\"", "gain * a * b"}));
}

TEST_F(CommandShow, NeverRunsTheFunctionAndInventsEveryKindOfArgument) {
  folder.write("f.cl", R"(
    typedef struct { float4 a; int b; } Pair;
    void func(IndexPoint p, global int* far, constant float* table, local int* room, Pair pair,
              float_matrix_t m, read_only image2d_t image, sampler_t sampler, bool flag) {
      printf("%s%s", "it ", "ran");
      far[p.x << 40] = read_imagei(image, sampler, (int2)(0)).x + pair.b;
    })");
  const Outcome outcome = show({"map", "f.cl", "--shape", "2x2"});
  EXPECT_TRUE(ends_with(outcome, 0, {"p . x << 40"}));
  EXPECT_FALSE(mentions(outcome.output, {"it ran"}));
}

TEST_F(CommandShow, KnowsEverySkeleton) {
  folder.write("bin.cl", "int bin(float v) { return v; }");
  folder.write("less.cl", "bool less(int a, int b) { return a < b; }");
  folder.write("dot.cl",
               "float inner(float_line a, float_line b) { return get(a, 0) * get(b, 0); }");
  folder.write("frame.cl", "float frame(float sum, IndexPoint p, float v) { return sum + v; }");
  folder.write("swap.cl", R"(
    typedef struct { int f[2]; } Both;
    Both swap(int_window w[2]) { return (Both){{at(w[1], 1, 0), at(w[0], 0, -1)}}; })");
  folder.write("two.cl", "kernel void a(global int* p) { *p = 1; } kernel void b(int n) {}");
  const std::pair<std::vector<std::string>, std::string> calls[] = {
      {{"zip", "mul.cl", "--inputs", "3"}, "float leaf2"},
      {{"reduce.rows", "add.cl"}, "for Reduce \"add\""},
      {{"scan", "add.cl", "--start"}, "for Scan \"add\""},
      {{"scan.by_key", "add.cl"}, "for Scan \"add\""},
      {{"stencil.iterate", "swap.cl", "--steps", "1", "--border", "wrap"}, "for Stencil \"swap\""},
      {{"all_pairs", "dot.cl"}, "for AllPairs \"inner\""},
      {{"all_pairs", "add.cl", "--zip", "mul.cl"}, "for AllPairs \"mul\""},
      {{"filter", "odd.cl"}, "for Filter \"odd\""},
      {{"unique", "--type", "uchar"}, "for Unique"},
      {{"sort.by_key", "less.cl"}, "for Sort \"less\""},
      {{"histogram.weighted", "bin.cl"}, "for Histogram \"bin\""},
      {{"all_pairs.fold", "mul.cl", "--reduce", "add.cl"}, "for AllPairs \"mul\""},
      {{"transpose", "--type", "short"}, "for transpose"},
      {{"accumulate", "frame.cl"}, "for Accumulate \"frame\""}};
  for (auto [arguments, expected] : calls) {
    arguments.insert(arguments.end(), {"--shape", "64x64"});
    EXPECT_TRUE(ends_with(show(arguments), 0, {expected})) << arguments[0];
  }
  EXPECT_TRUE(ends_with(show({"kernel", "two.cl", "--entry", "b"}), 0, {"1 of 1: osc_kernel_b"}));
}

TEST_F(CommandShow, SaysWhatDoesNotFit) {
  folder.write("typo.cl", "int f(int v) { return w; }");
  folder.write("two.cl", "int a(int v) { return v; } int b(int v) { return v; }");
  EXPECT_TRUE(ends_with(show({"map", "typo.cl"}), 1, {"typo.cl:1:23: error: "}));
  EXPECT_TRUE(ends_with(show({"map", "two.cl"}), 1, {"`a`, `b`", "--entry"}));
  EXPECT_TRUE(ends_with(show({"zip", "odd.cl"}), 1, {"`odd` has 1 parameter, but needs 2"}));
  EXPECT_TRUE(
      ends_with(show({"filter", "odd.cl", "--zip", "mul.cl"}), 1, {"`mul` returns `float`"}));
  EXPECT_TRUE(ends_with(show({"reduce", "odd.cl"}), 1,
                        {"odd.cl: error: the function is `bool odd(int)`, but must be like"}));
  EXPECT_TRUE(ends_with(show({"redcue", "add.cl"}), 2, {"did you mean `reduce`?"}));
  EXPECT_TRUE(ends_with(show({"map"}), 2, {"FILE is missing"}));
  EXPECT_TRUE(ends_with(show({"map", "odd.cl", "--bins", "4"}), 2, {"only for `histogram`"}));
  for (const char* shape : {"0", "3x", "1x2x3x4", "ten", "99999999999999999999"}) {
    EXPECT_TRUE(ends_with(show({"map", "odd.cl", "--shape", shape}), 2, {"--shape takes"}));
  }
}

}  // namespace
}  // namespace ossicle::test

// Where a Program's sources come from, and what each device makes of them.

#include <ossicle/program.hpp>

#include <ossicle/detail/embed.hpp>
#include <ossicle/device_macros.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Names = std::vector<std::string>;

class Programs : public OnFirstSetup {
 protected:
  static testing::AssertionResult refused(Action action, Words words) {
    return throws<SourceError>(action, words);
  }

  const TemporaryFolder folder;
  const std::string one_kernel = "kernel void one(global int* x) { *x = 1; }";
};

TEST_F(Programs, JoinsStringsFilesAndNames) {
  folder.write("a/limits.h", "#pragma once\nenum { limit = 1000 };");
  const std::string file = folder.write(
      "a/first.cl", "\xEF\xBB\xBF#include \"limits.h\"\r\nint first() { return limit; }");
  folder.write("b/second.cl", "int second() { return SECOND; } // no line end");
  const Program program{
      {"#define SECOND 200", Source::file(file), Source::named("second.cl"),
       Source::named("shift.cl").define("THIRD", 30),
       R"(kernel void total(global int* x) {
                              *x = first() + second() + THIRD + triple(FOURTH);
                            })"},
      {.folders = {folder.path("a"), folder.path("b")}, .options = "-D FOURTH=2"}};
  EXPECT_EQ(program.kernel_names(), (Names{"shift", "total"}));
  Vector<int> x(1);
  program.kernel("total")(1, out(x));
  program.kernel("shift")(1, out(x));
  EXPECT_EQ(x[0], 3 * 1236 + 1);
}

TEST_F(Programs, LooksAtThePathThenInFoldersThenAmongEmbeddedSources) {
  const auto names = [](const std::string& name, const Names& folders) {
    return Program(Source::named(name), {.folders = folders}).kernel_names();
  };
  const std::string path = folder.write("a/shift.cl", "kernel void in_a() {}");
  folder.write("b/shift.cl", "kernel void in_b() {}");
  EXPECT_EQ(names("shift.cl", {folder.path()}), Names{"shift"});
  EXPECT_EQ(names("shift.cl", {folder.path("b"), folder.path("a")}), Names{"in_b"});
  EXPECT_EQ(names(path, {folder.path("b")}), Names{"in_a"});
  EXPECT_TRUE(refused(
      [&] { names("shfit.cl", {folder.path("a")}); },
      {"`shfit.cl`", folder.path("a/shfit.cl"), "`parts/triple.cl`", "did you mean `shift.cl`"}));
}

TEST_F(Programs, SkeletonsFindEmbeddedSourcesToo) {
  EXPECT_EQ(Map<int(int)>(Source::named("parts/triple.cl")).facts().name, "triple");
  EXPECT_EQ(Map<int(int)>("#include <parts/triple.cl>").facts().name, "triple");
  detail::embed_source("twice.cl", "int one(int v) { return v; }");
  detail::embed_source("twice.cl", "int other(int v) { return v; }");
  EXPECT_TRUE(refused([] { Map<int(int)>(Source::named("twice.cl")); }, {"two", "twice.cl"}));
}

TEST_F(Programs, ErrorsAreInTheLinesOfTheirOwnSource) {
  const std::string faulty = "\n\nkernel void two(global int* x) { *x = radus; }";
  const std::string path = folder.write("odd \"name\".cl", faulty);
  EXPECT_TRUE(fails_at_line(3,
                            [&] {
                              Program{"\n\n\n\n" + one_kernel, faulty};
                            },
                            {"<source 2>:3:39", "radus"}));
  EXPECT_TRUE(fails_at_line(3, [&] { Program{one_kernel, Source::file(path)}; }, {path + ":3:39"}));
  EXPECT_TRUE(refused([&] { Program{"\nvoid open() {", "\n;"}; }, {"<source 1>:2:13", "match"}));
}

TEST_F(Programs, SaysWhichSourceIsEmptyOrUnreadable) {
  const std::string empty = folder.write("empty.cl", "\xEF\xBB\xBF\r\n");
  EXPECT_TRUE(refused([&] { Program{one_kernel, ""}; }, {"<source 2>", "empty"}));
  EXPECT_TRUE(refused([&] { Program{one_kernel, Source::named(empty)}; }, {empty, "is empty"}));
  EXPECT_TRUE(refused([&] { Program{Source::file(folder.path("none.cl"))}; }, {"none.cl"}));
  EXPECT_TRUE(refused([] { Program{std::vector<Source>()}; }, {"no sources"}));
  EXPECT_TRUE(refused([] { Program{"int func(int v) { return v; }"}; }, {"no kernel"}));
}

TEST_F(Programs, RefusesWrongOptionsAndNames) {
  EXPECT_TRUE(refused([&] { Program{one_kernel, {.options = "-cl-fast"}}; }, {"-cl-fast"}));
  EXPECT_TRUE(refused(
      [&] {
        Program{Source(one_kernel).define("N", 1), Source(";").define("N", 2)};
      },
      {"`N`", "`1`", "`2`"}));
  const Program program{one_kernel, "kernel void blur() {}"};
  EXPECT_TRUE(throws<ArgumentError>([&] { program.kernel("blurr"); },
                                    {"`blurr`", "`one`, `blur`", "did you mean `blur`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { program.build_log(device_count()); }, {"no device"}));
}

TEST_F(Programs, KeepsWhatItReadAtConstruction) {
  folder.write("value.h", "#define VALUE 1");
  const std::string path = folder.write(
      "one.cl", "#include \"value.h\"\nkernel void one(global int* x) { *x = VALUE; }");
  std::optional<Program> program(Source::file(path));
  folder.write("value.h", "#error changed");
  folder.write("one.cl", "#error changed");
  const Kernel one = program->kernel("one");
  program.reset();
  Vector<int> x(1);
  one(1, out(x));
  EXPECT_EQ(x[0], 1);
}

TEST_F(Programs, EachDeviceHasItsOwnLog) {
  const Context::Scope use{first_device(3)};
  const Program program{one_kernel, R"(#if OSSICLE_DEVICE_INDEX == 1
    #warning slow here
    #elif OSSICLE_DEVICE_INDEX == 2
    #error not here
    #endif)"};
  EXPECT_FALSE(mentions(program.build_log(0), {" here"}));
  EXPECT_TRUE(mentions(program.build_log(1), {"<source 2>:2", "warning: slow here"}));
  EXPECT_TRUE(mentions(program.build_log(2), {"<source 2>:4", "not here"}));
  Vector<int> x(1);
  EXPECT_TRUE(fails_at_line(4, [&] { program.kernel("one")(1, out(x)); },
                            {"not here", "Kernel \"one\"", context.devices()[0].name}));
}

TEST_F(Programs, TheLogNeedsNoArguments) {
  const Program program{R"(typedef struct { int words[64]; } Large;
    kernel void all(global float* a, constant int* b, local int* c, int3 d, Large e,
                    read_only image2d_t f, sampler_t g) {
      *a = read_imagef(f, g, d.xy).x + *b + *c + e.words[1];
    })"};
  EXPECT_FALSE(mentions(program.build_log(), {"error"}));
  EXPECT_EQ(context.stats().builds, 1U);
}

TEST_F(Programs, ADriversFailureComesWithItsLog) {
  const Program program{one_kernel, {.options = "-no-such-option"}};
  Vector<int> x{5};
  EXPECT_TRUE(
      throws<DeviceError>([&] { program.kernel("one")(1, out(x)); },
                          {"Kernel \"one\"", context.devices()[0].name, "-no-such-option"}));
  EXPECT_TRUE(mentions(program.build_log(), {"no-such-option"}));
  EXPECT_EQ(x[0], 5);
}

TEST_F(Programs, KernelsAndSkeletonsSeeOneTableOfMacros) {
  const auto is_small = [](const DeviceInfo& device) { return device.max_work_group_size <= 12; };
  define_device_macro("TEST_SMALL_GROUPS", is_small);
  define_device_macro("TEST_TILE", [=](const DeviceInfo& d) { return is_small(d) ? 2 : 30; });
  const char* source = R"(int func(int v) {
    #ifdef TEST_SMALL_GROUPS
      v += 1000 * OSSICLE_MAX_WORK_GROUP_SIZE;
    #endif
      return v + TEST_TILE;
    }
    kernel void apply(global int* x) { *x = func(*x); })";
  const Program program{source};
  const Map<int(int)> map{source};
  define_device_macro("TEST_TILE", [](const DeviceInfo& /*device*/) { return "too late"; });
  EXPECT_EQ(device_macros().at("TEST_TILE"), "too late");

  for (const bool small : {false, true}) {
    const Context::Scope use{first_device(1, {.max_work_group_size = small ? 12U : 0U})};
    EXPECT_EQ(device_macros().contains("TEST_SMALL_GROUPS"), small);
    Vector<int> x{100};
    EXPECT_EQ(map(x)[0], small ? 12'102 : 130);
    program.kernel("apply")(1, out(x));
    EXPECT_EQ(x[0], small ? 12'102 : 130);
  }
  EXPECT_TRUE(refused([&] { define_device_macro("2 WORDS", is_small); }, {"2 WORDS"}));
}

}  // namespace
}  // namespace ossicle::test

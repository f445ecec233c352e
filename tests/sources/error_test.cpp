// Faults in a source are found at construction, with no device.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

template <class Skeleton = Map<int(int)>>
testing::AssertionResult refused(const Source& source, Words words = {}) {
  return throws<SourceError>([&] { const Skeleton skeleton{source}; }, words);
}

testing::AssertionResult refused_at(int line, const Source& source, Words words = {}) {
  return fails_at_line(
      line, [&] { const Map<int(int)> map{source}; }, words);
}

constexpr const char* typo =
    "int func(int v, int radius) {\n"
    "  int doubled = 2 * v;\n"
    "  return v + radus;\n"
    "}\n";

TEST(SourceErrors, GiveTheLineColumnAndText) {
  try {
    const Map<int(int)> map{typo};
    FAIL() << "nothing was thrown";
  } catch (const SourceError& error) {
    EXPECT_EQ(error.line(), 3);
    EXPECT_EQ(error.column(), 14);
    EXPECT_TRUE(mentions(error.what(), {":3:14", "'radus'", "'radius'", "return v + radus;"}));
    EXPECT_FALSE(mentions(error.what(), {"osc_"}));
  }
}

TEST(SourceErrors, KeepTheirLineWhateverIsAddedToTheSource) {
  EXPECT_TRUE(refused_at(3, Source(typo).define("A", 1).define("B", "2").uses<IndexPoint>()));
  EXPECT_TRUE(refused_at(2, "int func(int v, int_matrix_t m) {\n return get(m, 0, 0) + w; }"));
  EXPECT_TRUE(refused_at(3, "#define BAD(v) (v + w)\nint func(int v) {\n return BAD(v); }"));
  EXPECT_TRUE(refused_at(2, "int func(int v) {\n v = first;\n return second; }", {"first"}));
}

TEST(SourceErrors, NameTheFile) {
  const TemporaryFolder folder;
  EXPECT_TRUE(refused_at(3, Source::file(folder.write("blur.cl", typo)), {"blur.cl:3:14"}));
  folder.write("broken.h", typo);
  EXPECT_TRUE(
      refused(Source::file(folder.write("main.cl", "#include \"broken.h\"")), {"broken.h:3:14"}));
  EXPECT_TRUE(
      refused_at(2, "\n#include \"absent.h\"\nint func(int v) { return v; }", {"absent.h"}));
  EXPECT_TRUE(throws<Error>([&] { Source::file(folder.path("absent.cl")); }, {"absent.cl"}));
  EXPECT_TRUE(throws<Error>([&] { Source::file(folder.path()); }, {folder.path()}));
}

TEST(SourceErrors, CoverSourcesWithoutAFunction) {
  for (const char* text :
       {"", " \n", "// only a comment", "typedef int T;", "int func(int v);", "int func(int v) {",
        "/* int func(int v) { return v; }", "\x01\x02\xFF"}) {
    EXPECT_TRUE(refused(text)) << text;
  }
  EXPECT_TRUE(
      refused_at(2, "\n#error no such mode\nint func(int v) { return v; }", {"no such mode"}));
}

TEST(SourceErrors, CoverWhatOpenClLacks) {
  EXPECT_TRUE(refused("int func(int v) { return v ? func(v - 1) : 0; }", {"func", "ecurs"}));
  EXPECT_TRUE(refused(R"(int odd(int v);
                         int even(int v) { return v ? odd(v - 1) : 1; }
                         int odd(int v) { return v ? even(v - 1) : 0; }
                         int func(int v) { return even(v); })",
                      {"ecurs"}));
  EXPECT_TRUE(refused("int missing(int); int func(int v) { return missing(v); }", {"missing"}));
  EXPECT_TRUE(refused("int func(int v) { return undeclared(v); }", {"undeclared"}));
  EXPECT_TRUE(refused("int counter; int func(int v) { return counter; }"));
  EXPECT_TRUE(refused("int func(int v) { int array[v]; return 0; }"));
  EXPECT_TRUE(refused("template <class T> T func(T v) { return v; }"));
}

TEST(SourceErrors, CoverReservedNames) {
  EXPECT_TRUE(refused("int func(int osc_self) { return osc_self; }", {"osc_"}));
}

TEST(SourceErrors, NameBothTypesOfASignatureMismatch) {
  EXPECT_TRUE(refused<Map<float(float)>>("int func(int v) { return v; }", {"float", "int"}));
  EXPECT_TRUE(refused("short func(int v) { return v; }", {"short", "int"}));
  EXPECT_TRUE(refused("int func(uint pixel) { return pixel; }", {"uint", "pixel"}));
  EXPECT_TRUE(refused("int func(long v) { return v; }", {"long", "int"}));
  EXPECT_TRUE(refused("int func(int2 v) { return v.x; }", {"int2"}));
  EXPECT_TRUE(refused("int func(__global int* v) { return *v; }"));
  EXPECT_TRUE(refused("void func(int v) {}", {"void", "int"}));
  EXPECT_TRUE(refused<Map<void(int)>>("int func(int v) { return v; }", {"void", "int"}));
  EXPECT_TRUE(refused<Map<int(Index)>>("int func(int i) { return i; }", {"int"}));
  EXPECT_TRUE(refused<Map<int(float3)>>("int func(float4 v) { return 0; }", {"float3", "float4"}));
  EXPECT_TRUE(refused_at(3, "// one\n// two\nfloat func(int v) { return v; }"));
}

TEST(SourceErrors, CoverTheWrongNumberOfInputsOrResults) {
  using Pair = Map<std::tuple<int, float>(int)>;
  EXPECT_TRUE(refused("int func(void) { return 1; }"));
  EXPECT_TRUE(refused<Zip<int(int, int)>>("int func(int a) { return a; }"));
  EXPECT_TRUE(refused<Reduce<int(int)>>("int func(int a) { return a; }"));
  EXPECT_TRUE(refused<Reduce<int(int)>>("int func(int a, float b) { return a; }", {"float"}));
  EXPECT_TRUE(refused<Pair>("int func(int v) { return v; }"));
  EXPECT_TRUE(refused<Pair>("typedef struct { int a; } R; R func(int v) { R r = {v}; return r; }"));
  EXPECT_TRUE(refused<Pair>(
      "typedef struct { int a; int second; } R; R func(int v) { R r = {v, v}; return r; }",
      {"float"}));
}

TEST(SourceErrors, CoverParametersThatNoArgumentCanFill) {
  EXPECT_TRUE(
      refused("int func(int v, int* unqualified) { return *unqualified; }", {"unqualified"}));
}

TEST(SourceErrors, CoverWorkItemFunctionsInAReduce) {
  for (const char* text : {"int func(int a, int b) { return a + b + get_local_id(0); }",
                           "int func(int a, int b) { barrier(CLK_LOCAL_MEM_FENCE); return a; }",
                           "int func(int a, int b, __local int* room) { return a + *room; }"}) {
    EXPECT_TRUE(refused<Reduce<int(int)>>(text)) << text;
  }
}

TEST(SourceErrors, DoNotIncludeWarnings) {
  const Map<int(int)> map{"int func(int v) { int unused; v == 1; if (v = 2) v = 2.5f; return v; }"};
  EXPECT_EQ(map.facts().name, "func");
}

static_assert(std::is_base_of_v<Error, SourceError> && std::is_base_of_v<Error, ArgumentError> &&
              std::is_base_of_v<Error, DeviceError> && std::is_base_of_v<Error, OutOfMemory>);

}  // namespace
}  // namespace ossicle::test

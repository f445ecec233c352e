#include "command/command.hpp"

namespace ossicle::test {
namespace {

class CommandCheck : public CommandTest {
 protected:
  /// Checks `f.cl`, on a machine without drivers.
  Outcome check(std::string_view source, std::vector<std::string> options = {}) const {
    folder.write("f.cl", source);
    options.insert(options.begin(), {"check", "f.cl"});
    return ossicle(options, {"OCL_ICD_VENDORS=" + folder.folder("none"), "OCL_ICD_FILENAMES"});
  }
};

/// With `width` bytes a letter, and the lowest first.
std::string widened(std::string_view latin, std::size_t width) {
  std::string bytes;
  for (const char letter : latin) bytes += letter + std::string(width - 1, '\0');
  return bytes;
}

TEST_F(CommandCheck, PrintsTheSignatureAndTheFacts) {
  EXPECT_EQ(check("\nfloat add(float a, float b) { return a + b; }").output,
            "f.cl:2: float add(float a, float b)\n"
            "  pure:          yes\n"
            "  commutative:   yes\n"
            "  writes:        no parameter\n");
  EXPECT_TRUE(ends_with(check("int f(int a, int b) { return a - b; }"), 0, {"not proved"}));
  EXPECT_TRUE(ends_with(
      check("void f(Index i, global int* from, global double* to) { to[i] = from[i]; }"), 0,
      {"void f(Index i, __global int* from, __global double* to)", "side effects",
       "writes:        to\n", "needs:         double"}));
  EXPECT_TRUE(ends_with(check("int f(int v) { return get_local_id(0); }"), 0, {"work-item"}));
  EXPECT_TRUE(ends_with(
      check("int f(int_window w[2]) { return at(w[0], -R, 0) + at(w[1], 1, 3); }", {"-D", "R=2"}),
      0, {"int f(int_window w[2])", "dx -2..1, dy 0..3\n"}));
  EXPECT_TRUE(ends_with(check("int f(int_window w, int k) { return at(w, k); }"), 0,
                        {"dx ?..?", "must be given a reach"}));
}

TEST_F(CommandCheck, ReportsLikeACompiler) {
  const Outcome typo = check("float f(float radius) {\n  return radus;\n}");
  EXPECT_EQ(typo.status, 1);
  EXPECT_EQ(typo.output, "");
  EXPECT_EQ(typo.errors,
            "f.cl:2:10: error: use of undeclared identifier 'radus'; did you mean 'radius'?\n"
            "    return radus;\n"
            "           ^\n");
  EXPECT_TRUE(ends_with(check("int f(int v) {\n"), 1, {"f.cl:1:14: note: to match this '{'"}));
  EXPECT_TRUE(ends_with(check("// nothing"), 1, {"f.cl: error: "}));
  EXPECT_TRUE(ends_with(ossicle({"check", "gone.cl"}), 1, {"error: cannot read", "gone.cl"}));
}

TEST_F(CommandCheck, FailsOnAWarningOnlyIfAsked) {
  const char* source = "int f(int v) { v == 1; return v; }";
  const Outcome outcome = check(source, {"--quiet"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output, "");
  EXPECT_TRUE(outcome.errors.starts_with("f.cl:1:18: warning: equality")) << outcome;
  EXPECT_EQ(outcome.errors.find("warning"), outcome.errors.rfind("warning"));
  EXPECT_TRUE(ends_with(check(source, {"--build-options=-Werror"}), 1, {"f.cl:1:18: error: "}));
}

TEST_F(CommandCheck, GoesOnAfterAFileWithAMistake) {
  folder.write("g.cl", "int good(int v) { return v; }");
  const Outcome outcome = check("int f(int v) { return w; }", {"g.cl"});
  EXPECT_TRUE(ends_with(outcome, 1, {"f.cl:1:23: error"}));
  EXPECT_TRUE(mentions(outcome.output, {"g.cl:1: int good(int v)"}));
}

TEST_F(CommandCheck, ListsKernelsAndEveryPossibleEntry) {
  const char* source = "int a(int v) { return v; } int b(int v) { return v; } void c(int* p) {}";
  const Outcome all = check(source);
  EXPECT_TRUE(ends_with(all, 0, {"int a(", "int b("}));
  EXPECT_TRUE(mentions(all.errors, {"note: ", "`c` cannot be the entry"}));
  EXPECT_FALSE(mentions(check(source, {"--entry", "b"}).output, {"int a("}));
  EXPECT_TRUE(ends_with(check(source, {"--entry", "c"}), 1, {"private memory"}));
  EXPECT_TRUE(ends_with(check("kernel void fill(global int* p) { *p = 1; }"), 0,
                        {"kernel void fill(__global int* p)\n  writes:        p\n"}));
}

TEST_F(CommandCheck, CompilesTheBranchesOfBothKindsOfDevice) {
  const char* source = "int f(int v) {\n#ifdef OSSICLE_CPU\n v = w;\n#endif\n return v; }";
  EXPECT_TRUE(ends_with(check(source), 1, {"f.cl:3:6: error", "as compiled for a CPU"}));
  EXPECT_TRUE(ends_with(check(source, {"--treat-as", "gpu"}), 0, {"device macros: OSSICLE_CPU"}));
  EXPECT_TRUE(
      ends_with(ossicle({"check", "f.cl", "-d", "cpu", "--treat-as", "cpu"}), 1, {"f.cl:3:6"}));
  EXPECT_TRUE(ends_with(ossicle({"check", "f.cl", "-d", "cpu", "--treat-as", "gpu"}), 0));
}

TEST_F(CommandCheck, TakesWhatAProgramWouldProvide) {
  const char* source = "float f(Body b, Body_vector_t all) { return b.mass + get(all, 0).mass; }";
  EXPECT_TRUE(ends_with(check(source), 1, {"unknown type name 'Body'"}));
  folder.write("body.h", "typedef struct { float3 position; float mass; } Body;");
  EXPECT_TRUE(ends_with(check(source, {"--structs", "body.h"}), 0, {"float f(Body b, "}));

  const char* snippet = "void func(real3* P, real3_field wind) { *P += sample(wind, *P); }";
  EXPECT_TRUE(ends_with(check(snippet), 1, {"add --snippet"}));
  EXPECT_TRUE(ends_with(check(snippet, {"--snippet"}), 0,
                        {"void func(real3* P, real3_field wind)\n  stores:        P\n"}));
}

TEST_F(CommandCheck, ReadsFilesAsPeopleSaveThem) {
  const std::string name = "mes noyaux/flou \u00E9t\u00E9.cl";
  const auto result = [&](const std::string& bytes) {
    folder.write(name, bytes);
    return ossicle({"check", name});
  };
  const Outcome clean = result("// size\n#define ONE 1\nint f(int v) { return v + ONE; }\n");
  ASSERT_TRUE(ends_with(clean, 0, {name + ":3: int f(int v)"}));

  const std::string rest = "\r\n#define ONE 1\r\nint f(int v) { return v + ONE; }\r\n";
  const std::string latin = "// Gr\xF6\xDF" + rest;
  for (const std::string& bytes :
       {"\xEF\xBB\xBF// Gr\u00F6\u00DF" + rest, latin, "\xFF\xFE" + widened(latin, 2)}) {
    const Outcome outcome = result(bytes);
    EXPECT_EQ(outcome.output + outcome.errors, clean.output) << testing::PrintToString(bytes);
  }
  for (const std::string& bytes :
       {widened(latin, 2), std::string("\xFF\xFE\0\0", 4) + widened(latin, 4)}) {
    EXPECT_TRUE(ends_with(result(bytes), 1, {name + ": error: ", "NUL", "Save it as UTF-8"}));
  }
}

}  // namespace
}  // namespace ossicle::test

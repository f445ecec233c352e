#include "snippet/reference.hpp"

namespace ossicle::test {
namespace {

class SnippetErrors : public OnFirstSetup {
 protected:
  SnippetErrors() { table["P"].attribute(points); }

  /// A snippet with this further parameter and body is refused before anything is built or run.
  testing::AssertionResult refuses(const std::string& parameter, Words words,
                                   const std::string& body = "", SnippetOptions options = {}) {
    const Snippet snippet{"void move(real* P, " + parameter + ") { *P = 0; " + body + " }", "P",
                          std::move(options)};
    return refuses(snippet, words);
  }

  testing::AssertionResult refuses(const Snippet& snippet, Words words) {
    start_counting();
    const testing::AssertionResult result = throws<ArgumentError>([&] { snippet(table); }, words);
    EXPECT_EQ(context.stats().launches + new_programs(context.stats()), 0U);
    EXPECT_TRUE(holds(points, {1, 2, 3}));
    return result;
  }

  Vector<float> points{1, 2, 3};
  Bindings table;
};

TEST_F(SnippetErrors, NameAllThatIsMissingWithTheNearestNames) {
  table["gravity"].set(1);
  table["declared"];
  const Snippet snippet{
      "void func(real* Q, real gravty, real declared) {}"
      "void write_back(real later, real declared) {}",
      "Q"};
  EXPECT_TRUE(
      refuses(snippet, {"Snippet \"func\": nothing is bound to `Q` (did you mean `P`?), `gravty` "
                        "(did you mean `gravity`?), `declared`, `later`"}));
  table["x"].optional();
  EXPECT_TRUE(refuses("real x", {"`x` is optional and missing", "#ifdef HAS_x"}, "*P = x;"));
}

TEST_F(SnippetErrors, NameAWrongKindTypeOrCount) {
  table["x"].set({1, 2});
  EXPECT_TRUE(refuses(
      "real3 x", {"Snippet \"move\": parameter `x` is `real3`, but its binding is 2 numbers"}));
  EXPECT_TRUE(refuses("real2_ramp x", {"`real2_ramp`", "2 numbers"}));
  EXPECT_TRUE(refuses("real2* x", {"`x` is `real2*`", "2 numbers"}));
  EXPECT_TRUE(refuses("real3_array x", {"2 numbers"}));
  table["x"].set(2.5);
  EXPECT_TRUE(refuses("int x", {"`x`", "int cannot hold 2.5"}));
  table["x"].ramp({1, 2, 3});
  EXPECT_TRUE(refuses("real x", {"a ramp of double"}));
  EXPECT_TRUE(refuses("real3_ramp x", {"`real3_ramp`", "a ramp of double"}));
  EXPECT_TRUE(refuses("real_field x", {"`real_field`", "a ramp"}));
  table["x"].ramp({});
  EXPECT_TRUE(refuses("real_ramp x", {"without elements"}));
  table["x"].attribute({1, 2});
  EXPECT_TRUE(refuses("real x", {"`x`", "with 2 elements", "runs over 3"}));
  table["x"].array({40000});
  EXPECT_TRUE(refuses("integer_array x", {"short cannot hold 40000"}, "",
                      {.precision = Precision::bits16}));
  table["x"].remove().optional(1);
  EXPECT_TRUE(refuses("global real* x", {"a default of 1 number", "`real_attribute`"}));
  EXPECT_TRUE(refuses("real3 x", {"a default of 1 number"}));
  EXPECT_TRUE(refuses(Snippet("void func() {}", "x"), {"nothing is bound to `x`"}));
  table["x"].set(1);
  EXPECT_TRUE(refuses(Snippet("void func() {}", "x"), {"cannot run over `x`", "1 number"}));
}

TEST_F(SnippetErrors, NeverConvertOrWriteAContainerWrongly) {
  const Vector<std::int64_t> wide(3);
  table["x"].attribute(wide);
  EXPECT_TRUE(refuses("int x", {"`x` is `int`", "an attribute of long"}));
  EXPECT_TRUE(refuses("global const int* x", {"stored as long", "does not convert"}));
  EXPECT_TRUE(refuses("long* x", {"`x`", "its container is const"}));
  EXPECT_TRUE(refuses("long_attribute x", {"`x`", "its container is const"}, "set(x, 0, 1);"));
  table["x"].precision(Precision::bits32);
  EXPECT_TRUE(refuses("long x", {"`x`", "precision"}));
  table["x"].attribute(points);
  EXPECT_TRUE(refuses("integer x", {"an attribute of float"}));
  EXPECT_TRUE(refuses("real* x", {"Snippet \"move\"", "twice"}));
}

TEST_F(SnippetErrors, AllowTimeScalesOnlyForFloatValues) {
  table.set_time_step(0.5);
  table["x"].set(2).time_scale(TimeScale::multiply);
  EXPECT_TRUE(refuses("int x", {"`x`", "only floats"}));
  table["x"].array({1});
  EXPECT_TRUE(refuses("real_array x", {"`x`", "only values"}));
}

TEST_F(SnippetErrors, InTheWriteBackKeepTheEntryFromRunning) {
  table["x"].set(0.5);
  EXPECT_TRUE(refuses(Snippet("void func(real* P) { *P = 0; } void write_back(int x) {}", "P"),
                      {"Snippet \"write_back\"", "`x`", "cannot hold 0.5"}));
}

TEST_F(SnippetErrors, InASourceAreFoundAtConstruction) {
  const auto make = [](const char* text, const char* write_back = "") {
    return [=] { const Snippet snippet(text, "P", {.write_back = write_back}); };
  };
  EXPECT_TRUE(fails_at_line(2, make("void func(real* P) {\n *P = sample(P); }"), {"sample"}));
  EXPECT_TRUE(fails_at_line(2, make("void func(real* P,\n local int* room) {}"),
                            {"`room`", "local memory"}));
  EXPECT_TRUE(fails_at_line(1, make("void func(real_field* f) {}"), {"`f`", "by value"}));
  EXPECT_TRUE(fails_at_line(1, make("void func(real) {}"), {"no name"}));
  EXPECT_TRUE(fails_at_line(1, make("void func(half* P) {}"), {"`P`", "`real`"}));
  EXPECT_TRUE(fails_at_line(1, make("void func(float_window w) {}"), {"`w`", "no binding"}));
  EXPECT_TRUE(fails_at_line(1, make("void func(integer_ramp r) {}"), {"integer_ramp"}));
  for (const char* indexing :
       {"void func(Index i, real* P) {\n P[i] = 0; }",
        "void func(real P[3]) { P[0] = 0;\n P[2] = 0; }", "void func(real* P) {\n *(1 + P) = 0; }",
        "void func(real* P) {\n *++P = 0; }"}) {
    EXPECT_TRUE(fails_at_line(2, make(indexing), {"`P`", "this element alone"}));
  }
  EXPECT_TRUE(throws<SourceError>(make("void func(real* P) {}", "after"), {"no function `after`"}));
}

TEST_F(SnippetErrors, NameADeviceWithoutDoubles) {
  const Context plain = same_devices({.hidden_extensions = {"cl_khr_fp64"}});
  const Context::Scope scope(plain);
  const Snippet fine{"void func(real* P) { *P *= 2; }", "P", {.precision = Precision::bits64}};
  EXPECT_TRUE(throws<DeviceError>([&] { fine(table); }, {"Snippet \"func\"", "double"}));
}

TEST_F(SnippetErrors, InDataLeaveTheBindingAsItWas) {
  Binding& x = table["x"].array({7});
  const auto refused = [](Action action, Words words) {
    return throws<ArgumentError>(action, words);
  };
  EXPECT_TRUE(refused([&] { x.ramp({0, 1}, {1, 2, 3}); }, {"`x`", "2 positions and 3 values"}));
  EXPECT_TRUE(refused([&] { x.ramp({0.5, 0.25}, {1, 2}); }, {"ascend"}));
  EXPECT_TRUE(refused([&] { x.ramp({0, 1.5}, {1, 2}); }, {"0..1"}));
  EXPECT_TRUE(refused([&] { x.lists({0, 2, 1}, {1, 2}); }, {"offset 2"}));
  EXPECT_TRUE(refused([&] { x.lists({0, 3}, {1, 2}); }, {"offset 1", "values, 2"}));
  int offsets[] = {0, 3};
  EXPECT_TRUE(refused([&] { x.lists(Vector<int>::borrow(offsets, 2), {1, 2}); }, {"offset 1"}));
  EXPECT_TRUE(refused([&] { x.lists(points, points); }, {"integers", "not float"}));
  EXPECT_TRUE(refused([&] { x.field(points); }, {"planes"}));
  EXPECT_TRUE(refused([&] { x.field(Volume<float>(1, 1, 1), {}); }, {"last row"}));
  EXPECT_TRUE(refused(
      [&] {
        x.field(Volume<float>(1, 1, 1), {{{}, {}, {}, {0, 0, 0, 1}}});
      },
      {"no inverse"}));
  EXPECT_TRUE(refused([&] { x.layer(Matrix<float8>(1, 1)); }, {"1 to 4 channels"}));
  EXPECT_TRUE(refused([&] { x.array({Numbers(4), 3}); }, {"4 numbers", "3 lanes"}));
  EXPECT_TRUE(refused([&] { x.array({Numbers(5), 5}); }, {"lanes, not 5"}));
  EXPECT_TRUE(refused([&] { x.layer({Numbers(4), 1, {2, 3}}); }, {"4 numbers", "2 x 3"}));
  EXPECT_TRUE(refused([&] { x.read<float3>(); }, {"double", "float3"}));
  EXPECT_TRUE(refused([&] { table["no name"]; }, {"`no name`"}));
  EXPECT_EQ(x.read<int>(), std::vector{7});
  EXPECT_EQ(x.array(Vector<bool>{true, false}).read<bool>(), (std::vector{true, false}));
  EXPECT_EQ(table.all().size(), 2U);
}

}  // namespace
}  // namespace ossicle::test

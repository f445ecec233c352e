// Where a source comes from, and what travels with it.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SourceLoading : public OnFirstSetup {
 protected:
  /// Whether the source's function is v -> a * v + b.
  testing::AssertionResult computes(const Source& source, int a, int b) const {
    return holds(Map<int(int)>(source)(x), host::affine(data, a, b));
  }

  const TemporaryFolder folder;
  const std::vector<int> data = numbers(100);
  const Vector<int> x{data};
};

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

std::string entry_of(const Source& source) { return Map<int(int)>(source).facts().name; }

TEST_F(SourceLoading, ComesFromAStringAStreamOrAFile) {
  const std::string text = "int func(int v) { return 2 * v + 1; }";
  std::istringstream stream(text);
  EXPECT_TRUE(computes(text, 2, 1));
  EXPECT_TRUE(computes(std::string_view(text + "unread").substr(0, text.size()), 2, 1));
  EXPECT_TRUE(computes(stream, 2, 1));
  EXPECT_TRUE(computes(Source::file(folder.write("with space.cl", text)), 2, 1));
  EXPECT_EQ(Map<int(int)>(text).source().text(), text);
}

TEST_F(SourceLoading, ReadsEveryEncodingAndLineEnd) {
  const std::u16string wide =
      u"// Gr\u00F6\u00DFe \U0001F600\r\n#define ONE \\\r\n 1\r\n"
      u"int func(int v) { return 2 * v + ONE; }\r\n";
  for (const std::string& bytes : std::vector<std::string>{
           "\xEF\xBB\xBF#define ONE 1\nint func(int v) { return 2 * v + ONE; }",
           "// a\r\n#define ONE \\\r\n 1\r\nint func(int v) { return 2 * v + ONE; }\r\n",
           "// a\r#define ONE 1\rint func(int v) { return 2 * v + ONE; }\r",
           "/* \u00E4\u00F6 \u03C0 \u65E5\u672C */ int func(int v) { return 2 * v + 1; } // \u20AC",
           utf16(wide, false), utf16(wide, true)}) {
    SCOPED_TRACE(testing::PrintToString(bytes));
    EXPECT_TRUE(computes(Source::file(folder.write("f.cl", bytes)), 2, 1));
    EXPECT_TRUE(computes(std::istringstream(bytes), 2, 1));
  }
}

TEST_F(SourceLoading, CountsLinesInEveryEncoding) {
  for (const std::string& bytes : std::vector<std::string>{
           "\xEF\xBB\xBF// \u00E4\nint func(int v) {\n return w; }",
           "// a\r\nint func(int v) {\r\n return w; }", "// a\rint func(int v) {\r return w; }",
           utf16(u"// \u00E4\r\nint func(int v) {\r\n return w; }", false)}) {
    EXPECT_TRUE(fails_at_line(3, [&] { entry_of(Source::file(folder.write("f.cl", bytes))); }));
  }
}

TEST_F(SourceLoading, FindsIncludesAndReadsThemAtConstruction) {
  std::optional<Map<int(int)>> map;
  {
    const TemporaryFolder files;
    files.write("kernels/beside.h", "\xEF\xBB\xBF#pragma once\r\n#include \"sub/nested.h\"\r\n");
    files.write("kernels/sub/nested.h", "int triple(int v) { return 3 * v; }");
    files.write("listed folder/listed.h", "#ifndef LISTED\n#define LISTED 10\n#endif\n");
    files.write("option/option.h", utf16(u"__constant int option = 200;\n", false));
    const std::string path = files.write("kernels/main.cl", R"(
      #include "beside.h"
      #include "beside.h"
      #include <listed.h>
      #include "option.h"
      int func(int v) { return triple(v) + LISTED + option; })");
    map.emplace(Source::file(path)
                    .include_folder(files.path("listed folder"))
                    .options("-I " + files.path("option")));
  }
  EXPECT_TRUE(holds((*map)(x), host::affine(data, 3, 210)));
}

TEST_F(SourceLoading, TakesDefinesAsTextAndAsOptions) {
  EXPECT_TRUE(computes(Source("int func(int v) { return FACTOR * v + FLAG + JOINED + APART; }")
                           .define("FACTOR", "(1 + 4)")
                           .define("FLAG")
                           .options("-DJOINED=20  -D APART=300 -cl-mad-enable"),
                       5, 321));
}

TEST_F(SourceLoading, KeepsTheTypeAndValueOfADefinedNumber) {
  const float next = std::nextafter(1.0F, 2.0F);
  const float infinity = std::numeric_limits<float>::infinity();
  const Map<long16(int)> map{Source(R"(
    #if COUNT != 3
      #error an integer must work in a condition
    #endif
    long16 func(int v) {
      int array[COUNT];
      return (long16)(as_int(NEXT), as_int(ZERO), as_int(LOWEST), isnan(MISSING), LEAST, sizeof(LEAST),
                      MOST > 0, as_long(MOST), LEAST_INT, sizeof(LEAST_INT), v-NEGATIVE, sizeof(SMALL),
                      sizeof(NEXT), sizeof(array), TRUTH, UNSIGNED - 2 > 0);
    })")
                                 .define("COUNT", 3)
                                 .define("NEXT", next)
                                 .define("ZERO", -0.0F)
                                 .define("LOWEST", -infinity)
                                 .define("MISSING", std::nanf(""))
                                 .define("LEAST", INT64_MIN)
                                 .define("MOST", UINT64_MAX)
                                 .define("LEAST_INT", INT32_MIN)
                                 .define("NEGATIVE", -5)
                                 .define("SMALL", std::int64_t{1})
                                 .define("TRUTH", true)
                                 .define("UNSIGNED", 1U)};
  const long16 result = map(Vector<int>{10}).get(0);
  EXPECT_TRUE(holds(std::span(result.s),
                    {std::bit_cast<int>(next), INT32_MIN, std::bit_cast<int>(-infinity), 1,
                     INT64_MIN, 8, 1, -1, INT32_MIN, 4, 15, 8, 4, 12, 1, 1}));
}

TEST_F(SourceLoading, RunsTheNamedEntry) {
  const char* text = "int other(int v) { return 2 * v + 1; } int func(int v) { return -other(v); }";
  EXPECT_TRUE(computes(Source(text).entry("other"), 2, 1));
}

TEST(SourceEntry, IsFuncOrElseTheOnlyFunctionThatNoOtherCalls) {
  EXPECT_EQ(entry_of("int a(int v) { return v; } int func(int v) { return v; }"), "func");
  EXPECT_EQ(entry_of("int func(int v) { return v; } int top(int v) { return func(v); }"), "func");
  EXPECT_EQ(entry_of("int low(int v) { return v; } int top(int v) { return low(v); }"), "top");
  EXPECT_EQ(
      entry_of("int low(int); int top(int v) { return low(v); } int low(int v) { return v; }"),
      "top");
  EXPECT_EQ(entry_of("#define func renamed\nint func(int v) { return v; }"), "renamed");
  EXPECT_EQ(entry_of("int draw(int v) { return random_bits(1, v).x; }"), "draw");
}

TEST(SourceEntry, ListsTheCandidatesWhenItIsUnclear) {
  const char* text = "int left(int v) { return v; } int right(int v) { return v; }";
  EXPECT_TRUE(throws<SourceError>([&] { entry_of(text); }, {"left", "right"}));
  EXPECT_TRUE(throws<SourceError>([&] { entry_of(Source(text).entry("middle")); }, {"middle"}));
}

}  // namespace
}  // namespace ossicle::test

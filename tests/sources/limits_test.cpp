// A source far past any real use is refused at once, in a process with little time and memory.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

/// The pattern `count` times, with its number for each @ and the next for each $.
std::string repeated(std::string_view pattern, std::size_t count) {
  std::string text;
  for (std::size_t k = 0; k < count; ++k) {
    for (const char c : pattern) {
      c == '@' || c == '$' ? text += std::to_string(c == '@' ? k : k + 1) : text += c;
    }
  }
  return text;
}

std::string returning(const std::string& expression) {
  return "int func(int v) { return " + expression + "; }\n";
}

class SourceLimits : public testing::Test {
 protected:
  Outcome construct(const std::string& text) const {
    return probe({"construct", folder.write("source.cl", text)});
  }

  testing::AssertionResult refuses(const std::string& text, Words words) const {
    const Outcome outcome = construct(text);
    if (outcome.status != 1) return testing::AssertionFailure() << outcome;
    return mentions(outcome["SourceError"], words);
  }

  TemporaryFolder folder;
};

TEST_F(SourceLimits, Size) {
  EXPECT_TRUE(refuses(std::string(17 << 20, ' ') + returning("v"), {"16 MiB"}));
  folder.write("large.h", std::string(17 << 20, ' '));
  EXPECT_TRUE(refuses("#include \"large.h\"\n" + returning("v"), {"16 MiB"}));
  EXPECT_TRUE(refuses(repeated("typedef int T@;\n", 20'000) + returning("v"), {"declarations"}));
  EXPECT_TRUE(refuses("constant int table[] = {" + repeated("1,", 3'000'000) + "};", {"tokens"}));
}

TEST_F(SourceLimits, ALongLineWithoutANewlineIsWithinThem) {
  const Outcome outcome =
      construct("int func(int v) { " + repeated("v ^= @; ", 60'000) + "return v; }");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(SourceLimits, AStreamWithoutEnd) {
  struct Endless : std::streambuf {
    int underflow() override {
      setg(spaces.data(), spaces.data(), spaces.data() + spaces.size());
      return ' ';
    }
    std::string spaces = std::string(4096, ' ');
  } endless;
  std::istream stream(&endless);
  EXPECT_TRUE(throws<SourceError>([&] { const Map<int(int)> map{Source(stream)}; }, {"16 MiB"}));
}

TEST_F(SourceLimits, Includes) {
  EXPECT_TRUE(refuses("#include \"source.cl\"\n", {"nested too deeply"}));
  for (int k = 0; k < 40; ++k) {
    folder.write(std::to_string(k), repeated("#include \"" + std::to_string(k + 1) + "\"\n", 2));
  }
  folder.write("40", "");
  EXPECT_TRUE(refuses("#include \"0\"\n" + returning("v"), {"16 MiB"}));
}

TEST_F(SourceLimits, MacroExpansion) {
  const std::string doubling = repeated("#define M$ M@ M@\n", 60);
  EXPECT_TRUE(
      refuses("#define M0 ;\n" + doubling + "int func(int v) { M60 return v; }", {"tokens"}));
  EXPECT_TRUE(refuses("#define M0\n" + doubling + returning("M60 v"), {"tokens"}));
  EXPECT_TRUE(refuses("#define M0 + 1\n" + doubling + "#if M60\n#endif\n", {"tokens"}));
  const std::string nested = repeated("TWICE(", 60) + 'v' + repeated(")", 60);
  EXPECT_TRUE(refuses("#define TWICE(x) x x\n" + returning(nested), {"tokens"}));
  EXPECT_TRUE(
      refuses("#define JOIN(x) x##x\n#define TWICE(x) JOIN(x)\n" + returning(nested), {"tokens"}));
  EXPECT_TRUE(
      refuses("#define QUOTE(x) #x\n#define TWICE(x) QUOTE(x)\n" + returning(nested), {"tokens"}));
  EXPECT_TRUE(refuses(
      "#define TWICE(x) " + repeated("x ", 5000) + '\n' + returning("TWICE(TWICE(TWICE(v)))"),
      {"tokens"}));
  EXPECT_TRUE(refuses(
      "#define SAME(x) x\n" + returning(repeated("SAME(", 50'000) + 'v' + repeated(")", 50'000)),
      {"tokens"}));
}

TEST_F(SourceLimits, Nesting) {
  const std::size_t many = 200'000;
  EXPECT_TRUE(refuses(returning(repeated("(", many) + 'v' + repeated(")", many)), {"nest"}));
  EXPECT_TRUE(refuses("int func(int v) " + repeated("{", many) + repeated("}", many), {"nest"}));
  for (const char* link : {"~", "(int)", "sizeof ", "v = ", "v ? 1 : ", "v + ", "v, ", "v && "}) {
    EXPECT_TRUE(refuses(returning(repeated(link, many) + 'v'), {"Split it"})) << link;
  }
  for (const char* link : {"if (v) ", "if (v == @) v = 1; else ", "while (v) ", "L@: ", "do "}) {
    EXPECT_TRUE(refuses("int func(int v) { " + repeated(link, many) + "return v; }", {"Split it"}))
        << link;
  }
  EXPECT_TRUE(refuses("#if " + repeated("!", many) + "1\n#endif\n", {"Split it"}));
  EXPECT_TRUE(refuses("int func(int v) { int " + repeated("*", many) + "p; }", {"Split it"}));
}

TEST_F(SourceLimits, CallsAndStructs) {
  const std::string first = "int f0(int v) { return v; }\n";
  EXPECT_TRUE(
      refuses(first + repeated("int f$(int v) { return f@(v); }\n", 5000), {"256 functions"}));
  const std::string leaf = "typedef struct { int a; } S0;\n";
  EXPECT_TRUE(refuses(leaf + repeated("typedef struct { S@ a; } S$;\n", 5000), {"256 levels"}));
  EXPECT_TRUE(refuses(leaf + repeated("typedef struct { S@ a, b; } S$;\n", 60), {"members"}));
}

// Following each path through these would never end.
TEST_F(SourceLimits, ProofsGiveUpOnBranchingCallsAndValues) {
  const std::string calls = "int f0(int v) { return v; }\n" +
                            repeated("int f$(int v) { return f@(v) + f@(v + 1); }\n", 100);
  EXPECT_EQ(construct(calls)["constructed"], "yes");
  const std::string values = "int func(int a, int b) { int x0 = a + b;" +
                             repeated("int x$ = x@ * x@ + a;", 100) + "return x100; }";
  EXPECT_FALSE(Reduce<int(int)>{values}.facts().commutative);
  const std::string reads =
      "int f0(int_window w, int d) { return at(w, d % 2); }\n" +
      repeated("int f$(int_window w, int d) { return f@(w, d) + f@(w, d + 1); }\n", 100) +
      "int func(int_window w) { return f100(w, 0); }";
  EXPECT_EQ(Stencil<int(int)>(reads, {.reach = 1}).facts().written.size(), 0U);
}

class SourcesNearTheLimits : public OnFirstSetup {};

TEST_F(SourcesNearTheLimits, Run) {
  const std::string table = "constant int table[] = {" + repeated("@,", 10'000) + "};\n";
  const std::string calls =
      "int f0(int v) { return v; }\n" + repeated("int f$(int v) { return f@(v) + 1; }\n", 200);
  const std::string choice =
      "int pick(int v) {" + repeated("if (v == @) return $; else ", 500) + "return 0; }\n";
  const std::string sum =
      repeated("v + ", 4000) + repeated("(", 200) + "table[pick(f200(v))]" + repeated(")", 200);
  EXPECT_TRUE(holds(Map<int(int)>{table + calls + choice + returning(sum)}(Vector<int>{1, 2}),
                    {4202, 8203}));
}

TEST_F(SourcesNearTheLimits, NestStatementsAsDeepAsTheManualSays) {
  for (const char* link : {"if (v) ", "while (v) ", "for (; v;) "}) {
    const Map<int(int)> deep{"int func(int v) { " + repeated(link, 500) + "return 1; return 0; }"};
    EXPECT_TRUE(deep.facts().pure) << link;
  }
}

TEST_F(SourcesNearTheLimits, KeepNamesAndDefinesAsText) {
  const TemporaryFolder folder;
  const std::string odd = "a \"b\" \\ *";
  folder.folder(odd);
  const std::string path =
      folder.write(odd + "/ -D X=1\n#error ?\?", "int func(int v) { return v + A + B + C; }");
  const Source source = Source::file(path)
                            .include_folder(folder.folder("-DB=7 -include x"))
                            .define("A", "1 // \\")
                            .define("B", "20 /* open")
                            .define("QUOTED", "\" -DC=9")
                            .define("C", "300");
  EXPECT_TRUE(holds(Map<int(int)>{source}(Vector<int>{4000}), {4321}));
}

}  // namespace
}  // namespace ossicle::test

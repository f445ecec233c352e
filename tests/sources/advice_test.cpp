// Errors in a source that say what to write.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

std::string error_of(const std::string& source) {
  try {
    const Map<int(int)> map{source};
  } catch (const SourceError& error) {
    return error.what();
  }
  return "";
}

TEST(SourceAdvice, NamesUsesForAStructThatOnlyAnExtraHas) {
  for (const char* extra :
       {"Weights w", "global const Weights* w", "Weights_vector_t w", "struct Weights w"}) {
    EXPECT_TRUE(mentions(error_of(std::string("int func(int v, ") + extra + ") { return v; }"),
                         {"uses<Weights>()"}))
        << extra;
  }
}

TEST(SourceAdvice, NamesTheCastForAWindowOfHalves) {
  EXPECT_TRUE(mentions(error_of("int func(half_window w) { return at(w, 1); }"),
                       {"<source>:1:10", "ops::cast<float>"}));
  const std::string of_variable = error_of("int func(int v) { return v + half_window; }");
  EXPECT_TRUE(mentions(of_variable, {"undeclared identifier 'half_window'"}));
  EXPECT_FALSE(mentions(of_variable, {"ops::cast"}));
}

TEST(SourceAdvice, FitsThePragma) {
  const auto with = [](const char* pragma) {
    return error_of(std::string("#pragma ") + pragma + "\nint func(int v) { return v; }");
  };
  EXPECT_TRUE(mentions(with("clang fp contract(off)"), {"#pragma OPENCL FP_CONTRACT OFF"}));
  EXPECT_FALSE(mentions(with("clang fp contract(off)"), {"pack"}));
  EXPECT_EQ(with("OPENCL FP_CONTRACT OFF"), "");
  EXPECT_TRUE(mentions(with("pack(1)"), {"__attribute__((packed))"}));
  EXPECT_TRUE(mentions(with("weak func"), {"not part of OpenCL C\n"}));
}

}  // namespace
}  // namespace ossicle::test

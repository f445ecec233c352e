#include <ossicle/prototype.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

TEST(SourcePrototypes, SpellWhatAWrapperNeeds) {
  const Source source{R"(
    typedef struct { int a; } Pair;
    #define REAL float
    REAL pick(Pair* p, const size_t n, __global const REAL (*rows)[3]) { return rows[n][p->a]; })"};
  const Prototype prototype = prototype_of(source);
  EXPECT_EQ(prototype.name, "pick");
  EXPECT_EQ(prototype.result, "float");
  ASSERT_EQ(prototype.parameters.size(), 3U);
  EXPECT_EQ(prototype.parameters[1].name, "n");
  EXPECT_EQ(prototype.parameters[1].type, "size_t");
  EXPECT_EQ(prototype.parameters[1].resolved_type, "unsigned long");

  const std::string wrapper = "\nfloat func(int a, " + prototype.parameters[1].declaration + ", " +
                              prototype.parameters[2].declaration +
                              ") { Pair p = {a}; return pick(&p, n, rows); }";
  EXPECT_TRUE(Map<float(int)>(source.text() + wrapper).facts().pure);
}

TEST(SourcePrototypes, ReportErrorsInTheUsersLines) {
  EXPECT_TRUE(fails_at_line(2, [] { prototype_of("int f(int a) {\n return b; }"); }, {"'b'"}));
}

TEST(SourcePrototypes, NameTypesAsSourcesDo) {
  EXPECT_EQ(device_name<unsigned>(), "uint");
  EXPECT_EQ(device_name<float3>(), "float3");
  EXPECT_EQ(device_name<IndexPoint>(), "IndexPoint");
}

}  // namespace
}  // namespace ossicle::test

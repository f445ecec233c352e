// A macro that a source can see must mean that its functions are there.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class SourceExtensions : public OnFirstSetup {};

TEST_F(SourceExtensions, HaveTheFunctionsThatTheirMacrosPromise) {
  const Map<int(int)> own{R"(int func(int v) {
    #ifdef cl_intel_subgroups
      v = intel_sub_group_shuffle(v, get_sub_group_local_id());
    #endif
    #ifdef cl_khr_subgroups
      v += sub_group_reduce_max(0);
    #endif
      return v;
    })"};
  const std::vector<int> data = numbers(256);
  EXPECT_TRUE(holds(own(Vector<int>(data)), data));
}

TEST_F(SourceExtensions, DoNotShowTheMacrosOfTheCompilerThatChecksThem) {
  const Map<int(int)> seen{R"(int func(int v) {
    #if defined(__SPIR__) || defined(__clang__)
      ++v;
    #endif
      return v;
    })"};
  EXPECT_TRUE(holds(seen(Vector<int>{5}), {5}));
}

}  // namespace
}  // namespace ossicle::test

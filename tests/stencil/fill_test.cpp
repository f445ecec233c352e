// A fill value that no border would show is a mistake.

#include <ossicle/bindings.hpp>
#include <ossicle/fields.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

testing::AssertionResult refused(Action action) {
  return throws<ArgumentError>(action, {"fill", "Border::constant"});
}

class StencilFill : public OnFirstSetup {};

TEST_F(StencilFill, NeedsAConstantBorder) {
  using Shift = Stencil<int(int)>;
  const char* left = "int func(int_window w) { return at(w, -1); }";
  EXPECT_TRUE(refused([&] { Shift(left, {.fill = 9}); }));
  EXPECT_TRUE(refused([&] { Shift(left, {.fill = 0}); }));
  Shift::Options options{.border = Border::wrap};
  options.fill = 9;
  EXPECT_TRUE(refused([&] { Shift(left, options); }));
  options.border = Border::constant;
  EXPECT_TRUE(holds(Shift(left, options)(Vector<int>{1, 2}), {9, 1}));
  EXPECT_TRUE(holds(Shift(left, {.border = Border::constant})(Vector<int>{1, 2}), {0, 1}));
}

TEST_F(StencilFill, IsRefusedInVectorsTuplesAndFields) {
  const char* lanes = "float func(float3_window w) { return at(w, 1).x; }";
  EXPECT_TRUE(refused([&] { Stencil<float(float3)>(lanes, {.fill = {0, 0, 1}}); }));
  EXPECT_NO_THROW(Stencil<float(float3)>(lanes, {.border = Border::mirror}));
  const char* fields =
      "float func(float_window f[2], uchar_window w) { return at(f[1], 1) * at(w, 1); }";
  using OfFields = Stencil<float(Fields<float>, uchar)>;
  EXPECT_TRUE(refused([&] { OfFields(fields, {.fill = {0, 1}}); }));
  EXPECT_NO_THROW(OfFields(fields, {.border = Border::wrap}));
}

TEST_F(StencilFill, IsRefusedForALayer) {
  Binding layer("layer");
  EXPECT_TRUE(refused([&] { layer.layer(Matrix<float>(1, 1), Border::clamp, {9, 0, 0, 0}); }));
  EXPECT_TRUE(refused([&] { layer.layer(Matrix<float>(1, 1), Border::wrap, {}); }));
  EXPECT_TRUE(
      throws<ArgumentError>([&] { layer.layer(Matrix<float>(1, 1), Border{4}); }, {"Border"}));
  EXPECT_FALSE(layer.present());
  EXPECT_TRUE(layer.layer(Matrix<float>(1, 1), Border::constant, {9, 0, 0, 0}).present());
}

}  // namespace
}  // namespace ossicle::test

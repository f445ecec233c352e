#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

/// The image's width, height and depth or number of layers, as an `int4`.
std::string extents_of(const std::string& image, clang::QualType type) {
  const std::string name = type.getCanonicalType().getAsString();
  const char* third = name.find("3d") != std::string::npos      ? "get_image_depth("
                      : name.find("array") != std::string::npos ? "(int)get_image_array_size("
                                                                : nullptr;
  return text("(int4)(get_image_width(", image, "), get_image_height(", image, "), ",
              third != nullptr ? third + image + ')' : "1", ", 1)");
}

void check_pixel(const Workshop& shop, const clang::CallExpr& call, bool writes) {
  Editor& editor = shop.editor;
  const clang::Expr& given = *call.getArg(0)->IgnoreParenImpCasts();
  const clang::Expr& place = *call.getArg(1);
  const std::string image = editor.name_at(given.getBeginLoc());
  const bool is_flat = shop.code.size_of(place.getType()) == 8;
  const std::string own = editor.variable(shop.code.body_of(call), is_flat ? "int2" : "int4");
  const std::string inside =
      text("osc_check_pixel(", is_flat ? text("(int4)(", own, ", 0, 0)") : own, ", ",
           extents_of(image, given.getType()), ", ", shop.channel.site(call, &given), ')');
  if (!writes) {
    // No image is empty.
    return editor.surround(call, place, place, text('(', own, " = "),
                           text(", ", inside, " ? ", own, " : 0)"));
  }
  Edit& beginning = editor[call.getBeginLoc()];
  beginning.replacement = text('(', own, " =");
  beginning.through = editor.token_after(*call.getArg(0)).location;
  editor[editor.token_after(place).location].replacement =
      text(", ", inside, " && osc_checks->passed ? ", callee_name(call).str(), '(', image, ", ",
           own, ',');
  editor.surround(call, "", " : (void)0)");
}

}  // namespace

void check_pixels(const Workshop& shop) {
  for (const Body& body : shop.code.bodies()) {
    for (const clang::Stmt* node : body.nodes) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (call == nullptr || shop.code.callee_of(*call)) continue;
      const std::string_view name = callee_name(*call);
      const bool writes = name.starts_with("write_image");
      if (writes || (name.starts_with("read_image") && call->getNumArgs() == 2))
        check_pixel(shop, *call, writes);
    }
  }
}

}  // namespace ossicle::rewriter

#include <ossicle/detail/inspect.hpp>

#include "function/inspection.hpp"
#include "rewriter/wrapping.hpp"
#include "snippet/pass.hpp"

namespace ossicle::detail {

SourceInfo inspect_snippet(const Source& source, const InspectedFor& target) {
  using Form = skeletons::Slot::Form;
  constexpr Precision precision = Precision::bits32;
  Source wrapped = source;
  wrapped.wrap(std::make_shared<rewriter::Wrapping>(rewriter::Wrapping{
      [](const std::string& name) { return skeletons::library_items(name, precision, {}); }}));
  graph::Inspection inspection(wrapped, target);

  SourceInfo info = inspection.info();
  for (const rewriter::Outline& outline : rewriter::outline(inspection.source, "write_back", false,
                                                            inspection.macros, inspection.files)) {
    const rewriter::Outline::Item& result = outline.result;
    FunctionInfo& function = info.functions.emplace_back();
    function.role = FunctionInfo::Role::snippet;
    function.file = result.place.file;
    function.line = result.place.line;
    function.result_spelling = result.spelling;
    function.facts.name = result.name;
    const skeletons::Pass pass(outline, "each element", precision);
    for (const skeletons::Slot& slot : pass.slots) {
      if (slot.form == Form::result) continue;
      // The user does not write the `__private` of `real3* P`.
      const std::size_t first = slot.form == Form::reference ? slot.spelling.find(' ') + 1 : 0;
      function.parameters.push_back({slot.name, slot.spelling.substr(first), slot.stores()});
    }
  }
  return info;
}

}  // namespace ossicle::detail

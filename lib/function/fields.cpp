#include "function/fields.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using rewriter::Parameter;

bool begins_with_array(const rewriter::Module& module) {
  return !module.parameters.empty() && module.parameters[0].kind == Parameter::Kind::window &&
         module.parameters[0].type.kind == Type::Kind::array;
}

}  // namespace

void spread_fields(rewriter::Module& module, bool tuple) {
  if (!begins_with_array(module)) return;
  const Parameter array = module.parameters[0];
  const Type& element = array.type.members[0].type;
  const std::size_t count = array.type.count;
  module.parameters.insert(module.parameters.begin(), count - 1, array);
  for (std::size_t k = 0; k < count; ++k) {
    module.parameters[k].type = element;
    module.parameters[k].name += text('[', k, ']');
  }

  std::vector<Member>& members = module.result.type.members;
  if (!tuple || members.size() != 1 || ossicle::mismatch(members[0].type, array.type)) return;
  const std::string name = members[0].name;
  members.resize(count);
  for (std::size_t k = 0; k < count; ++k)
    members[k] = {text(name, '[', k, ']'), k * element.size, element};
  module.member_codes.assign(count, array.element_code);
}

std::size_t count_fields(const rewriter::Module& module) {
  if (begins_with_array(module)) return module.parameters[0].type.count;
  return static_cast<std::size_t>(std::ranges::count_if(
      module.parameters, [](const Parameter& parameter) { return parameter.name.ends_with(']'); }));
}

}  // namespace ossicle::graph

#include "signatures.hpp"

#include <algorithm>

#include <ossicle/error.hpp>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::command {

using detail::FunctionInfo;

Entry entry_of(const Source& source, std::string_view remedy) {
  detail::SourceInfo found = detail::inspect(source);
  std::vector<FunctionInfo>& functions = found.functions;
  std::erase_if(functions,
                [](const FunctionInfo& f) { return f.role == FunctionInfo::Role::kernel; });
  if (functions.size() == 1) {
    return {Source(source).entry(functions[0].facts.name), functions[0], found.included};
  }
  if (functions.empty()) {
    throw SourceError(text(source.name(),
                           ": a skeleton needs a function of one element, not a kernel. "
                           "`ossicle show kernel` takes kernels"));
  }
  std::vector<std::string> names(functions.size());
  std::ranges::transform(functions, names.begin(),
                         [](const FunctionInfo& f) { return f.facts.name; });
  throw SourceError(
      text(source.name(), ": the function could be any of ", quoted_list(names), "; ", remedy));
}

Number total_of(Number weight) {
  return is_floating(weight) ? weight : is_signed_integer(weight) ? Number::i64 : Number::u64;
}

std::size_t through_windows(const FunctionInfo& function) {
  using Kind = FunctionInfo::Parameter::Kind;
  std::size_t count = function.parameters.size();
  while (count > 0 && function.parameters[count - 1].kind != Kind::window) --count;
  return count;
}

}  // namespace ossicle::command

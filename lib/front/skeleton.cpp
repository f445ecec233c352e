#include <ossicle/skeleton.hpp>

#include "function/function.hpp"
#include "runtime/process.hpp"

namespace ossicle {

const Source& Skeleton::source() const { return function_->source(); }

Facts Skeleton::facts() const {
  const runtime::Lock lock;
  const graph::Module& module = function_->common();
  Facts facts{
      module.entry, function_->is_pure(), module.effects.work_items, module.commutative, {}};
  for (const graph::Parameter& parameter : module.parameters) {
    if (parameter.written) facts.written.push_back(parameter.name);
  }
  return facts;
}

}  // namespace ossicle

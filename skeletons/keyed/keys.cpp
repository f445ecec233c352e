#include "keyed/keys.hpp"

#include <map>

#include "common/equality.hpp"
#include "launch/spec.hpp"

namespace ossicle::skeletons {

const std::string* key_comparison(const graph::Function& function, const Type& key) {
  static auto* const known = new std::map<const Type*, const std::string*>;
  const std::string*& glue = (*known)[&key];
  if (glue != nullptr) return glue;
  if (const auto reason = why_incomparable(key))
    graph::refuse(function, "keys are compared member by member, but " + *reason);
  return glue = graph::intern(equality_code(key, "osc_same_key", "osc_input0"));
}

}  // namespace ossicle::skeletons

#include "ir/call.hpp"

namespace ossicle::graph {

bool is_alike_on(const Call& call, const storage::Partition& parts) {
  const auto has_parts = [](const Extra& extra) { return extra.parts.has_value(); };
  return std::ranges::all_of(parts, [&](const storage::Part& part) {
    const runtime::Device& first = *parts[0].device;
    return part.device == &first ||
           (call.function->on(*part.device).digest == call.function->on(first).digest &&
            std::ranges::none_of(call.extras, has_parts));
  });
}

}  // namespace ossicle::graph

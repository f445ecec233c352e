#include "launch/premises.hpp"

namespace ossicle::graph {
namespace {

using rewriter::Axis;
using rewriter::Premise;

std::int64_t extent(const Shape& shape, Axis axis) {
  return static_cast<std::int64_t>(
      std::array{shape.size(), shape.columns, shape.rows, shape.planes}[static_cast<int>(axis)]);
}

std::int64_t size_of(const Extra& extra, const Premise& premise, const runtime::Device& device) {
  if (extra.kind == Extra::Kind::local)
    return static_cast<std::int64_t>(extra.local_bytes / premise.element_bytes);
  const std::size_t seen = extra.seen_by(device).size();
  if (premise.element_bytes > 0)
    return static_cast<std::int64_t>(seen * extra.type->size / premise.element_bytes);
  const bool is_split =
      static_cast<int>(premise.axis) == extra.shape.rank || premise.axis == Axis::flat;
  if (seen == 0 || !is_split) return seen == 0 ? 0 : extent(extra.shape, premise.axis);
  return static_cast<std::int64_t>(premise.axis == Axis::flat ? seen
                                                              : seen / extra.shape.slab_size());
}

bool holds(const Premise& premise, const Application& use, const runtime::Device& device) {
  const std::size_t inputs = use.function.signature().inputs.size();
  const std::size_t k = premise.container - inputs;
  if (premise.container < inputs || k >= use.extras.size()) return false;
  std::int64_t needed = premise.more;
  if (premise.position) {
    if (*premise.position >= 64 || (use.positions >> *premise.position & 1) == 0) return false;
    const std::int64_t positions = extent(use.shape, premise.position_axis);
    if (positions > INT32_MAX - Premise::margin) return false;
    needed += positions;
  }
  return needed <= size_of(use.extras[k], premise, device);
}

}  // namespace

std::uint8_t premises_held(const Application& use, const runtime::Device& device) {
  const auto& checks = use.function.on(device).module.checks;
  if (!checks) return 0;
  unsigned all = 0, failed = 0;
  for (const Premise& premise : checks->premises) {
    all |= 1U << premise.group;
    if (!holds(premise, use, device)) failed |= 1U << premise.group;
  }
  return all & ~failed;
}

}  // namespace ossicle::graph

#include "graph/premises.hpp"

namespace ossicle::graph {
namespace {

using rewriter::Axis;
using rewriter::Premise;

std::int64_t extent(const Shape& shape, Axis axis) {
  return static_cast<std::int64_t>(
      std::array{shape.size(), shape.columns, shape.rows, shape.planes}[static_cast<int>(axis)]);
}

/// One call of a function, as far as premises are about it.
struct Use {
  const Function& function;
  std::span<const Extra> extras;
  /// The inputs that are the positions in `shape`, one bit each.
  std::uint64_t positions = 0;
  Shape shape = {};
};

std::uint64_t positions_of(const Call& stage) {
  std::uint64_t positions = 0;
  for (std::size_t k = 0; k < std::min<std::size_t>(stage.inputs.size(), 64); ++k) {
    if (!stage.inputs[k].value) positions |= std::uint64_t{1} << k;
  }
  return positions;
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

bool holds(const Premise& premise, const Use& use, const runtime::Device& device) {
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

std::uint8_t groups_held(const Use& use, const runtime::Device& device) {
  const auto& checks = use.function.on(device).module.checks;
  if (!checks) return 0;
  unsigned all = 0, failed = 0;
  for (const Premise& premise : checks->premises) {
    all |= 1U << premise.group;
    if (!holds(premise, use, device)) failed |= 1U << premise.group;
  }
  return all & ~failed;
}

}  // namespace

SmallVector<std::uint8_t, 24> premises_held(const KernelSpec& spec, const runtime::Device& device) {
  SmallVector<std::uint8_t, 24> held;
  for (std::size_t k = 0; k < spec.own_record(); ++k) {
    const Call& stage = *spec.pipeline->stages()[k].call;
    const std::span extras(stage.extras.data(), stage.extras.size());
    held.push_back(groups_held(
        {*stage.function, extras, positions_of(stage), spec.pipeline->shape()}, device));
  }
  if (!spec.is_consumer()) return held;

  const Call& call = *spec.call;
  const std::span all(call.extras.data(), call.extras.size());
  const std::size_t of_second = call.second ? call.second->extra_parameters().size() : 0;
  // Only a burst hands positions to the kernel's own function as they are, in its second input.
  const std::size_t sets = std::max<std::size_t>(spec.burst, 1);
  const std::size_t count = (all.size() - of_second) / sets;
  held.push_back(UINT8_MAX);
  for (std::size_t k = 0; k < sets; ++k) {
    held.back() &= groups_held({*call.function, all.subspan(of_second + k * count, count),
                                spec.burst > 0 ? 2U : 0U, call.shape},
                               device);
  }
  if (call.second) held.push_back(groups_held({*call.second, all.first(of_second)}, device));
  return held;
}

}  // namespace ossicle::graph

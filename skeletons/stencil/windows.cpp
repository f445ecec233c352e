#include "stencil/windows.hpp"

#include "function/fields.hpp"
#include "launch/spec.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

// Keeps sums of offsets, and of a few steps' halos, within an int.
constexpr std::int64_t furthest = std::int64_t{1} << 24;

int distance(const Reach& reach, std::size_t axis, std::size_t side) {
  const Reach::Axis& along = axis == 0 ? reach.x : axis == 1 ? reach.y : reach.z;
  return side == 0 ? along.before : along.after;
}

std::string application(const graph::Function& function) {
  std::vector<std::string> arguments(function.signature().inputs.size());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const bool is_window = function.common().parameters[k].kind == graph::Parameter::Kind::window;
    arguments[k] = text(is_window ? "W(" : "C(", k, ')');
  }
  std::string array;
  if (const auto fields = static_cast<std::ptrdiff_t>(graph::count_fields(function.common()))) {
    const std::vector<std::string> windows(arguments.begin(), arguments.begin() + fields);
    array = text("osc_parameter0 osc_fields[] = {", join(windows, ", "), "}; ");
    arguments.erase(arguments.begin() + 1, arguments.begin() + fields);
    arguments[0] = "osc_fields";
  }
  return text("#define OSC_APPLY(result, W, C) ", array, "const osc_result result = osc_function(",
              join(arguments, ", "), ")\n");
}

std::string first_reads(const graph::Function& function) {
  const rewriter::WindowReads& reads = function.common().reads;
  auto offsets = reads.first_offsets;
  std::string code = "#define OSC_EACH_FIRST_READ(X)";
  for (std::int64_t k = 0; k < std::ssize(function.signature().inputs); ++k) {
    code += text(" X(", k, ", ", offsets[k][0], ", ", offsets[k][1], ", ", offsets[k][2], ", ",
                 reads.read_again.contains(k), ')');
  }
  return code + '\n';
}

}  // namespace

Windows::Windows(const graph::Function& function, Border border, const std::optional<Reach>& reach,
                 std::span<const void* const> fills, std::size_t work_group_size)
    : border_(border), reach_(reach), work_group_size_(work_group_size) {
  if (border > Border::wrap) graph::refuse(function, "the border is not one of `Border`'s values");
  for (std::size_t k = 0; reach && k < 6; ++k) {
    const int given = distance(*reach, k / 2, k % 2);
    if (given >= 0 && given <= furthest) continue;
    graph::refuse(function,
                  text("a reach counts cells, from 0 to ", furthest, ", but it is ", given));
  }
  for (std::size_t k = 0; border == Border::constant && k < fills.size(); ++k) {
    const auto* bytes = static_cast<const std::byte*>(fills[k]);
    fills_.emplace_back(bytes, bytes + function.signature().inputs[k]->size);
  }
  resolve(function);
  const runtime::Lock lock;
  glue_ = graph::intern(application(function) + first_reads(function));
}

Window Windows::resolve(const graph::Function& function) const {
  const rewriter::WindowReads& reads = function.common().reads;
  Window window{border_, {}, {}, false, reads.count};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t side = 0; side < 2; ++side) {
      const rewriter::WindowReads::Side& found = reads.sides[axis][side];
      const std::int64_t most = reach_ ? distance(*reach_, axis, side) : furthest;
      if (found.known > most) {
        rewriter::refuse(
            found.known_at,
            text(function.description(), ": the offset d", "xyz"[axis], " = ", side == 0 ? "-" : "",
                 found.known, " is beyond the ", reach_ ? "" : "largest ", "reach of ", most));
      }
      const bool is_within = found.bound && *found.bound <= most;
      if (!is_within && !reach_) {
        rewriter::refuse(found.bound ? function.common().place : reads.unbounded_at,
                         text(function.description(),
                              ": the offsets are not constant, so the reach must be given, as in "
                              "{.reach = 2}"));
      }
      window.checked |= !is_within;
      (side == 0 ? window.reach.before : window.reach.after)[axis] =
          static_cast<std::size_t>(std::min(found.bound.value_or(most), most));
    }
  }
  window.halo = window.reach;
  for (std::size_t axis = 0; border_ == Border::mirror && axis < 3; ++axis) {
    window.halo.before[axis] = window.halo.after[axis] =
        std::max(window.reach.before[axis], window.reach.after[axis]);
  }
  return window;
}

std::vector<graph::Extra> Windows::fills(const graph::Function& function) const {
  std::vector<graph::Extra> values(fills_.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = graph::constant(function.common().parameters[k], *function.signature().inputs[k],
                                fills_[k].data());
  }
  return values;
}

}  // namespace ossicle::skeletons

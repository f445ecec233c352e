// A launch is a call whose one input is its range, as positions, and whose extras are the kernel's
// arguments.

#include <ossicle/program.hpp>

#include <numeric>

#include "front/kernel_file.hpp"
#include "ir/extras.hpp"
#include "ranks/together.hpp"
#include "schedule/chunks.hpp"
#include "schedule/execution.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

using detail::Axes;
using graph::Call;
using graph::Function;
using graph::refuse;
using Sizes = std::array<std::size_t, 3>;

/// Such as "640 x 480".
template <class Number>
std::string spelt(const std::array<Number, 3>& sizes, std::size_t dimensions) {
  std::string all = text(sizes[0]);
  for (std::size_t d = 1; d < 3; ++d) {
    if (d < dimensions || sizes[d] > 1) all += text(" x ", sizes[d]);
  }
  return all;
}

std::size_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// A checked NDRange. The dimensions that it lacks have one work-item.
class Items {
 public:
  Items(const Function& kernel, const Axes& size, const Axes& group, const Axes& offset)
      : kernel_(kernel), dimensions_(size.count), size_(checked("range", size, 0, 1)) {
    check_countable("range", size);
    check_countable("work-group size", group);
    if (group.count > 0) group_ = checked("work-group size", group, 1, 1);
    if (offset.count > 0) offset_ = checked("offset", offset, 0, 0);
  }

  detail::Shape shape() const {
    return {static_cast<int>(dimensions_), size_[2], size_[1], size_[0]};
  }

  /// For a part of the range, on a device where the kernel may require a size of group.
  runtime::Grid grid(const storage::Part& part, const std::optional<Sizes>& required) const {
    if (required && group_ && *group_ != *required) {
      refuse(kernel_, text("the work-group size is ", spelt(*group_, dimensions_),
                           ", but its reqd_work_group_size is ", spelt(*required, dimensions_)));
    }
    Sizes size = size_;
    size[dimensions_ - 1] = part.range.size() / shape().slab_size();
    runtime::Grid grid{.group_size = group_.value_or(required.value_or(Sizes{1, 1, 1})),
                       .offset = offset_,
                       .dimensions = static_cast<unsigned>(dimensions_),
                       .any_groups = !group_ && !required};
    for (std::size_t d = 0; d < 3; ++d) {
      grid.groups[d] = size[d] / grid.group_size[d];
      if (size[d] % grid.group_size[d] == 0) continue;
      refuse(kernel_,
             text(size == size_ ? "the range"
                                : text("device ", part.device->index(), "'s part of the range"),
                  " is ", spelt(size, dimensions_), ", which work-groups of ",
                  spelt(grid.group_size, dimensions_), " do not divide"));
    }
    return grid;
  }

 private:
  Sizes checked(const char* what, const Axes& axes, std::int64_t least, std::size_t rest) const {
    if (axes.count != dimensions_) {
      refuse(kernel_, text("the range has ", count_of(dimensions_, "dimension"), ", but the ", what,
                           " has ", axes.count));
    }
    Sizes sizes{rest, rest, rest};
    for (std::size_t d = 0; d < dimensions_; ++d) {
      if (axes.at[d] < least) {
        refuse(kernel_, text("dimension ", d, " of the ", what, " is ", axes.at[d],
                             ", but must be at least ", least));
      }
      sizes[d] = axes.at[d];
    }
    return sizes;
  }

  void check_countable(const char* what, const Axes& axes) const {
    std::int64_t count = 1;
    for (std::size_t d = 0; d < axes.count; ++d) {
      if (!__builtin_mul_overflow(count, axes.at[d], &count)) continue;
      refuse(kernel_, text("the ", what, ' ', spelt(axes.at, axes.count), " is too large"));
    }
  }

  const Function& kernel_;
  std::size_t dimensions_;
  Sizes size_;
  std::optional<Sizes> group_;
  Sizes offset_{};
};

/// Splits the range's last dimension in the proportions of the first container that is in blocks.
/// Without one, a device could not tell where its part begins, so one does all the work.
void follow_blocks(Call& call) {
  const auto has_parts = [](const graph::Extra& extra) {
    return extra.parts && extra.shape.size() > 0;
  };
  const auto lead = std::ranges::find_if(call.extras, has_parts);
  if (lead == call.extras.end()) {
    if (call.on_first_rank) return;
    call.partition.clear();
    if (call.ranks == nullptr || call.ranks->rank() == 0) {
      call.partition.push_back({&(*call.devices)[0], {0, call.shape.size()}});
    }
    return;
  }
  for (const graph::Extra& extra : call.extras) {
    if (!has_parts(extra) || extra.shape != lead->shape || extra.parts == lead->parts) continue;
    refuse(*call.function, text('`', lead->parameter->name, "` and `", extra.parameter->name,
                                "` have the same size but different blocks. Give them one "
                                "distribution"));
  }
  // Both fall into this many equal pieces, and the devices must have whole ones.
  const std::size_t pieces = std::gcd(lead->shape.slabs(), call.shape.slabs());
  const auto in_range = [&](std::size_t element) {
    const std::size_t piece = lead->shape.size() / pieces;
    if (element % piece == 0) return element / piece * (call.shape.size() / pieces);
    refuse(*call.function,
           text("the range's last dimension is ", call.shape.slabs(),
                ", which cannot be split like the blocks of `", lead->parameter->name,
                "` with its ", to_string(lead->shape), " elements"));
  };
  call.partition = *lead->parts;
  for (storage::Part& part : call.partition) {
    part.range = {in_range(part.range.begin), in_range(part.range.end)};
  }
}

void check_local_memory(const Call& call, std::size_t declared, const DeviceInfo& device) {
  std::size_t bytes = declared;
  for (const graph::Extra& extra : call.extras) bytes += extra.local_bytes;
  if (bytes <= device.local_memory) return;
  refuse(*call.function,
         text("it needs ", bytes, " bytes of local memory, ", declared,
              " of them for its own variables, but ", device.name, " has ", device.local_memory));
}

void check_group(const Call& call, const runtime::Grid& grid, const DeviceInfo& device,
                 std::size_t most) {
  if (product(grid.group_size) <= most) return;
  refuse(*call.function, text("the work-group size is ", spelt(grid.group_size, grid.dimensions),
                              ", but ", device.name, " allows it ", count_of(most, "work-item")));
}

void check_extents(const Call& call, const runtime::Grid& grid, const runtime::Device& device) {
  const std::vector<std::size_t>& most = device.traits().max_group_extents;
  for (std::size_t d = 0; d < grid.dimensions; ++d) {
    if (grid.group_size[d] <= most[d]) continue;
    refuse(*call.function, text("the work-group size is ", spelt(grid.group_size, grid.dimensions),
                                ", but ", device.info().name, " allows ",
                                count_of(most[d], "work-item"), " in dimension ", d));
  }
}

runtime::Grid checked_grid(const Call& call, const Items& items, const storage::Part& part) {
  const DeviceInfo& device = part.device->info();
  const auto needs =
      call.function->on(*part.device).module.kernel.value_or(rewriter::KernelNeeds{});
  const auto& checks = call.function->on(*part.device).module.checks;
  check_local_memory(call, needs.local_bytes + (checks ? checks->local_spare_bytes : 0), device);
  const runtime::Grid grid = items.grid(part, needs.group_size);
  check_group(call, grid, device, device.max_work_group_size);
  check_extents(call, grid, *part.device);
  return grid;
}

void launch(Call call, const Items& items) {
  if (call.shape.size() > 0) follow_blocks(call);
  SmallVector<runtime::Grid> grids;
  for (const storage::Part& part : call.partition) grids.push_back(checked_grid(call, items, part));

  graph::Execution execution(call, {});
  graph::Launches launches;
  for (std::size_t k = 0; k < grids.size(); ++k) {
    const storage::Part& part = call.partition[k];
    launches.emplace_back(part, graph::KernelSpec{&hand_written, &call}).grid(grids[k]);
    // A kernel with many registers may allow less than its device.
    check_group(call, grids[k], part.device->info(), launches.back().max_work_group_size());
  }
  try {
    graph::Chunks(call, {}).run([&] { launches.run(); });
  } catch (const DeviceError& error) {
    throw DeviceError(text(call.function->description(), ": ", error.what()));
  }
  execution.end();
}

}  // namespace

void Kernel::run(const NDRange& range, std::span<detail::Argument> arguments) const {
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    const Items items(*function(), range.size_, range.group_, range.offset_);
    const detail::Shape shape = items.shape();
    const detail::Placement first_device{Distribution::single(0)};
    arguments[0] = {.kind = detail::Argument::Kind::indices,
                    .type = &detail::type_of<Index>(),
                    .shape = &shape,
                    .placement = &first_device};
    launch(graph::bind(function(), {}, arguments, 1, 0), items);
  });
}

}  // namespace ossicle

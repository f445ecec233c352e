#include "common/rows.hpp"

#include <bit>
#include <list>

#include "common/folding.hpp"
#include "common/row_tile.hpp"
#include "common/tiling.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/rows_common_cl.hpp"
#include "embedded/rows_cpu_cl.hpp"
#include "embedded/rows_gpu_cl.hpp"
#include "embedded/rows_spot_cl.hpp"
#include "embedded/vector_scan_cl.hpp"
#include "schedule/costs.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Chain;
using graph::Link;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using Kind = Chain::Step::Kind;

/// For each joint, what it knows of the pieces of long rows.
constexpr decltype(graph::KernelFile::buffers) piece_buffers{
    "pieces0", "pieces1", "pieces2", "pieces3", "pieces4", "pieces5", "pieces6", "pieces7"};

constexpr graph::KernelFile rows_kernel(const std::string_view* shape, bool in_pieces) {
  return {"osc_chain_rows",
          {&embedded::lanes_cl, &embedded::vector_scan_cl, &embedded::rows_common_cl, shape},
          in_pieces ? piece_buffers : decltype(piece_buffers){},
          {"first_row", "height", "width", "piece", "pieces", "line_count", "units", "inverse",
           "chunk"},
          &embedded::rows_spot_cl};
}
constexpr std::array gpu_kernels{rows_kernel(&embedded::rows_gpu_cl, false),
                                 rows_kernel(&embedded::rows_gpu_cl, true)};
constexpr std::array cpu_kernels{rows_kernel(&embedded::rows_cpu_cl, false),
                                 rows_kernel(&embedded::rows_cpu_cl, true)};

// Fewer cells than this are not worth waking another core for.
constexpr std::size_t cpu_least_chunk = 16384;
constexpr std::size_t cpu_row_chunks_per_core = 16;

/// One launch of a chain. For whole rows there is only that of the last level. For pieces, each
/// level has one, which leaves its joints' totals of each piece.
struct Pass {
  const Chain& chain;
  std::size_t level;
  bool in_pieces;

  bool is_last() const { return level == chain.last_level; }
  /// Otherwise all that it gives is made from the totals of rows.
  bool has_cells() const { return !in_pieces || chain.find(level, Kind::cells); }

  /// Lists the slots, and defines OSC_LEVELS as all that a tile does.
  const std::string* glue(const runtime::Device& device) const {
    std::array<std::string, 2> slots{"#define OSC_EACH_CELL_SLOT(X)",
                                     "#define OSC_EACH_ROW_SLOT(X)"};
    std::string code, joints = "#define OSC_EACH_JOINT(X)", levels = "#define OSC_LEVELS";
    for (std::size_t k = 0; k < chain.slots.size(); ++k) {
      const bool by_row = chain.slots[k].by_row;
      slots[by_row ? 1 : 0] += text(" X(", k, ')');
      code +=
          text("#define OSC_SLOT", k, "(k) ", by_row ? "OSC_OF_ROW(" : "OSC_OF_CELL(", k, ", k)\n");
    }
    for (std::size_t j = 0; j < chain.joints.size(); ++j) {
      const Chain::Joint& joint = chain.joints[j];
      const bool has_start = !joint.constants.empty();
      code += text("#define OSC_START", j, "(otherwise) ",
                   has_start ? text("osc_joint", j, "_constant0") : "otherwise", '\n');
      const bool in_vectors =
          joint.link == Link::row_scan && scans_in_vectors(joint.node->call, device);
      code += text("#define OSC_SCAN_START", j,
                   in_vectors ? " OSC_IN_VECTORS\n" : " OSC_NOT_IN_VECTORS\n");
      joints += text(" X(", j, ", ", joint.inputs[0], ", ", joint.outputs[0], ", ", has_start, ", ",
                     joint.link == Link::row_fold && joint.node->folding().commutative, ')');
    }
    for (std::size_t now = 0; now <= level; ++now) levels += actions(now);
    code += text("#define OSC_FETCHING_STEP ",
                 chain.find(1, Kind::cells).value_or(chain.steps.size()), '\n');
    return graph::intern(text(code, slots[0], '\n', slots[1], '\n', joints, '\n', levels, '\n'));
  }

  std::string actions(std::size_t now) const {
    std::string code;
    if (const auto step = chain.find(now, Kind::rows)) code += text(" OSC_ROWS(", *step, ')');
    if (const auto step = chain.find(now, Kind::cells); step && has_cells()) {
      const Pipeline& hook = chain.steps[*step].hook;
      const auto is_in_place = [&](const Pipeline::Sink& sink) {
        return sink.value != nullptr && hook.reads(*sink.value);
      };
      const auto has_scanned = [&](const Chain::Joint& joint) {
        return joint.level < now && joint.link == Link::row_scan;
      };
      // A Scan gives nothing for the repeated cells of an eager step.
      const bool eager = now < chain.last_level && std::ranges::none_of(chain.joints, has_scanned);
      code += text(" OSC_CELLS(", *step, ", ", eager, ", ",
                   std::ranges::none_of(hook.sinks, is_in_place), ')');
    }
    if (const auto step = chain.find(now, Kind::row_results)) {
      code += text(" OSC_ROW_RESULTS(", *step, ')');
    }
    for (std::size_t j = 0; j < chain.joints.size(); ++j) {
      const bool scans = chain.joints[j].link == Link::row_scan;
      if (chain.joints[j].level != now || (scans && !has_cells())) continue;
      const char* action = now == level ? "fold_piece"
                           : scans      ? "scan"
                           : in_pieces  ? "fetch"
                                        : "fold";
      code += text(" osc_", action, j, "(OSC_ARGUMENTS, &tile, ",
                   in_pieces ? text("OSC_AT(osc_joint", j, "_result, pieces", j, ')') : "0", ");");
    }
    return code;
  }
};

/// Adds the last launch for a part, having run any earlier ones.
class PartRunner {
 public:
  PartRunner(const Chain& chain, const Part& part, std::size_t width)
      : chain_(chain),
        call_(chain.joints.back().node->call),
        part_(part),
        width_(width),
        rows_{part.range.begin / width, part.range.end / width} {}

  void add(graph::Launches& launches) {
    std::size_t group = std::bit_floor(part_.device->info().max_work_group_size);
    for (; !try_to_add(launches, group); group = tile_.group / 2) launches.pop_back();
  }

 private:
  /// Returns false, with one launch too many, if a kernel does not allow the tile's group.
  bool try_to_add(graph::Launches& launches, std::size_t largest_group) {
    tile_ = choose_row_tile(chain_, width_, *part_.device, largest_group);
    const std::size_t pieces = divide_up(width_, tile_.piece);
    running_.assign(chain_.joints.size(), nullptr);
    for (std::size_t level = 0; pieces > 1 && level < chain_.last_level; ++level) {
      for (std::size_t j = 0; j < running_.size(); ++j) {
        const Chain::Joint& joint = chain_.joints[j];
        if (joint.level != level) continue;
        running_[j] = Value::make(*chain_.slots[joint.inputs[0]].type, rows_.size() * pieces);
      }
      if (!add_pass(launches, {chain_, level, true})) return false;
      graph::run({&launches.back(), 1});
      launches.pop_back();
      for (std::size_t j = 0; j < running_.size(); ++j) {
        if (chain_.joints[j].level == level) running_[j] = scanned(j, pieces);
      }
    }
    return add_pass(launches, {chain_, chain_.last_level, pieces > 1});
  }

  /// The running totals of a joint's pieces, row by row.
  std::shared_ptr<Value> scanned(std::size_t joint, std::size_t pieces) const {
    const Type* type = chain_.slots[chain_.joints[joint].inputs[0]].type;
    const graph::Shape shape{2, 1, rows_.size(), pieces};
    const std::shared_ptr<Value> result = Value::make(*type, shape.size());
    Pipeline reading(shape), writing(shape);
    reading.sinks.push_back(
        {.from = reading.add_leaf({running_[joint].get(), type}), .value = nullptr, .slot = 0});
    writing.sinks.push_back(
        {writing.add_leaf({.value = nullptr, .type = type, .slot = 1}), result.get()});
    const Chain scan{{{type, false, 0, 0}, {type, false, 1, 1}},
                     {{chain_.joints[joint].node, Link::row_scan, 0, {0}, {1}}},
                     {{0, Kind::cells, reading}, {1, Kind::cells, writing}},
                     1};
    graph::Launches launches;
    PartRunner runner(scan, {part_.device, {0, shape.size()}}, pieces);
    runner.add(launches);
    launches.run();
    return result;
  }

  bool add_pass(graph::Launches& launches, const Pass& pass) const {
    const runtime::Device& device = *part_.device;
    const bool gpu = device.wants_gpu_shapes();
    SmallVector<graph::Stored, 8> steps;
    for (const Chain::Step& step : chain_.steps) {
      if (step.level > pass.level) break;
      steps.push_back({&step.hook, step.kind == Kind::cells ? part_.range : rows_});
    }
    const graph::KernelSpec spec{
        .file = &(gpu ? gpu_kernels : cpu_kernels)[pass.in_pieces ? 1 : 0],
        .call = &call_,
        .pack = tile_.pack,
        .defines = {{"OSC_GROUP", tile_.group},
                    {"OSC_HELD", tile_.held},
                    {"OSC_LINES", tile_.most_lines},
                    {"OSC_RUN", tile_.run},
                    {"OSC_CAPPED", tile_.registers > 0 ? 1U : 0U},
                    {"OSC_FLAT", tile_.is_flat ? 1U : 0U},
                    {"OSC_WHOLE_PACKS", gpu && width_ % tile_.pack == 0 ? 1U : 0U},
                    // Other devices' compilers take seconds over much code with barriers.
                    {"OSC_IN_REGISTERS", device.info().kind == DeviceKind::gpu ? 1U : 0U}},
        .glue = pass.glue(device),
        .chain = &chain_,
        .steps = {steps.data(), steps.size()},
        .packs_cross_rows = tile_.is_flat,
        .most_registers = tile_.registers};
    graph::Launch& launch = launches.emplace_back(part_, spec);
    if (launch.max_work_group_size() < tile_.group && tile_.group > 1) return false;

    const std::size_t pieces = divide_up(width_, tile_.piece);
    for (std::size_t j = 0; pass.in_pieces && piece_buffers[j] != nullptr; ++j) {
      const bool is_new = j < running_.size() && chain_.joints[j].level == pass.level;
      launch.buffer(piece_buffers[j], j < running_.size() ? running_[j].get() : nullptr,
                    {0, rows_.size() * pieces}, is_new ? Access::overwrite : Access::read);
    }
    const std::size_t tiles = divide_up(rows_.size(), tile_.lines) * pieces;
    const std::size_t chunk = gpu ? 1
                                  : cpu_chunk({part_.device, {0, tiles}}, 1,
                                              divide_up(cpu_least_chunk, tile_.lines * tile_.piece),
                                              cpu_row_chunks_per_core);
    launch.number("first_row", rows_.begin)
        .number("height", rows_.size())
        .number("width", width_)
        .number("piece", tile_.piece)
        .number("pieces", pieces)
        .number("line_count", tile_.lines)
        .number("units", tile_.units)
        .number("inverse", (std::size_t{1} << 31) / tile_.units)
        .number("chunk", chunk)
        .grid(divide_up(tiles, chunk), tile_.group);
    return true;
  }

  const Chain& chain_;
  const graph::Call& call_;
  Part part_;
  std::size_t width_;
  Range rows_;
  RowTile tile_;
  /// For each joint so far, the running totals of the pieces.
  std::vector<std::shared_ptr<Value>> running_;
};

}  // namespace

bool RowNode::takes_chain(std::span<Node* const> members) const {
  std::size_t cost = 0;
  for (const Node* member : members) {
    if (member->pattern.role == graph::Role::fold) return false;
    if (member->call.shape == call.shape) cost += graph::effects_of(*member).cost;
  }
  // Each pass over a long row computes anew what the earlier ones did.
  return call.shape.columns <= longest_held_row || !graph::is_expensive(cost, call);
}

void RowNode::run_chain(const Pipeline& all) const {
  Chain chain = graph::chain_of(all);
  for (Chain::Slot& slot : chain.slots) slot.is_in_memory = slot.by_row;
  graph::in_turn(call.partition, [&](const storage::Partition& parts) {
    graph::Launches launches;
    std::list<PartRunner> runners;
    for (const Part& part : parts)
      runners.emplace_back(chain, part, call.shape.columns).add(launches);
    launches.run();
  });
}

}  // namespace ossicle::skeletons

// Each device makes its own rows of the result, which are columns of the whole input.

#include <ossicle/rearrange.hpp>

#include <bit>

#include "common/on_host.hpp"
#include "common/tiling.hpp"
#include "embedded/transpose_cpu_cl.hpp"
#include "embedded/transpose_gpu_cl.hpp"
#include "rearrange/rearrange.hpp"
#include "schedule/costs.hpp"
#include "schedule/submit.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr graph::KernelFile cpu_kernel{"osc_transpose",
                                       {&embedded::transpose_cpu_cl},
                                       {"result"},
                                       {"rows", "columns", "first", "pitch", "chunk", "stream"}};
constexpr graph::KernelFile gpu_kernel{"osc_transpose",
                                       {&embedded::transpose_gpu_cl},
                                       {"result"},
                                       {"rows", "columns", "first", "pitch", "shift"}};

struct Constants {
  std::size_t gpu_tile_bytes = 16384;
  /// Larger elements fill whole memory transactions, and need no tile.
  std::size_t gpu_largest_tiled = 64;
  /// A tile lies on the stack of a driver's thread.
  std::size_t cpu_tile_bytes = 131072;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "transpose.group", "work-items in a group", 256, {64, 128, 256, 512}};
// For elements of four bytes or more; smaller ones get as many bytes.
const Parameter gpu_tile_cells{
    DeviceKind::gpu, "transpose.tile", "elements in a tile", 4096, {512, 1024, 2048, 4096}};
const Parameter cpu_row_bytes{
    DeviceKind::cpu, "transpose.row_bytes", "bytes in a row of a tile", 512, {128, 256, 512, 1024}};
const Parameter cpu_tile_rows{
    DeviceKind::cpu, "transpose.rows", "rows in a tile", 256, {32, 64, 128, 256}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "transpose.chunks", "chunks for each core", 8, {2, 8, 32}};

class Transposer {
 public:
  Transposer(const Call& call, const Pipeline& pipeline, Value& result)
      : call_(call), pipeline_(pipeline), result_(result), size_(call.inputs[0].type->size) {}

  void add_gpu(Launches& launches, const Part& part) const {
    const std::size_t preferred = gpu_group(*part.device);
    const bool tiled = size_ <= fixed.gpu_largest_tiled;
    const std::size_t wanted = gpu_tile_cells(*part.device) * divide_up(4, size_);
    const std::size_t cells =
        tiled ? std::bit_floor(std::min(fixed.gpu_tile_bytes / size_, wanted)) : preferred;
    const std::size_t side = std::size_t{1} << std::countr_zero(cells) / 2;
    const std::size_t group = add_grouped(launches, whole(part),
                                          {&gpu_kernel,
                                           &call_,
                                           &pipeline_,
                                           1,
                                           {{"OSC_TILED", tiled ? 1U : 0U},
                                            {"OSC_CELLS", cells},
                                            {"OSC_SHIFT", std::bit_width(side) - 1}}},
                                          preferred);
    // A narrow or flat matrix gets tiles of its own shape.
    const std::size_t width = std::min(std::bit_ceil(columns(part)),
                                       std::max(side, cells / std::bit_ceil(call_.shape.rows)));
    bind(launches.back(), part)
        .number("shift", std::countr_zero(width))
        .grid(tiles(part, cells / width, width), group);
  }

  void add_cpu(Launches& launches, const Part& part) const {
    const std::size_t row_bytes = cpu_row_bytes(*part.device);
    const std::size_t rows =
        std::min(cpu_tile_rows(*part.device), fixed.cpu_tile_bytes / row_bytes);
    const std::size_t width = std::max<std::size_t>(row_bytes / size_, 1);
    const std::size_t height = size_ > row_bytes ? 1 : rows;
    const std::size_t count = tiles(part, height, width);
    const std::size_t chunk =
        cpu_chunk({part.device, {0, count}}, 1, 1, cpu_chunks_per_core(*part.device));
    const graph::KernelSpec spec{&cpu_kernel,
                                 &call_,
                                 &pipeline_,
                                 64 % size_ == 0 ? 64 / size_ : 1,
                                 {{"OSC_WIDTH", width}, {"OSC_HEIGHT", height}}};
    bind(launches.emplace_back(whole(part), spec), part)
        .number("chunk", chunk)
        .number("stream", part.range.size() * size_ >= graph::bytes_worth_streaming ? 1 : 0)
        .grid(divide_up(count, chunk), 1);
  }

 private:
  Part whole(const Part& part) const { return {part.device, {0, call_.shape.size()}}; }
  std::size_t columns(const Part& part) const { return part.range.size() / call_.shape.rows; }

  std::size_t tiles(const Part& part, std::size_t height, std::size_t width) const {
    return divide_up(call_.shape.rows, height) * divide_up(columns(part), width);
  }

  graph::Launch& bind(graph::Launch& launch, const Part& part) const {
    return launch.buffer("result", &result_, part.range, graph::Access::overwrite)
        .number("rows", call_.shape.rows)
        .number("columns", columns(part))
        .number("first", part.range.begin / call_.shape.rows)
        .number("pitch", call_.shape.columns);
  }

  const Call& call_;
  const Pipeline& pipeline_;
  Value& result_;
  std::size_t size_;
};

class TransposeNode final : public RearrangingNode {
 public:
  explicit TransposeNode(Call&& bound) : RearrangingNode(std::move(bound), {}) {}

  std::size_t most_loaded_cost() const override {
    // A CPU's packs are too short for the vector forms of maths functions.
    return call.first_device().wants_gpu_shapes() ? SIZE_MAX : graph::expensive_on_cpu;
  }

  graph::Splitting splitting() const override {
    if (!call.inputs[0].value) return {};
    return {
        .unit = graph::Splitting::Unit::host, .first_whole_input = 0, .needs_stored_inputs = true};
  }

  void run(graph::Group& group) override {
    if (call.shape.size() == 0) return;
    if (graph::chunking() == graph::Chunking::on_host) {
      const auto pitch = static_cast<std::ptrdiff_t>(call.shape.columns);
      return rearrange_on_host(*group.results[0], call.shape.size(), *call.inputs[0].value,
                               {0, {{call.shape.columns, 1}, {call.shape.rows, pitch}}});
    }
    const Transposer transposer(call, group.load, *group.results[0]);
    Launches launches;
    for (const Part& part : own_parts()) {
      part.device->wants_gpu_shapes() ? transposer.add_gpu(launches, part)
                                      : transposer.add_cpu(launches, part);
    }
    launches.run();
  }
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void transpose(const Argument& result, const Argument& matrix) {
  graph::together(graph::Talks::always, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("transpose"));
    const runtime::Lock lock;
    const Arguments outputs(&result, 1);
    graph::Call call =
        graph::bind(*operation, outputs, {&matrix, 1}, 1, 0,
                    {.result_shape = Shape{2, 1, matrix.shape->columns, matrix.shape->rows},
                     .first_whole_input = 0});
    graph::submit(graph::make_recycled<skeletons::TransposeNode>(std::move(call)), outputs);
  });
}

}  // namespace ossicle::detail

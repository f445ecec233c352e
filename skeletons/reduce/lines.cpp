#include "reduce/lines.hpp"

#include <bit>

#include "common/tiling.hpp"
#include "embedded/columns_cpu_cl.hpp"
#include "embedded/columns_gpu_cl.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/lines_common_cl.hpp"
#include "embedded/lines_gpu_cl.hpp"
#include "embedded/rows_cpu_cl.hpp"
#include "graph/exchange.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Access;
using graph::Call;
using graph::KernelFile;
using graph::KernelSpec;
using graph::Launch;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using storage::Part;
using tuning::Parameter;

constexpr const char* name = "osc_fold_lines";
constexpr KernelFile tiles_kernel{name, {&embedded::lines_common_cl, &embedded::lines_gpu_cl}};
constexpr KernelFile bands_kernel{name, {&embedded::lines_common_cl, &embedded::columns_gpu_cl}};
constexpr KernelFile cpu_rows_kernel{
    name, {&embedded::lines_common_cl, &embedded::fold_cpu_cl, &embedded::rows_cpu_cl}};
constexpr KernelFile cpu_columns_kernel{name,
                                        {&embedded::lines_common_cl, &embedded::columns_cpu_cl}};

struct Constants {
  std::size_t largest_staged = 32;
  std::size_t unstaged_stretch = 8;
  /// Columns go through tiles if a row has at most this many bytes.
  std::size_t widest_tiled = 512;
  std::size_t gpu_least_band = 32;
  /// A band's length also bounds the rounding error of a float sum.
  std::size_t gpu_most_band = 256;
  std::size_t cpu_least_band = 128;
  std::size_t cpu_most_band = 1024;
  std::size_t cpu_least_chunk = 16384;
};
constexpr Constants fixed;

const Parameter gpu_group{
    DeviceKind::gpu, "lines.group", "work-items in a group", 256, {128, 256, 512}};
const Parameter gpu_bytes_per_item{
    DeviceKind::gpu, "lines.item_bytes", "bytes of a tile for each work-item", 128, {32, 64, 128}};
const Parameter gpu_items_per_unit{DeviceKind::gpu,
                                   "lines.band_items",
                                   "work-items for each compute unit, for wide columns",
                                   4096,
                                   {1024, 2048, 4096, 8192, 16384}};
const Parameter gpu_band_bytes{DeviceKind::gpu,
                               "lines.band_bytes",
                               "bytes that a work-item loads at once, for wide columns",
                               128,
                               {32, 64, 128}};
const Parameter cpu_strip_bytes{DeviceKind::cpu,
                                "lines.strip_bytes",
                                "bytes in a strip of columns",
                                32768,
                                {4096, 8192, 16384, 32768}};
const Parameter cpu_chunks_per_core{
    DeviceKind::cpu, "lines.chunks", "chunks for each core", 16, {4, 16, 64}};

/// Whole rows on one device, and where the totals of their lines belong.
struct Job {
  Part part;
  std::size_t width;
  Range target;

  std::size_t height() const { return part.range.size() / width; }
};

/// How a launch divides a job. The kernels say what `lines` and `lanes` mean to them.
struct Cut {
  std::size_t piece;
  std::size_t lines;
  std::size_t lanes = 0;
};

/// A pass cuts each line into pieces, and leaves a smaller matrix of their totals for the next.
class LineFolder {
 public:
  LineFolder(const Call& call, bool rows, const Folding& folding)
      : call_(call), type_(*call.inputs[0].type), rows_(rows), folding_(folding) {}

  /// The start value is applied if the jobs' lines are `whole`.
  void fold(const Pipeline& pipeline, const SmallVector<Job>& jobs, Value& result,
            bool whole) const {
    Launches launches;
    SmallVector<std::pair<std::shared_ptr<Value>, Job>> unfinished;
    for (const Job& job : jobs) {
      const Cut cut = plan(launches, pipeline, job);
      const std::size_t pieces = divide_up(length(job), cut.piece);
      Launch& launch = launches.back();
      if (pieces == 1) {
        launch.buffer(&result, job.target, Access::overwrite).number(whole ? 1 : 0);
      } else {
        const Range all{0, job.target.size() * pieces};
        const Job next{{job.part.device, all}, rows_ ? pieces : job.width, job.target};
        unfinished.emplace_back(Value::make(type_, all.size()), next);
        launch.buffer(unfinished.back().first.get(), all, Access::overwrite).number(0);
      }
      launch.number(job.height()).number(job.width);
      launch.number(cut.piece).number(pieces).number(cut.lines);
      if (cut.lanes != 0) launch.number(cut.lanes).number(divide_up(cut.piece, cut.lanes));
    }
    launches.run();
    pipeline.commit();
    for (const auto& [totals, job] : unfinished) {
      fold({call_, {totals, &type_}}, {job}, result, whole);
    }
  }

  /// Builds the kernels for every shape, so that another one later causes no build.
  void build(const Pipeline& pipeline, runtime::Device* device) const {
    Launches unused;
    plan(unused, pipeline, {{device, {0, 1}}, 1, {}});
    const std::size_t wide = fixed.widest_tiled + 1;
    if (!rows_) plan(unused, pipeline, {{device, {0, wide}}, wide, {}});
  }

 private:
  std::size_t length(const Job& job) const { return rows_ ? job.width : job.height(); }

  /// Adds a launch with its grid.
  Cut plan(Launches& launches, const Pipeline& pipeline, const Job& job) const {
    const KernelSpec spec{nullptr, &call_, &pipeline, gpu_pack(type_.size), {}, folding_.start};
    if (!job.part.device->wants_gpu_shapes() && call_.work_group_size == 0) {
      return rows_ ? plan_cpu_rows(launches, spec, job) : plan_cpu_columns(launches, spec, job);
    }
    if (rows_ || job.width == 1 || job.width * type_.size <= fixed.widest_tiled) {
      if (const std::optional<Cut> cut = plan_tiles(launches, spec, job)) return *cut;
      launches.pop_back();
    }
    return plan_bands(launches, spec, job);
  }

  /// Gives nothing for more columns than a group has work-items.
  std::optional<Cut> plan_tiles(Launches& launches, KernelSpec spec, const Job& job) const {
    const runtime::Device& device = *job.part.device;
    const std::size_t loads = gpu_loads(type_.size, gpu_bytes_per_item(device));
    // The gaps in a tile and the lanes' totals take up to two more elements a work-item.
    const std::size_t room = device.info().local_memory / ((loads * spec.pack + 2) * type_.size);
    const bool staged = type_.size <= fixed.largest_staged && loads * spec.pack > 1 &&
                        room >= std::max<std::size_t>(call_.work_group_size, 1);
    const std::size_t preferred = staged ? std::min(std::bit_floor(room), gpu_group(device))
                                         : folding_group(call_, type_, device);
    spec.file = &tiles_kernel;
    spec.defines = {
        {"OSC_ROWS", rows_ ? 1U : 0U}, {"OSC_STAGED", staged ? 1U : 0U}, {"OSC_LOADS", loads}};
    const std::size_t group = add_grouped(launches, job.part, spec, preferred);
    if (!rows_ && job.width > group) return std::nullopt;

    const std::size_t stretch = staged ? loads * spec.pack : fixed.unstaged_stretch;
    const std::size_t piece = std::min(length(job), (rows_ ? group : group / job.width) * stretch);
    const std::size_t lanes = divide_up(piece, stretch);
    const std::size_t lines = !rows_      ? job.width
                              : lanes > 1 ? group / lanes
                                          : group * (stretch / piece);
    launches.back().grid(
        divide_up(length(job), piece) * (rows_ ? divide_up(job.height(), lines) : 1), group);
    return Cut{piece, lines, lanes};
  }

  Cut plan_bands(Launches& launches, KernelSpec spec, const Job& job) const {
    spec.file = &bands_kernel;
    spec.defines = {{"OSC_LOADS", gpu_loads(type_.size, gpu_band_bytes(*job.part.device))}};
    const std::size_t group = add_grouped(launches, job.part, spec, gpu_group(*job.part.device));
    const std::size_t across = divide_up(job.width, spec.pack);
    const std::size_t busy =
        job.part.device->info().compute_units * gpu_items_per_unit(*job.part.device);
    const std::size_t band =
        std::clamp(job.height() * across / busy, fixed.gpu_least_band, fixed.gpu_most_band);
    launches.back().grid(divide_up(divide_up(job.height(), band) * across, group), group);
    return {band, across};
  }

  Cut plan_cpu_rows(Launches& launches, KernelSpec spec, const Job& job) const {
    spec.file = &cpu_rows_kernel;
    spec.pack = cpu_folding_pack(type_.size, folding_.commutative);
    spec.defines = {{"OSC_ORDERED", folding_.commutative ? 0U : 1U}};
    const std::size_t chunk = cpu_chunk(job.part, spec.pack, fixed.cpu_least_chunk,
                                        cpu_chunks_per_core(*job.part.device));
    const Cut cut{std::min(job.width, chunk), std::max<std::size_t>(chunk / job.width, 1)};
    launches.emplace_back(job.part, spec)
        .grid(divide_up(job.width, cut.piece) * divide_up(job.height(), cut.lines), 1);
    return cut;
  }

  Cut plan_cpu_columns(Launches& launches, KernelSpec spec, const Job& job) const {
    spec.file = &cpu_columns_kernel;
    spec.pack = cpu_folding_pack(type_.size, true);
    const std::size_t widest =
        round_up(divide_up(cpu_strip_bytes(*job.part.device), type_.size), spec.pack);
    spec.defines = {{"OSC_STRIP", widest}};
    const std::size_t strip =
        round_up(divide_up(job.width, divide_up(job.width, widest)), spec.pack);
    const std::size_t chunk =
        cpu_chunk(job.part, 1, fixed.cpu_least_chunk, cpu_chunks_per_core(*job.part.device));
    const std::size_t band =
        std::clamp(chunk / std::min(job.width, strip), fixed.cpu_least_band, fixed.cpu_most_band);
    launches.emplace_back(job.part, spec)
        .grid(divide_up(job.height(), band) * divide_up(job.width, strip), 1);
    return {band, strip};
  }

  const Call& call_;
  const Type& type_;
  bool rows_;
  const Folding& folding_;
};

}  // namespace

void fold_lines(const Call& call, detail::Lines lines, const Folding& folding, Value& result) {
  const bool rows = lines == detail::Lines::rows;
  const Type& type = *call.inputs[0].type;
  const std::size_t width = call.shape.columns;
  const LineFolder folder(call, rows, folding);
  const Pipeline pipeline(call, call.inputs[0]);

  // For columns, each device leaves one row of totals.
  SmallVector<Job> jobs;
  std::shared_ptr<Value> totals = Value::make(type, call.partition.size() * width);
  const Pipeline of_totals(call, {totals, &type});
  for (const Part& part : call.partition) {
    const Range own_rows{part.range.begin / width, part.range.end / width};
    const Range own_totals{jobs.size() * width, (jobs.size() + 1) * width};
    jobs.push_back({part, width, rows ? own_rows : own_totals});
    if (!rows) folder.build(pipeline, part.device);
    folder.build(of_totals, part.device);
  }
  const bool is_all = call.ranks == nullptr;
  if (rows || (is_all && jobs.size() == 1)) return folder.fold(pipeline, jobs, result, true);
  if (totals) folder.fold(pipeline, jobs, *totals, false);

  const auto fold_rows = [&](const std::shared_ptr<Value>& from, std::size_t count, Range columns,
                             Value& to, bool whole) {
    const Part all{&call.first_device(), {0, count * columns.size()}};
    folder.fold({call, {from, &type}}, {{all, columns.size(), columns}}, to, whole);
  };
  if (is_all) return fold_rows(totals, jobs.size(), {0, width}, result, true);

  // Each rank leaves one row too, and then folds its own columns of all ranks' rows.
  if (jobs.size() > 1) {
    std::shared_ptr<Value> row = Value::make(type, width);
    fold_rows(totals, jobs.size(), {0, width}, *row, false);
    totals = std::move(row);
  }
  const Range own = result.held(width);
  const graph::Entries all = graph::range_from_each(call, totals.get(), type, width, own);
  if (!own.empty()) fold_rows(all.value, all.count, own, result, true);
}

}  // namespace ossicle::skeletons

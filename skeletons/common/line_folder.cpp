#include "common/line_folder.hpp"

#include <bit>
#include <list>

#include "common/folding.hpp"
#include "common/tiling.hpp"
#include "embedded/columns_cpu_cl.hpp"
#include "embedded/columns_gpu_cl.hpp"
#include "embedded/fold_cpu_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/lines_common_cl.hpp"
#include "embedded/lines_cpu_cl.hpp"
#include "embedded/lines_gpu_cl.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;
using graph::KernelFile;
using graph::KernelSpec;
using graph::Launches;
using graph::Pipeline;
using graph::Value;
using tuning::Parameter;

constexpr KernelFile lines_kernel(decltype(KernelFile::texts) texts) {
  return {"osc_fold_lines",
          texts,
          {},
          {"is_last_pass", "height", "width", "piece", "pieces", "line_count", "lane_count",
           "stretch"}};
}
constexpr KernelFile tiles_kernel =
    lines_kernel({&embedded::lines_common_cl, &embedded::lines_gpu_cl});
constexpr KernelFile bands_kernel =
    lines_kernel({&embedded::lines_common_cl, &embedded::columns_gpu_cl});
constexpr KernelFile cpu_rows_kernel =
    lines_kernel({&embedded::lines_common_cl, &embedded::lanes_cl, &embedded::fold_cpu_cl,
                  &embedded::lines_cpu_cl});
constexpr KernelFile cpu_columns_kernel =
    lines_kernel({&embedded::lines_common_cl, &embedded::columns_cpu_cl});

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

const Parameter gpu_lines_group{
    DeviceKind::gpu, "lines.group", "work-items in a group", 256, {128, 256, 512}};
const Parameter gpu_line_bytes_per_item{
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
const Parameter cpu_line_chunks_per_core{
    DeviceKind::cpu, "lines.chunks", "chunks for each core", 16, {4, 16, 64}};

using Job = LineJob;

/// How a launch divides a job. The kernels say what `lines` and `lanes` mean to them.
struct Cut {
  std::size_t piece;
  std::size_t lines;
  std::size_t lanes = 1;
};

/// The totals of a job's pieces, and the job that folds them.
struct Unfinished {
  std::shared_ptr<Value> totals;
  Pipeline store;
  Job job;
};

/// A pass cuts each line into pieces, and leaves a smaller matrix of their totals for the next.
class LineFolder {
 public:
  LineFolder(const Call& call, bool rows, const graph::Folding& folding)
      : call_(call), type_(*call.inputs[0].type), rows_(rows), folding_(folding) {}

  void fold(const Pipeline& load, const SmallVector<Job>& jobs, const Pipeline& store) const {
    Launches launches;
    std::list<Unfinished> unfinished;
    for (const Job& job : jobs) {
      Unfinished& rest = unfinished.emplace_back();
      const auto spec_for = [&](std::size_t piece) {
        KernelSpec spec{nullptr,
                        &call_,
                        &load,
                        gpu_pack(type_.size),
                        {},
                        folding_.start,
                        {&store, job.target, job.extent}};
        const std::size_t pieces = divide_up(length(job), piece);
        if (pieces == 1) return spec;
        const Range all{0, job.target.size() * pieces};
        rest.totals = Value::make(type_, all.size());
        rest.store = Pipeline::storing(rest.totals.get());
        rest.job = {{job.part.device, all}, rows_ ? pieces : job.width, job.target, job.extent};
        spec.store = {&rest.store, all};
        return spec;
      };
      const Cut cut = plan(launches, spec_for, job);
      const std::size_t pieces = divide_up(length(job), cut.piece);
      if (pieces == 1) unfinished.pop_back();
      launches.back()
          .number("is_last_pass", pieces == 1 ? 1 : 0)
          .number("height", job.height())
          .number("width", job.width)
          .number("piece", cut.piece)
          .number("pieces", pieces)
          .number("line_count", cut.lines)
          .number("lane_count", cut.lanes)
          .number("stretch", divide_up(cut.piece, cut.lanes));
    }
    launches.run();
    for (const Unfinished& rest : unfinished) {
      fold(Pipeline::loading({rest.totals, &type_}), {rest.job}, store);
    }
  }

 private:
  /// Where totals go depends on the length of a piece.
  using SpecFor = std::function<KernelSpec(std::size_t piece)>;

  std::size_t length(const Job& job) const { return rows_ ? job.width : job.height(); }

  /// Adds a launch with its grid.
  Cut plan(Launches& launches, const SpecFor& spec_for, const Job& job) const {
    if (!job.part.device->wants_gpu_shapes() && call_.work_group_size == 0) {
      return rows_ ? plan_cpu_rows(launches, spec_for, job)
                   : plan_cpu_columns(launches, spec_for, job);
    }
    if (rows_ || job.width == 1 || job.width * type_.size <= fixed.widest_tiled) {
      if (const std::optional<Cut> cut = plan_tiles(launches, spec_for, job)) return *cut;
    }
    return plan_bands(launches, spec_for, job);
  }

  /// Gives nothing for more columns than a group has work-items.
  std::optional<Cut> plan_tiles(Launches& launches, const SpecFor& spec_for, const Job& job) const {
    const runtime::Device& device = *job.part.device;
    const std::size_t loads = gpu_loads(type_.size, gpu_line_bytes_per_item(device));
    const std::size_t items = loads * gpu_pack(type_.size);
    // The gaps in a tile and the lanes' totals take up to two more elements a work-item.
    const std::size_t room = device.info().local_memory / ((items + 2) * type_.size);
    const bool staged = type_.size <= fixed.largest_staged && items > 1 &&
                        room >= std::max<std::size_t>(call_.work_group_size, 1);
    const std::size_t stretch = staged ? items : fixed.unstaged_stretch;
    std::size_t group = staged ? std::min(std::bit_floor(room), gpu_lines_group(device))
                               : folding_group(call_, type_.size, device);
    if (call_.work_group_size != 0) group = call_.work_group_size;
    for (; rows_ || job.width <= group; launches.pop_back()) {
      const std::size_t piece =
          std::min(length(job), (rows_ ? group : group / job.width) * stretch);
      KernelSpec spec = spec_for(piece);
      spec.file = &tiles_kernel;
      spec.defines = {
          {"OSC_ROWS", rows_ ? 1U : 0U}, {"OSC_STAGED", staged ? 1U : 0U}, {"OSC_LOADS", loads}};
      const std::size_t allowed = add_grouped(launches, job.part, spec, group);
      if (std::exchange(group, allowed) != allowed) continue;

      const std::size_t lanes = divide_up(piece, stretch);
      const std::size_t lines = !rows_      ? job.width
                                : lanes > 1 ? group / lanes
                                            : group * (stretch / piece);
      launches.back().grid(
          divide_up(length(job), piece) * (rows_ ? divide_up(job.height(), lines) : 1), group);
      return Cut{piece, lines, lanes};
    }
    return std::nullopt;
  }

  Cut plan_bands(Launches& launches, const SpecFor& spec_for, const Job& job) const {
    const runtime::Device& device = *job.part.device;
    const std::size_t across = divide_up(job.width, gpu_pack(type_.size));
    const std::size_t busy = device.info().compute_units * gpu_items_per_unit(device);
    const std::size_t band =
        std::clamp(job.height() * across / busy, fixed.gpu_least_band, fixed.gpu_most_band);
    KernelSpec spec = spec_for(band);
    spec.file = &bands_kernel;
    spec.defines = {{"OSC_LOADS", gpu_loads(type_.size, gpu_band_bytes(device))}};
    const std::size_t group = add_grouped(launches, job.part, spec, gpu_lines_group(device));
    launches.back().grid(divide_up(divide_up(job.height(), band) * across, group), group);
    return {band, across};
  }

  Cut plan_cpu_rows(Launches& launches, const SpecFor& spec_for, const Job& job) const {
    const std::size_t pack = cpu_folding_pack(type_.size, folding_.commutative);
    const std::size_t chunk = cpu_chunk(job.part, pack, fixed.cpu_least_chunk,
                                        cpu_line_chunks_per_core(*job.part.device));
    const Cut cut{std::min(job.width, chunk), std::max<std::size_t>(chunk / job.width, 1)};
    KernelSpec spec = spec_for(cut.piece);
    spec.file = &cpu_rows_kernel;
    spec.pack = pack;
    spec.defines = {{"OSC_ORDERED", folding_.commutative ? 0U : 1U}};
    launches.emplace_back(job.part, spec)
        .grid(divide_up(job.width, cut.piece) * divide_up(job.height(), cut.lines), 1);
    return cut;
  }

  Cut plan_cpu_columns(Launches& launches, const SpecFor& spec_for, const Job& job) const {
    const std::size_t pack = cpu_folding_pack(type_.size, true);
    const std::size_t widest =
        round_up(divide_up(cpu_strip_bytes(*job.part.device), type_.size), pack);
    const std::size_t strip = round_up(divide_up(job.width, divide_up(job.width, widest)), pack);
    const std::size_t chunk =
        cpu_chunk(job.part, 1, fixed.cpu_least_chunk, cpu_line_chunks_per_core(*job.part.device));
    const std::size_t band =
        std::clamp(chunk / std::min(job.width, strip), fixed.cpu_least_band, fixed.cpu_most_band);
    KernelSpec spec = spec_for(band);
    spec.file = &cpu_columns_kernel;
    spec.pack = pack;
    spec.defines = {{"OSC_STRIP", widest}};
    launches.emplace_back(job.part, spec)
        .grid(divide_up(job.height(), band) * divide_up(job.width, strip), 1);
    return {band, strip};
  }

  const Call& call_;
  const Type& type_;
  bool rows_;
  graph::Folding folding_;
};

}  // namespace

void fold_lines(const Call& call, bool rows, const graph::Folding& how, const Pipeline& load,
                const SmallVector<LineJob>& jobs, const Pipeline& store) {
  LineFolder(call, rows, how).fold(load, jobs, store);
}

}  // namespace ossicle::skeletons

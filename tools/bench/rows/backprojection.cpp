#include "peers/backprojection/backprojection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <ossicle/accumulate.hpp>
#include <ossicle/image.hpp>

#include "peers/opencl.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using backprojection::Scan;
using backprojection::SharedScan;
using ossicle::float4;
using ossicle::IndexPoint;
using ossicle::Matrix;
using ossicle::out;

constexpr const char* function =
#include "kernels/backproject.cl.inc"
    ;

/// With `streamed`, each projection comes from the host during the run.
template <class Frame, bool Checked = false>
Trial ours(const SharedScan& scan, std::size_t burst, bool streamed) {
  ossicle::Source source(function);
  source.define("TEXTURE", std::is_same_v<Frame, Matrix<float>> ? 0 : 1).define("EDGE", 0);
  if (!Checked) source.unchecked();  // as in the sample
  const ossicle::Accumulate<float(float, IndexPoint)> add{source.entry("volume"), {.burst = burst}};
  const ossicle::Map<float(IndexPoint)> zero{"float func(IndexPoint p) { return 0; }"};

  const std::size_t side = scan->side;
  const auto frames = std::make_shared<std::vector<Frame>>();
  for (std::size_t n = 0; n < Scan::projections; ++n) {
    const float* first = &scan->pixels[n * side * side];
    const Matrix<float> frame(side, side, std::vector(first, first + side * side));
    frames->emplace_back(streamed ? frame : skeletons().identity(frame));
  }
  const auto volume = std::make_shared<ossicle::Volume<float>>();
  return {[=] {
            for (std::size_t n = 0; n < Scan::projections; ++n) {
              add(out(*volume), (*frames)[n], std::bit_cast<float4>(scan->maps[2 * n]),
                  std::bit_cast<float4>(scan->maps[2 * n + 1]));
            }
            finish();
          },
          [=] { return std::as_bytes(volume->read()); },
          [=] {
            zero(out(*volume), ossicle::indices(side, side, side));
            finish();
          }};
}

Contest backproject(Data& data, const Peers& peers) {
  const bool gpu = peers.opencl->info().kind == ossicle::DeviceKind::gpu;
  const double cells = static_cast<double>(data.size()) / (gpu ? 1 : 16);
  const auto scan = std::make_shared<const Scan>(
      data,
      std::clamp<std::size_t>(static_cast<std::size_t>(std::cbrt(cells)), 1, gpu ? 512 : 160));
  const auto expected = std::make_shared<std::vector<float>>(backprojection::reference(*scan));
  const auto best = gpu ? ours<ossicle::Image2D> : ours<Matrix<float>>;

  // Texture units weigh with 8 fractional bits. One projection moves a voxel by about 0.8.
  Contest contest{
      .elements = scan->voxels(),
      .operations = Scan::projections,
      .check = each_is(
          scan->voxels(), [expected, at = expected->data()](std::size_t i) { return at[i]; },
          gpu ? 0.2f : 0.01f),
      .ours = best(scan, 0, false)};
  const auto handwritten = [=, &data, device = peers.opencl](bool textures) {
    return backprojection::handwritten(device, data, *scan, textures);
  };
  if (gpu) contest.against("hand-written, textures", [=] { return handwritten(true); });
  contest.against("hand-written OpenCL", [=] { return handwritten(false); });
  if (peers.host) contest.against("OpenMP", [=] { return backprojection::openmp(scan); });
  contest.against("Ossicle, burst 1", [=] { return best(scan, 1, false); });
  if (gpu) {
    contest.against("Ossicle, from the host", [=] { return best(scan, 0, true); });
    contest.against("Ossicle, no textures", [=] { return ours<Matrix<float>>(scan, 0, false); });
  }
  return contest.against("Ossicle, checked matrices",
                         [=] { return ours<Matrix<float>, true>(scan, 0, false); });
}

const Family family{
    150,
    {{"backprojection", Row::throughput,
      "One of 64 projections added to a cube of up to 512^3; 160^3 on a CPU", backproject}}};

}  // namespace
}  // namespace bench

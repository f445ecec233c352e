#include "reconstruct.hpp"

#include <algorithm>
#include <stdexcept>

#include <ossicle/accumulate.hpp>
#include <ossicle/image.hpp>
#include <ossicle/ossicle.hpp>

#include "embedded/backproject_cl.hpp"
#include "host_memory.hpp"
#include "rings.hpp"

namespace laminography {
namespace {

using namespace ossicle;

// The input is some rows of several projections, one below the other.
const Zip<float(float, IndexPoint)> absorption{R"(
  float func(float intensity, IndexPoint p, float_matrix_t flat, float_matrix_t dark) {
    const int row = (int)p.y % (int)flat.rows;
    const float black = get(dark, row, p.x);
    const float value = -log((intensity - black) / (get(flat, row, p.x) - black));
    return isfinite(value) ? value : 0;
  })"};

const Zip<float(float, IndexPoint)> weigh_projections{R"(
  float func(float value, IndexPoint p, float_vector_t weights, int rows) {
    return value * get(weights, (int)p.y / rows);
  })"};

const Zip<float(float, float)> mul{"float func(float a, float b) { return a * b; }"};
const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};
const AllPairs<float(float, float)> product{sum, mul};

const Map<float(IndexPoint)> zero{"float func(IndexPoint p) { return 0; }"};
const Zip<float(float, IndexPoint)> weigh{R"(
  float func(float sum, IndexPoint p, float_vector_t weights) {
    return sum * get(weights, p.z);
  })"};
const Zip<float(float, float)> blend{
    "float func(float a, float b, float share) { return a + share * (b - a); }"};

Accumulate<float(float, IndexPoint)> backprojection(const Method& method, const Grid& grid,
                                                    bool texture) {
  // The function clamps its places to the frame, and checks of its four reads would slow it down.
  return Accumulate<float(float, IndexPoint)>{
      Source(std::string(embedded::backproject_cl))
          .unchecked()
          .entry(grid.is_volume() ? "volume" : "sweep")
          .define("TEXTURE", texture ? 1 : 0)
          .define("EDGE", method.outside == Outside::edge ? 1 : 0),
      {.burst = method.burst}};
}

bool uses_textures(Interpolation interpolation) {
  if (interpolation != Interpolation::automatic) return interpolation == Interpolation::texture;
  return std::ranges::all_of(Context::current().devices(), [](const DeviceInfo& device) {
    return device.kind == DeviceKind::gpu && !device.accelerator;
  });
}

// Calls return early, so without it the host would read a whole scan ahead of slow devices.
// `finish()` would also cut a burst short.
void wait_for_devices() { zero(indices(Context::current().device_count(), 1, 1)).read(); }

// Projections are read and filtered in batches, since one alone leaves most of a GPU idle.
std::size_t batch_size(std::size_t pixels_each) {
  std::size_t bytes = std::size_t{256} << 20;
  for (const DeviceInfo& device : Context::current().devices()) {
    bytes = std::min(bytes, device.memory / 32);
  }
  return std::clamp<std::size_t>(bytes / (pixels_each * sizeof(float)), 1, 32);
}

/// Some rows of all projections as line integrals, a batch at a time. The next is read meanwhile.
class Batches {
 public:
  Batches(const Projections& projections, const Method& method, Rows rows)
      : projections_(projections), method_(method), rows_(rows), next_(read_from(0)) {}

  /// `use` gets the number of the first projection, and the batch.
  template <class Use>
  void for_each(const Use& use) {
    for (std::size_t first = 0; first < projections_.count; first += size_) {
      Matrix<float> batch = next_.get();
      if (first + size_ < projections_.count) next_ = read_from(first + size_);
      if (!method_.flat.empty()) {
        batch = absorption(batch, indices(batch.rows(), batch.columns()),
                           method_.flat.row_range(rows_.first, rows_.count),
                           method_.dark.row_range(rows_.first, rows_.count));
      }
      use(first, std::move(batch));
    }
  }

 private:
  std::future<Matrix<float>> read_from(std::size_t first) const {
    return projections_.read(first, std::min(size_, projections_.count - first), rows_);
  }

  const Projections& projections_;
  const Method& method_;
  Rows rows_;
  std::size_t size_ = batch_size(rows_.count * projections_.columns);
  std::future<Matrix<float>> next_;
};

Matrix<float> find_rings(const Projections& projections, const Method& method, Rows rows) {
  if (method.rings == 0) return {};
  Matrix<float> mean(rows.count, projections.columns);
  Batches(projections, method, rows).for_each([&](std::size_t n, const Matrix<float>& batch) {
    for (std::size_t row = 0; row < batch.rows(); row += rows.count) {
      blend(out(mean), mean, batch.row_range(row, rows.count), 1 / static_cast<float>(++n));
    }
    wait_for_devices();
  });
  return ring_offsets(mean, method.rings);
}

}  // namespace

Volume<float> reconstruct(const Projections& projections, const Angles& angles,
                          const Method& method, Grid grid,
                          const std::function<void(std::size_t)>& advance) {
  const Rows rows = rows_seen(grid, projections.rows);
  grid.geometry.axis_row -= static_cast<double>(rows.first);
  const Matrix<float> rings = find_rings(projections, method, rows);
  Batches batches(projections, method, rows);
  const bool is_even = std::ranges::all_of(angles.weights, [](double w) { return w == 1; });

  const bool texture = uses_textures(method.interpolation);
  const auto backproject = backprojection(method, grid, texture);
  const Matrix<float> filter = filter_matrix(method.filter, projections.columns);
  const Vector<float4> planes = sweep_planes(grid);
  const auto voxels = indices(grid.planes.count, grid.y.count, grid.x.count);
  Volume<float> volume = zero(voxels);

  const auto add = [&](const auto& frame, double angle) {
    if (grid.is_volume()) {
      const auto [column, row] = volume_coefficients(grid, angle);
      backproject(out(volume), frame, column, row);
    } else {
      const auto [a, b] = sweep_coefficients(grid, angle);
      backproject(out(volume), frame, a, b, planes);
    }
  };

  batches.for_each([&](std::size_t first, Matrix<float> batch) {
    const std::size_t count = batch.rows() / rows.count;
    if (!rings.empty()) batch = without_rings(batch, rings);
    if (!is_even) {
      const Vector<float> own(&angles.weights[first], &angles.weights[first] + count);
      batch = weigh_projections(batch, indices(batch.rows(), batch.columns()), own, rows.count);
    }
    if (!filter.empty()) batch = product(batch, filter);

    for (std::size_t i = 0; i < count; ++i) {
      const auto frame = batch.row_range(i * rows.count, rows.count);
      const double angle = angles.degrees[first + i];
      if (i + 1 == count) wait_for_devices();  // here a burst is ready to follow at once
      texture ? add(Image2D(frame), angle) : add(frame, angle);
    }
    advance(count);
  });

  Vector<float> weights(grid.planes.count);
  for (std::size_t plane = 0; plane < weights.size(); ++plane) {
    weights[plane] = static_cast<float>(grid.geometry_of(plane).weight(projections.count));
  }
  weigh(out(volume), volume, voxels, weights);
  Context::current().finish();
  return volume;
}

Matrix<float> average(const Projections& pictures) {
  Matrix<float> mean = pictures[0];
  for (std::size_t n = 1; n < pictures.count; ++n) {
    blend(out(mean), mean, pictures[n], 1 / static_cast<float>(n + 1));
  }
  return mean;
}

std::size_t planes_at_once(const Grid& grid) {
  const std::size_t plane_bytes = grid.x.count * grid.y.count * sizeof(float);
  const std::vector<DeviceInfo>& devices = Context::current().devices();
  // Half of each memory is left for the projections.
  std::size_t most = host_memory() / 2 / plane_bytes;
  for (const DeviceInfo& device : devices) {
    const std::size_t own = std::min(device.memory / 2, device.max_allocation) / plane_bytes;
    most = std::min(most, device.shares_host_memory ? own : own * devices.size());
  }
  if (most == 0) {
    throw std::runtime_error(
        "one plane of " + std::to_string(grid.x.count) + " x " + std::to_string(grid.y.count) +
        " voxels is too large for the memory; choose a smaller --x-region or --y-region");
  }
  const std::size_t slabs = (grid.planes.count + most - 1) / most;
  return (grid.planes.count + slabs - 1) / slabs;
}

}  // namespace laminography

// Programs that fold each row of a Matrix of squared distances. The report counts pairs as
// elements.

#include "peers/distances/distances.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <ossicle/views.hpp>

#include "rows/rows.hpp"
#include "rows/whole.hpp"

namespace bench {

struct Candidate {
  float distance;
  int index;
};
OSSICLE_STRUCT(Candidate, distance, index)

namespace {

using ossicle::Matrix;
using ossicle::Vector;
using programs::centre_axes;
using programs::centre_count;

constexpr float scale = 4;

struct Programs {
  ossicle::Reduce<float(float)> sum = skeletons().sum;
  ossicle::Zip<float(float, float)> squared_difference{
      "float func(float a, float b) { return (a - b) * (a - b); }"};
  ossicle::AllPairs<float(float, float)> distances{sum, squared_difference};
  ossicle::Zip<Candidate(float, ossicle::IndexPoint)> candidate{
      "Candidate func(float distance, IndexPoint p) { return (Candidate){distance, p.x}; }"};
  ossicle::Reduce<Candidate(Candidate)> nearest{
      "Candidate func(Candidate a, Candidate b) { return b.distance < a.distance ? b : a; }"};
  ossicle::Map<int(Candidate)> index{"int func(Candidate c) { return c.index; }"};
  ossicle::Map<float(float)> bell{"float func(float d, float scale) { return exp(-d * scale); }"};

  Vector<int> nearest_centre(const Matrix<float>& points, const Matrix<float>& centres) const {
    const auto places = ossicle::indices(points.rows(), centres.columns());
    return index(nearest.rows(candidate(distances(points, centres), places)));
  }

  ossicle::Sort<Candidate> nearer{
      "bool func(Candidate a, Candidate b) { return a.distance < b.distance; }"};

  Matrix<Candidate> candidates(const Matrix<float>& points) const {
    return candidate(distances(points, ossicle::transposed(points)),
                     ossicle::indices(points.rows(), points.rows()));
  }

  Vector<float> density(const Matrix<float>& points) const {
    return sum.rows(bell(distances(points, ossicle::transposed(points)), scale));
  }
};

const Programs& plain() {
  static const Programs all;
  return all;
}

/// Whether the device has room to store two Matrices with an element for each pair.
bool can_store(const Peers& peers, std::size_t pairs, std::size_t first, std::size_t second) {
  const ossicle::DeviceInfo& device = peers.opencl->info();
  return pairs * std::max(first, second) <= device.max_allocation &&
         pairs * (first + second) <= device.memory / 3 * 2;
}

/// Exact, and with ties that show the order of the fold; see `Data::x`.
Check are_nearest(const float* points, std::size_t count, const float* centres) {
  const auto labels = untouched<int>(count);
  int* label = labels.get();
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    std::array<float, centre_count> distances{};
    for (std::size_t axis = 0; axis < centre_axes; ++axis) {
      for (std::size_t c = 0; c < centre_count; ++c) {
        const float way = points[i * centre_axes + axis] - centres[axis * centre_count + c];
        distances[c] += way * way;
      }
    }
    label[i] = static_cast<int>(std::ranges::min_element(distances) - distances.begin());
  }
  return [labels, count](Bytes result) {
    require_size(result, count * sizeof(int));
    const auto* first = reinterpret_cast<const int*>(result.data());
    const auto [found, wanted] = std::mismatch(first, first + count, labels.get());
    if (found != first + count) {
      wrong_element(found - first, static_cast<float>(*found), static_cast<float>(*wanted));
    }
  };
}

Contest nearest_centre(Data& data, const Peers& peers) {
  const std::size_t count = std::max<std::size_t>(data.size() / 64, 1);
  const auto points = std::make_shared<Data>(count * centre_axes);
  const auto centres = std::make_shared<Data>(centre_axes * centre_count);
  const auto ours = [=] {
    return container_trial([a = new_matrix(points->x(), {count, centre_axes}),
                            b = new_matrix(centres->y(), {centre_axes, centre_count})] {
      return plain().nearest_centre(*a, *b);
    });
  };
  Contest contest{.elements = count * centre_count,
                  .check = are_nearest(points->x().data(), count, centres->y().data()),
                  .ours = ours()};
  contest.against(hand_fused, [=, device = peers.opencl] {
    return programs::nearest_centre(device, points->x(), centres->y());
  });
  if (can_store(peers, contest.elements, sizeof(float), sizeof(Candidate))) {
    contest.peers.push_back(unfused(ours));
  }
  return contest;
}

double density_at(std::span<const float> points, std::size_t i) {
  double total = 0;
  for (std::size_t other = 0; other < points.size(); other += 3) {
    double distance = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double way = double{points[3 * i + axis]} - points[other + axis];
      distance += way * way;
    }
    total += std::exp(-distance * scale);
  }
  return total;
}

/// A reference for every point would take minutes at full size. So this compares a fixed sample,
/// evenly spread from the first point to the last. The other sums need only be possible ones.
Check are_densities(std::span<const float> points) {
  const std::size_t count = points.size() / 3, samples = std::min<std::size_t>(count, 509);
  const auto place = [=](std::size_t k) { return k == 0 ? 0 : k * (count - 1) / (samples - 1); };
  const SharedInput expected = tabulate(
      samples, [&](std::size_t k) { return static_cast<float>(density_at(points, place(k))); });
  // The more terms a sum in float has, the more it rounds away.
  const float share = 2e-5f + 4e-10f * static_cast<float>(count);
  return [=](Bytes result) {
    require_size(result, count * sizeof(float));
    const auto* found = reinterpret_cast<const float*>(result.data());
    for (std::size_t k = 0; k < samples; ++k) {
      const float sum = found[place(k)], wanted = expected->host()[k];
      if (!(std::abs(sum - wanted) <= share * wanted)) wrong_element(place(k), sum, wanted);
    }
    const float least = 1 - share, most = static_cast<float>(count) * (1 + share);
    for (std::size_t i = 0; i < count; ++i) {
      if (!(found[i] >= least && found[i] <= most)) {
        wrong_element(i, found[i], static_cast<float>(density_at(points, i)));
      }
    }
  };
}

/// With `Factor` times the size's square root of points, in the unit cube.
template <std::size_t Factor, bool WithUnfused>
Contest density(Data& data, const Peers& peers) {
  const auto count = static_cast<std::size_t>(std::sqrt(Factor * Factor * data.size()));
  const SharedInput points =
      tabulate_random(data, 3 * count, [](std::size_t /*i*/, float random) { return random; });
  const auto ours = [=] {
    return container_trial([m = new_matrix(*points, {count, 3})] { return plain().density(*m); });
  };
  Contest contest{
      .elements = count * count, .check = are_densities(points->host()), .ours = ours()};
  contest.against(hand_fused,
                  [=, device = peers.opencl] { return programs::density(device, *points, scale); });
  if (WithUnfused && can_store(peers, contest.elements, sizeof(float), sizeof(float))) {
    contest.peers.push_back(unfused(ours));
  }
  return contest;
}

/// Each row of the result must begin with the nearest points in order. Every 97th is compared.
Check are_neighbours(const SharedInput& points, std::size_t k) {
  return [=](Bytes result) {
    const std::span<const float> all = points->host();
    const std::size_t count = all.size() / 3;
    require_size(result, count * k * sizeof(Candidate));
    const auto* found = reinterpret_cast<const Candidate*>(result.data());
    bool is_wrong = false;
#pragma omp parallel for reduction(|| : is_wrong)
    for (std::size_t i = 0; i < count; i += 97) {
      std::vector<std::pair<float, int>> others(count);
      for (std::size_t j = 0; j < 3 * count; ++j) {
        const float way = all[3 * i + j % 3] - all[j];
        others[j / 3] = {others[j / 3].first + way * way, static_cast<int>(j / 3)};
      }
      std::ranges::partial_sort(others, others.begin() + static_cast<std::ptrdiff_t>(k));
      for (std::size_t j = 0; j < k; ++j) {
        is_wrong =
            is_wrong || others[j] != std::pair(found[i * k + j].distance, found[i * k + j].index);
      }
    }
    if (is_wrong) throw std::runtime_error("wrong result: not the nearest points");
  };
}

/// The points lie on a grid of 2,048 steps, so that their squared distances are exact.
Contest neighbours(Data& data, const Peers& /*peers*/) {
  const auto count =
      static_cast<std::size_t>(1e5 * std::sqrt(static_cast<double>(data.size()) / 0x1p28));
  const std::size_t k = std::min<std::size_t>(count, 16);
  const SharedInput points = tabulate(3 * count, [](std::size_t i) { return scrambled(i) % 2048; });
  const SharedMatrix m = new_matrix(*points, {count, 3});
  Contest contest{
      .elements = count * count,
      .check = are_neighbours(points, k),
      .ours = container_trial([=] { return plain().nearer.top_rows(plain().candidates(*m), k); })};
  const auto argmin = [=] {
    return container_trial([=] { return plain().nearest.rows(plain().candidates(*m)); });
  };
  contest.peers.push_back({"Ossicle's argmin", argmin, are_neighbours(points, 1)});
  return contest;
}

const Family top_family{83,
                        {{"top/neighbours", Row::throughput,
                          "The 16 nearest to each of 6.1 sqrt(size) points in 3D", neighbours}}};

const Family family{
    208,
    {
        {"programs/nearest_centre", Row::throughput,
         "The nearest of 256 centres to each of size / 64 points in 16D", nearest_centre},
        {"programs/density", Row::throughput,
         "AllPairs of 4 sqrt(size) points in 3D, exp, and row sums", density<4, true>},
        {"programs/density_large", Row::throughput,
         "The same with 16 sqrt(size) points, whose pairs are too many to store",
         density<16, false>},
    }};

}  // namespace
}  // namespace bench

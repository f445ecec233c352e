#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string>
#include <vector>

#include <ossicle/mpi.hpp>

#include "cluster/heat.hpp"

namespace bench::cluster {
namespace {

using namespace ossicle;

constexpr const char* usage =
    R"(Usage: mpirun -n RANKS ossicle-bench-cluster [SIDE [STEPS [ROUNDS]]]
Times heat on a square grid against MPI and OpenCL by hand. On one rank, it also times heat and dot
products against a context without MPI. OSSICLE_DEVICES chooses the device.
)";

const Map<float(IndexPoint)> start{
    "float func(IndexPoint p, ulong side) { return (p.y * side + p.x) * 2654435761u % 1024; }"};
const Stencil<float(float)> smooth{R"(float func(float_window w) {
  return 0.5f * at(w, 0, 0) + 0.125f * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
})"};
const Zip<float(float, float)> multiply{"float func(float a, float b) { return a * b; }"};
const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }"};

template <class Work>
std::function<void()> in(const Context& context, const Work& work) {
  return [=] {
    const Context::Scope use{context};
    work();
    context.finish();
  };
}

Contender heat_in(const Context& context, Heat heat) {
  const auto grid = std::make_shared<Matrix<float>>();
  return {in(context, [=] { start(out(*grid), indices(heat.side, heat.side), heat.side); }),
          in(context, [=] { smooth.iterate(*grid, static_cast<std::int64_t>(heat.steps)); }),
          [=] { return mpi::local_part(std::as_const(*grid)).elements; }};
}

Contender dots_in(const Context& context, Heat heat) {
  const auto grid = std::make_shared<Matrix<float>>();
  const auto dots = std::make_shared<std::vector<float>>(heat.steps);
  return {in(context, [=] { start(out(*grid), indices(heat.side, heat.side), heat.side); }),
          in(context,
             [=] { std::ranges::generate(*dots, [&] { return sum(multiply(*grid, *grid)); }); }),
          [=] { return std::span(*dots); }};
}

/// Times the contenders in turns, and prints each one's median over the first one's.
void compare(const std::string& row, const std::vector<std::pair<std::string, Contender>>& all,
             std::size_t rounds, bool prints) {
  std::vector<std::vector<double>> seconds(all.size());
  for (std::size_t round = 0; round <= rounds; ++round) {
    for (std::size_t k = 0; k < all.size(); ++k) {
      all[k].second.reset();
      MPI_Barrier(MPI_COMM_WORLD);
      const double begin = MPI_Wtime();
      all[k].second.run();
      MPI_Barrier(MPI_COMM_WORLD);
      if (round > 0) seconds[k].push_back(MPI_Wtime() - begin);
    }
  }
  for (std::size_t k = 0; k < all.size(); ++k) {
    int right = std::ranges::equal(all[k].second.result(), all[0].second.result()) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (right == 0)
      throw std::runtime_error(row + ": the result differs from that of " + all[k].first);
    std::ranges::sort(seconds[k]);
    if (!prints) continue;
    const double median = seconds[k][rounds / 2];
    std::printf("%-6s %-34s %10.3f ms %6.3f\n", row.c_str(), all[k].first.c_str(), 1000 * median,
                median / seconds[0][rounds / 2]);
  }
}

int run(std::span<char*> arguments) {
  std::array<std::size_t, 3> numbers{8192, 96, 7};
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string_view word = arguments[k];
    std::size_t number = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), number).ptr !=
            word.data() + word.size() ||
        number == 0 || k >= numbers.size()) {
      std::fputs(usage, word == "--help" ? stdout : stderr);
      return word == "--help" ? 0 : 2;
    }
    numbers[k] = number;
  }
  const Heat heat{numbers[0], numbers[1]};
  const mpi::Context cluster;
  const DeviceInfo& device = cluster.devices().front();
  if (cluster.device_count() > 1) throw std::runtime_error("each rank must have one device");
  const bool prints = cluster.rank() == 0;
  if (prints) {
    std::printf("%d ranks on %s: %zu x %zu cells, %zu steps\n", cluster.rank_count(),
                device.name.c_str(), heat.side, heat.side, heat.steps);
  }
  compare("heat",
          {{"Ossicle", heat_in(cluster, heat)},
           {"by hand, a halo every step", handwritten(device, heat, 1)},
           {"by hand, a halo every 16 steps", handwritten(device, heat, 16)}},
          numbers[2], prints);
  if (cluster.rank_count() > 1) return 0;

  const Context plain{device.selector};
  for (const auto& [row, work] : {std::pair{"heat", &heat_in}, {"dots", &dots_in}}) {
    compare(row, {{"Ossicle", work(cluster, heat)}, {"Ossicle without MPI", work(plain, heat)}},
            numbers[2], true);
  }
  return 0;
}

}  // namespace
}  // namespace bench::cluster

int main(int argc, char** argv) {
  try {
    return bench::cluster::run(std::span(argv, argc).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ossicle-bench-cluster: %s\n", error.what());
    return 1;
  }
}

// Fluid flow by the lattice Boltzmann method. The skeletons are in flow.cpp, and their functions in
// lattice_boltzmann.cl. It also runs under mpirun.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/command_line.hpp"
#include "common/files.hpp"
#include "common/image.hpp"
#include "common/progress.hpp"
#include "common/ranks.hpp"
#include "output.hpp"
#include "reference.hpp"
#include "scene.hpp"

namespace flow {
namespace {

using samples::require;
using samples::values::show;
using Clock = std::chrono::steady_clock;

struct Job {
  Lattice lattice = d2q9;
  Scene scene{Scene::cavity, 2, 0, 100, 0.1};
  bool doubles = false, texture = false;
  std::size_t steps = 0, frames = 10;
  std::string output = "flow.vtk";
  std::vector<Measurement> reference;
  double tolerance = 0;
};

/// Long enough for the flow to settle, or for a wake to form.
std::size_t usual_steps(const Scene& scene) {
  const double crossings = scene.kind == Scene::obstacle ? 100
                           : scene.kind == Scene::vortex
                               ? 5
                               : std::min(15 + scene.reynolds / 20, 100.0);
  return static_cast<std::size_t>(
      std::clamp(crossings * scene.length() / scene.speed + 0.5, 1.0, 1e12));
}

Job parse(int argc, char** argv) {
  Job job;
  Scene& scene = job.scene;
  std::string lattice = "d2q9", precision = "float", reference;
  std::optional<std::size_t> size, steps;
  std::optional<double> tolerance;
  samples::parse(
      argc, argv, "Computes a flow by the lattice Boltzmann method, in cells and steps.",
      {{"--scene", scene.kind, "what flows where", {"cavity", "obstacle", "channel", "vortex"}},
       {"--lattice", lattice, "the velocities", {"d2q9", "d3q19", "d3q27"}},
       {"--precision", precision, "of the populations", {"float", "double"}},
       {"--size", size, "fluid cells from bottom to top: 128 in 2D and 64 in 3D", 5},
       {"--reynolds", scene.reynolds, "for the size, or for the obstacle's diameter"},
       {"--speed", scene.speed, "of the lid, the stream or the vortex"},
       {"--steps", steps, "time steps; by default enough for the flow to develop"},
       {"--output FILE", job.output, "the VTK file to write"},
       {"--frames", job.frames, "how many PNG pictures to write beside it", 0},
       {"--texture", job.texture, "pass the moments through a 2D or 3D image"},
       {"--reference FILE", reference, "a table of velocities to compare a cavity with"},
       {"--tolerance", tolerance, "for that, over the speed: 0.015, or 0.03 above Re 100"}});
  job.lattice = lattice == "d2q9" ? d2q9 : lattice == "d3q19" ? d3q19 : d3q27;
  job.doubles = precision == "double";
  scene.rank = job.lattice.rank;
  scene.size = size.value_or(scene.rank == 2 ? 128 : 64);
  require(scene.size <= 1'000'000, "--size must be at most 1000000");
  require(scene.reynolds > 0, "--reynolds must be above 0");
  require(scene.speed > 0 && scene.speed <= 0.3,
          "--speed must be above 0 and at most 0.3, well below the lattice's speed of sound");
  require(job.output.ends_with(".vtk"), "--output must end in .vtk");
  require(reference.empty() || scene.kind == Scene::cavity, "--reference is for --scene cavity");
  require(!tolerance || (*tolerance > 0 && !reference.empty()),
          "--tolerance must be above 0, and needs --reference");
  job.steps = steps.value_or(usual_steps(scene));
  job.frames = std::min(job.frames, job.steps);
  job.tolerance = tolerance.value_or(scene.reynolds <= 100 ? 0.015 : 0.03);
  if (!reference.empty()) job.reference = read_reference(reference, scene.reynolds);
  return job;
}

[[noreturn]] void give_up(const Job& job, std::size_t step) {
  const Scene& scene = job.scene;
  const double tau = scene.physics().relaxation_time();
  const double finer = std::max(0.05 / (tau - 0.5), 2.0);
  const std::string advice = scene.speed > 0.1 && tau > 0.55
                                 ? "Try --speed 0.1"
                                 : "The relaxation time is " + show(tau) +
                                       ", and needs to be further above 0.5: try --size " +
                                       show(std::ceil(static_cast<double>(scene.size) * finer)) +
                                       " or --reynolds " + show(std::floor(scene.reynolds / finer));
  throw std::runtime_error("the flow became unstable by step " + show(step) +
                           ", so no file was written. " + advice);
}

std::string frame_path(const Job& job, std::size_t frame) {
  std::string number = std::to_string(frame);
  number.insert(0, std::max<std::size_t>(show(job.frames).size(), 4) - number.size(), '0');
  return job.output.substr(0, job.output.rfind('.')) + '-' + number + ".png";
}

void compare(const Job& job, const Snapshot& cavity) {
  double furthest = 0;
  std::printf("%-12s %9s %10s %9s\n", "line", "position", "reference", "computed");
  for (const Measurement& row : job.reference) {
    const double found = measure(cavity, job.scene.speed, row);
    furthest = std::max(furthest, std::abs(found - row.velocity));
    std::printf("%-12s %9.4f %10.5f %9.5f\n", row.vertical ? "u_vertical" : "v_horizontal",
                row.position, row.velocity, found);
  }
  std::printf("largest difference at %zu points: %.4f\n", job.reference.size(), furthest);
  std::fflush(stdout);
  if (furthest <= job.tolerance) return;
  throw std::runtime_error(
      "the cavity is further than " + show(job.tolerance) +
      " from the reference, so no file was written. It may need more --steps or a larger --size");
}

/// The only place where the host reads a container. `use` gets a Snapshot, on the first rank alone.
template <class Real, int Rank, class Use>
void on_host(const Flow<Real, Rank>& fluid, const Job& job, const Use& use) {
  const auto moments = samples::on_first_rank(fluid.moments());
  if (!moments) return;
  if (job.texture) {
    use(Snapshot{job.scene.extents(), Texture<Rank>(*moments).template download<float4>()});
  } else {
    use(Snapshot{job.scene.extents(), moments->read()});
  }
}

/// Takes all steps, with checks and pictures between them.
template <class Real, int Rank>
void advance(Flow<Real, Rank>& fluid, const Job& job, double cells) {
  // A check costs less than a step, but the devices stand still for it.
  const auto between_checks = static_cast<std::size_t>(std::clamp(1e9 / cells, 100.0, 1000.0));
  const auto step_of = [&](std::size_t frame) {
    return job.steps / job.frames * frame + job.steps % job.frames * frame / job.frames;
  };
  samples::Progress progress("steps", job.steps, "updates", cells);
  std::chrono::duration<double> stepping{};
  Summary summary{};
  for (std::size_t done = 0, frame = 1; done < job.steps;) {
    // The first step builds the kernels, so it is taken alone and not timed.
    const std::size_t stop = job.frames > 0 ? step_of(frame) : job.steps;
    const std::size_t steps = done == 0 ? 1 : std::min(between_checks, stop - done);
    const Clock::time_point start = Clock::now();
    fluid.advance(static_cast<std::int64_t>(steps));
    summary = fluid.summary();
    if (done > 0) stepping += Clock::now() - start;
    done += steps;
    if (!summary.is_stable()) give_up(job, done);
    progress.advance(steps);
    if (job.frames == 0 || done < stop) continue;
    on_host(fluid, job, [&](const Snapshot& snapshot) {
      const bool speeds_up = job.scene.kind == Scene::obstacle || job.scene.kind == Scene::channel;
      write_picture(frame_path(job, frame), snapshot, job.scene.speed * (speeds_up ? 1.6 : 1));
    });
    ++frame;
  }
  progress.erase();
  if (job.steps > 1) {
    std::printf("%.1f million updates a second, %.2f s in all\n",
                cells * static_cast<double>(job.steps - 1) / stepping.count() / 1e6,
                progress.seconds());
  }
  std::printf("mean density %.6f, greatest speed %.5f\n", summary.mean_density(), summary.fastest);
}

template <class Real, int Rank>
void run(const Job& job) {
  if (samples::is_first_rank()) {
    samples::outputs().plan(job.output, {"a VTK file", {".vtk"}});
    for (std::size_t frame = 1; frame <= job.frames; ++frame) {
      samples::plan_png(frame_path(job, frame));
    }
  }
  const auto [x, y, z] = job.scene.extents();
  std::printf("%s in %s, %zu x %zu x %zu cells, relaxation time %.4f, %zu steps\n",
              job.lattice.name, job.doubles ? "double" : "float", x, y, z,
              job.scene.physics().relaxation_time(), job.steps);
  std::fflush(stdout);

  Flow<Real, Rank> fluid = set_up<Real, Rank>(job.lattice, job.scene);
  advance(fluid, job, static_cast<double>(x * y * z));
  on_host(fluid, job, [&](const Snapshot& snapshot) {
    if (!job.reference.empty()) compare(job, snapshot);
    write_vtk(job.output, snapshot);
    std::printf("wrote %s\n", job.output.c_str());
    if (job.frames > 0)
      std::printf("wrote %s to %s\n", frame_path(job, 1).c_str(),
                  frame_path(job, job.frames).c_str());
  });
}

void sample(int argc, char** argv) {
  const Job job = parse(argc, argv);
  if (job.lattice.rank == 2) {
    (job.doubles ? run<double, 2> : run<float, 2>)(job);
  } else {
    (job.doubles ? run<double, 3> : run<float, 3>)(job);
  }
}

}  // namespace
}  // namespace flow

int main(int argc, char** argv) { return samples::run_on_ranks(flow::sample, argc, argv); }

// Fluid flow by the lattice Boltzmann method. The skeletons are in flow.cpp, and their functions in
// lattice_boltzmann.cl. It also runs under mpirun.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

#include <ossicle/opengl.hpp>

#include "checkpoint.hpp"
#include "common/files.hpp"
#include "common/progress.hpp"
#include "common/ranks.hpp"
#include "common/values.hpp"
#include "window.hpp"

namespace flow {
namespace {

using samples::values::show;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::string nothing_written(const Job& job) {
  return job.checkpoint.empty() ? ", so no file was written. "
                                : ", so the files are as at the last checkpoint. ";
}

[[noreturn]] void give_up(const Job& job, std::size_t step) {
  const Scene& scene = job.scene;
  const double tau = scene.physics().relaxation_time();
  const double finer = std::max(0.05 / (tau - 0.5), 2.0);
  const std::string larger =
      scene.mask ? "a mask " + show(std::ceil(finer)) + " times as fine"
                 : "--size " + show(std::ceil(static_cast<double>(scene.size) * finer));
  // Between obstacles the stream is faster than it came in.
  const bool is_fast = tau > 0.55 && (scene.speed > 0.1 || scene.mask);
  const std::string advice = is_fast
                                 ? "Try --speed " + show(scene.speed > 0.1 ? 0.1 : scene.speed / 2)
                                 : "The relaxation time is " + show(tau) +
                                       ", and needs to be further above 0.5: try " + larger +
                                       " or --reynolds " + show(std::floor(scene.reynolds / finer));
  throw std::runtime_error("the flow became unstable by step " + show(step) + nothing_written(job) +
                           advice);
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
  throw std::runtime_error("the cavity is further than " + show(job.tolerance) +
                           " from the reference" + nothing_written(job) +
                           "It may need more --steps or a larger --size");
}

/// One run of a job, from its start or a checkpoint to its files.
template <class Real, int Rank>
class Run {
 public:
  Run(const Job& job, const Window* window, CheckpointReader* saved)
      : job_(job),
        window_(window),
        records_(job, saved != nullptr ? saved->history() : History()),
        fluid_(set_up<Real, Rank>(job.lattice, job.scene)) {
    if (saved != nullptr) resume(*saved);
  }

  /// Takes all steps, with checks and files between them.
  void advance() {
    const auto [x, y, z] = job_.scene.extents();
    const auto cells = static_cast<double>(x * y * z);
    // A check costs less than a step, but the devices stand still for it.
    const auto between_checks = static_cast<std::size_t>(std::clamp(1e9 / cells, 100.0, 1000.0));
    const std::size_t first = records_.step();
    samples::Progress progress("steps", job_.steps - first, "updates", cells);
    Seconds stepping{};
    // The first step builds the kernels, so it is taken alone and not timed.
    for (std::size_t most = 1; records_.step() < job_.steps && is_wanted_;) {
      const std::size_t steps = std::min({most, records_.steps_to_go(), steps_to_checkpoint()});
      const Seconds took = take(steps);
      if (records_.step() > first + 1) stepping += took;
      progress.advance(steps);
      record();
      // A window gets about 30 pictures a second.
      const double in_time = static_cast<double>(steps) * 0.03 / took.count();
      most = window_ == nullptr ? between_checks
                                : static_cast<std::size_t>(std::clamp(in_time, 1.0, 1000.0));
    }
    progress.erase();
    if (!is_wanted_) std::printf("the window was closed at step %zu\n", records_.step());
    if (records_.step() <= first + 1) return;
    std::printf("%.1f million updates a second, %.2f s in all\n",
                cells * static_cast<double>(records_.step() - first - 1) / stepping.count() / 1e6,
                progress.seconds());
  }

  void finish() {
    const Summary summary = fluid_.summary();
    std::printf("mean density %.6f, greatest speed %.5f\n", summary.mean_density(),
                summary.fastest);
    if (job_.scene.frontal_area() > 0) {
      const float4 force = fluid_.force();
      std::printf("drag %.6g and lift %.6g, with the coefficients %.4f and %.4f\n", force.x,
                  force.y, coefficient(job_.scene, force.x), coefficient(job_.scene, force.y));
    }
    on_host([&](const Snapshot* snapshot) {
      if (snapshot == nullptr) return;
      if (!job_.reference.empty()) compare(job_, *snapshot);
      write_vtk(job_.output, *snapshot);
    });
    save();
    std::printf("wrote %s\n", job_.output.c_str());
    records_.print_names();
    if (!job_.checkpoint.empty()) std::printf("wrote %s\n", job_.checkpoint.c_str());
  }

 private:
  Seconds take(std::size_t steps) {
    const Clock::time_point start = Clock::now();
    fluid_.advance(static_cast<std::int64_t>(steps));
    records_.advance(steps);
    if (!fluid_.summary().is_stable()) give_up(job_, records_.step());
    return Clock::now() - start;
  }

  std::size_t steps_to_checkpoint() const {
    if (job_.checkpoint.empty()) return job_.steps;
    return job_.between_checkpoints - records_.step() % job_.between_checkpoints;
  }

  /// Does what is due after a step.
  void record() {
    if (window_ != nullptr) {
      ossicle::interop::write_gl_texture(fluid_.moments(), window_->texture());
      is_wanted_ = window_->draw(records_.step());
    }
    if (records_.wants_force()) records_.add_force(fluid_.force());
    if (records_.wants_frame())
      on_host([&](const Snapshot* snapshot) { records_.add_frame(snapshot); });
    const bool is_due = !job_.checkpoint.empty() && records_.step() % job_.between_checkpoints == 0;
    if (!is_due || records_.step() == job_.steps) return;
    save();
    samples::outputs().commit();
  }

  /// `use` gets a Snapshot on the first rank, and null on the others.
  template <class Use>
  void on_host(const Use& use) const {
    const auto moments = samples::on_first_rank(fluid_.moments());
    if (!moments) return use(nullptr);
    const std::vector<float4> texels =
        job_.texture ? Texture<Rank>(*moments).template download<float4>() : std::vector<float4>();
    const Snapshot snapshot{job_.scene.extents(), job_.texture
                                                      ? std::span(texels)
                                                      : std::span<const float4>(moments->read())};
    use(&snapshot);
  }

  /// The checkpoint is the last file, and so is replaced in a single step.
  void save() const {
    records_.write();
    if (job_.checkpoint.empty()) return;
    if (!samples::is_first_rank()) {
      for (const auto& population : fluid_.populations()) samples::on_first_rank(population);
      return;
    }
    samples::outputs().write(job_.checkpoint, [&](const auto& sink) {
      CheckpointWriter file(job_, records_.history(), sink);
      for (const auto& population : fluid_.populations()) {
        const auto whole = samples::on_first_rank(population);
        file.write(std::as_bytes(std::span<const Real>(whole->read())));
      }
      file.finish();
    });
  }

  void resume(CheckpointReader& file) {
    const auto [x, y, z] = job_.scene.extents();
    std::vector<Grid<Real, Rank>> populations;
    while (populations.size() < fluid_.populations().size()) {
      std::vector<Real> cells(x * y * z);
      file.read(std::as_writable_bytes(std::span(cells)));
      populations.push_back(samples::from_first_rank(grid_of<Rank>(job_.scene, std::move(cells))));
    }
    file.finish();
    fluid_.resume(std::move(populations));
    std::printf("resumed at step %zu\n", records_.step());
  }

  const Job& job_;
  const Window* window_;
  Records records_;
  Flow<Real, Rank> fluid_;
  bool is_wanted_ = true;
};

template <class Real, int Rank>
void run(const Job& job, const Window* window, CheckpointReader* saved) {
  Run<Real, Rank> run(job, window, saved);
  run.advance();
  run.finish();
}

void sample(int argc, char** argv) {
  const Job job = parse(argc, argv);
  const auto saved = job.resume.empty() ? nullptr : std::make_unique<CheckpointReader>(job);
  if (samples::is_first_rank()) {
    plan_vtk(job.output);
    if (!job.checkpoint.empty())
      samples::outputs().plan(job.checkpoint, {"a checkpoint", {".checkpoint"}});
  }
  const auto window = job.view ? open_window(job.scene.extents(), job.brightest()) : nullptr;
  const ossicle::Context::Scope use(window ? ossicle::interop::share_with_opengl()
                                           : ossicle::Context::current());

  const auto [x, y, z] = job.scene.extents();
  std::printf("%s in %s, %zu x %zu x %zu cells, relaxation time %.4f, %zu steps\n",
              job.lattice.name, job.doubles ? "double" : "float", x, y, z,
              job.scene.physics().relaxation_time(), job.steps);
  std::fflush(stdout);
  if (job.lattice.rank == 2) {
    (job.doubles ? run<double, 2> : run<float, 2>)(job, window.get(), saved.get());
  } else {
    (job.doubles ? run<double, 3> : run<float, 3>)(job, window.get(), saved.get());
  }
}

}  // namespace
}  // namespace flow

int main(int argc, char** argv) { return samples::run_on_ranks(flow::sample, argc, argv); }

#include "job.hpp"

#include <algorithm>
#include <optional>

#include "common/command_line.hpp"
#include "common/ranks.hpp"
#include "mask.hpp"

namespace flow {
namespace {

using samples::require;

/// Long enough for the flow to settle, or for a wake to form.
std::size_t usual_steps(const Scene& scene) {
  const double crossings = scene.kind == Scene::cylinder ? 40
                           : scene.frontal_area() > 0    ? 100
                           : scene.kind == Scene::vortex
                               ? 5
                               : std::min(15 + scene.reynolds / 20, 100.0);
  return static_cast<std::size_t>(
      std::clamp(crossings * scene.length() / scene.speed + 0.5, 1.0, 1e12));
}

/// The options whose defaults depend on others.
struct Given {
  std::string scene, lattice, inflow, obstacles;
  Solid solid = Solid::dark;
  std::optional<std::size_t> size;
  std::optional<double> reynolds, speed;
};

void choose_scene(const Given& given, Job& job) {
  Scene& scene = job.scene;
  const std::string name = !given.scene.empty()      ? given.scene
                           : given.obstacles.empty() ? "cavity"
                                                     : "obstacle";
  scene.kind = static_cast<Scene::Kind>(std::ranges::find(scene_names, name) - scene_names.begin());
  const bool is_cylinder = scene.kind == Scene::cylinder;

  if (!given.obstacles.empty()) {
    require(scene.kind == Scene::obstacle || scene.kind == Scene::channel,
            "--obstacles is for --scene obstacle or channel");
    require(!given.size, "--obstacles sets the size: one cell for each pixel or element");
    scene.mask = std::make_shared<Mask>(read_mask(given.obstacles, given.solid));
  }
  require(scene.mask || !scene.chosen_length, "--length is for --obstacles");
  require(scene.chosen_length.value_or(1) > 0, "--length must be above 0");
  const bool is_deep = scene.mask && scene.mask->extents[2] > 1;
  const std::string lattice = !given.lattice.empty() ? given.lattice : is_deep ? "d3q19" : "d2q9";
  job.lattice = lattice == "d2q9" ? d2q9 : lattice == "d3q19" ? d3q19 : d3q27;
  scene.rank = job.lattice.rank;
  require(!scene.mask || is_deep == (scene.rank == 3),
          given.obstacles + (is_deep ? " has three axes" : " has two axes") +
              ", which does not fit --lattice " + lattice);

  scene.size = scene.mask ? scene.mask->extents[1]
                          : given.size.value_or(scene.rank == 3 ? 64
                                                : is_cylinder   ? 123
                                                                : 128);
  require(scene.size <= 1'000'000, "--size must be at most 1000000");
  scene.reynolds = given.reynolds.value_or(is_cylinder ? 20 : 100);
  require(scene.reynolds > 0, "--reynolds must be above 0");
  scene.parabola = given.inflow.empty() ? is_cylinder : given.inflow == "parabola";
  require(given.inflow.empty() || is_cylinder || scene.kind == Scene::channel,
          "--inflow is for --scene channel or cylinder");
  scene.speed = given.speed.value_or(scene.parabola ? 0.05 : 0.1);
  require(scene.speed > 0 && scene.speed <= 0.3,
          "--speed must be above 0 and at most 0.3, well below the lattice's speed of sound");
}

}  // namespace

double Job::brightest() const {
  const bool is_closed = scene.kind == Scene::cavity || scene.kind == Scene::vortex;
  return scene.speed * (is_closed ? 1 : scene.parabola && scene.frontal_area() > 0 ? 2.2 : 1.6);
}

Job parse(int argc, char** argv) {
  Job job;
  Given given;
  std::string precision = "float", reference;
  std::optional<std::size_t> steps, between_checkpoints;
  std::optional<double> tolerance;
  // clang-format off
  samples::parse(argc, argv, "Computes a flow by the lattice Boltzmann method, in cells and steps.",
    {{"--scene", given.scene, "what flows where: by default cavity, or obstacle for --obstacles",
      {"cavity", "obstacle", "channel", "vortex", "cylinder"}},
     {"--obstacles FILE", given.obstacles, "a picture or a .npy mask of your own"},
     {"--solid", given.solid, "the pixels of that picture that are obstacles", {"dark", "light"}},
     {"--length", job.scene.chosen_length, "of the Reynolds number; by default the obstacles' height"},
     {"--inflow", given.inflow, "into a channel", {"uniform", "parabola"}},
     {"--lattice", given.lattice, "the velocities: by default d2q9, or d3q19 for a mask in 3D",
      {"d2q9", "d3q19", "d3q27"}},
     {"--precision", precision, "of the populations", {"float", "double"}},
     {"--size", given.size, "fluid cells from bottom to top: 128 in 2D and 64 in 3D", 5},
     {"--reynolds", given.reynolds, "for the size or the obstacle's height: 100, for the cylinder 20"},
     {"--speed", given.speed, "of the lid, the stream or the vortex: 0.1, or a parabola's mean of 0.05"},
     {"--steps", steps, "time steps; by default enough for the flow to develop"},
     {"--output FILE", job.output, "the VTK file to write"},
     {"--frames", job.frames, "how many PNG pictures to write beside it", 0},
     {"--series", job.series, "also write each frame as VTK, and an index for ParaView"},
     {"--forces FILE", job.forces, "a CSV file of drag and lift over time"},
     {"--checkpoint FILE", job.checkpoint, "save the state now and then, and at the end"},
     {"--checkpoint-every STEPS", between_checkpoints, "by default a tenth of the steps"},
     {"--resume FILE", job.resume, "go on from a checkpoint of the same flow"},
     {"--view", job.view, "show the flow in a window; closing that ends the run"},
     {"--texture", job.texture, "pass the moments through a 2D or 3D image"},
     {"--reference FILE", reference, "a table of velocities to compare a cavity with"},
     {"--tolerance", tolerance, "for that, over the speed: 0.015, or 0.03 above Re 100"}});
  // clang-format on
  choose_scene(given, job);
  const Scene& scene = job.scene;
  job.doubles = precision == "double";
  require(job.output.ends_with(".vtk"), "--output must end in .vtk");
  require(!job.series || job.frames > 0, "--series needs --frames above 0");
  require(job.forces.empty() || scene.frontal_area() > 0,
          "--forces needs a scene with an obstacle");
  require(!between_checkpoints || !job.checkpoint.empty(), "--checkpoint-every needs --checkpoint");
  require(!job.view || !samples::was_launched(), "--view does not work under mpirun");
  require(reference.empty() || scene.kind == Scene::cavity, "--reference is for --scene cavity");
  require(!tolerance || (*tolerance > 0 && !reference.empty()),
          "--tolerance must be above 0, and needs --reference");
  job.steps = steps.value_or(usual_steps(scene));
  job.frames = std::min(job.frames, job.steps);
  job.between_checkpoints = between_checkpoints.value_or((job.steps - 1) / 10 + 1);
  job.tolerance = tolerance.value_or(scene.reynolds <= 100 ? 0.015 : 0.03);
  if (!reference.empty()) job.reference = read_reference(reference, scene.reynolds);
  return job;
}

}  // namespace flow

// Moves particles through a force field and around a VDB sphere. What they do is in particles.cl,
// and its data in particles.json; both are read at each start.

#include <cstdio>

#include "common/command_line.hpp"
#include "common/files.hpp"
#include "common/image.hpp"
#include "scene.hpp"

using namespace ossicle;

// The pictures are made by two more snippets on the same table. Light is added up in integers, so
// that the order does not matter.
const char* const painting = R"(
  #ifdef BALL
  #define DISTANCE(place) sample(ball, place)
  #define BALL_PARAMETER , real_vdb ball
  #else
  #define DISTANCE(place) 1
  #define BALL_PARAMETER
  #endif

  void shine(real3 P, real3 Cd, long picture_side, global uint* picture_light,
             global uint* picture_inside BALL_PARAMETER) {
    if (DISTANCE(P) < -0.001f) atomic_inc(picture_inside);
    const real2 at = ((real2)(P.x, -P.y) + 1) / 2 * (real)picture_side;
    if (!all(at >= 0 && at < (real)picture_side)) return;
    global uint* light = picture_light + 3 * ((long)at.y * picture_side + (long)at.x);
    const uint3 amount = convert_uint3_sat(255 * Cd);
    atomic_add(light, amount.x), atomic_add(light + 1, amount.y), atomic_add(light + 2, amount.z);
  }

  real3 develop(Index i, IndexPoint p, long picture_side, uint_array picture_light,
                real picture_exposure BALL_PARAMETER) {
    const real2 at = 2 * ((real2)(p.x, p.y) + 0.5f) / (real)picture_side - 1;
    const real ground = DISTANCE((real3)(at.x, -at.y, 0)) < 0 ? 0.35f : 0.04f;
    const real3 light = (real3)(get(picture_light, 3 * i), get(picture_light, 3 * i + 1),
                                get(picture_light, 3 * i + 2));
    return 255 * (1 - (1 - ground) * exp(-picture_exposure * light));
  })";

void sample(int argc, char** argv) {
  std::string snippet_path = PARTICLES_FOLDER "/particles.cl";
  std::string scene_path = PARTICLES_FOLDER "/particles.json";
  std::string output = "particles";
  std::size_t pictures = 4, steps = 100, side = 640;
  samples::parse(argc, argv, "Runs a snippet over particles, with bindings from a JSON file.",
                 {{"--snippet", snippet_path, "the OpenCL C function"},
                  {"--bindings", scene_path, "the JSON file"},
                  {"--pictures", pictures, "how many"},
                  {"--steps", steps, "before each picture"},
                  {"--side", side, "the pictures' width and height"},
                  {"--output", output, "the pictures are OUTPUT-1.png and so on"}});

  Scene scene = read_scene(scene_path);
  Bindings& table = scene.bindings;
  samples::outputs().protect(snippet_path);
  const Snippet move{Source::file(snippet_path), "P", {.precision = scene.precision}};
  const auto picture_path = [&](std::size_t number) {
    return output + '-' + std::to_string(number) + ".png";
  };
  for (std::size_t number = 1; number <= pictures; ++number)
    samples::plan_png(picture_path(number));

  Source painter(painting);
  if (table.all().contains("ball") && table["ball"].present()) painter.define("BALL");
  // In the particles' precision, so that their attributes stay as they are stored.
  const Snippet shine{painter.entry("shine"), "P", {.precision = scene.precision}};
  const Snippet develop{painter.entry("develop"), "picture", {.precision = scene.precision}};
  Matrix<uchar3> picture(side, side);
  Vector<uint> light(3 * picture.size()), inside(1);
  table["picture"].layer(picture);
  table["picture_light"].array(light);
  table["picture_inside"].array(inside);
  table["picture_side"].set(side);
  table["picture_exposure"].set(1e-3 * static_cast<double>(picture.size()) /
                                std::max(static_cast<double>(scene.particles), 1.0));

  for (std::size_t number = 1; number <= pictures; ++number) {
    for (std::size_t step = 0; step < steps; ++step) {
      table["step"].set((number - 1) * steps + step);
      move(table);
    }
    for (const std::string& file : move.included_files()) samples::outputs().protect(file);
    light.fill(0);
    inside.fill(0);
    shine(table);
    develop(table);
    const std::string path = picture_path(number);
    samples::write_png(path, picture);

    double3 centre{};
    for (const double3& place : table["P"].read<double3>()) {
      for (int k = 0; k < 3; ++k) centre[k] += place[k] / static_cast<double>(scene.particles);
    }
    std::printf("%s: %zu particles around %.3f, %.3f, %.3f; %u inside the ball\n", path.c_str(),
                scene.particles, centre.x, centre.y, centre.z, inside.get(0));
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

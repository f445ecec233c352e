#include "lattice.hpp"

#include <string>

#include "embedded/lattice_boltzmann_cl.hpp"

namespace flow {

std::vector<Lattice::Direction> Lattice::directions() const {
  std::vector<Direction> all;
  for (int k = 0; k < 27; ++k) {
    const int x = k % 3 - 1, y = k / 3 % 3 - 1, z = k / 9 - 1;
    const double weight = weights[x * x + y * y + z * z];
    if (weight > 0 && (rank == 3 || z == 0)) all.push_back({{x, y, z}, weight});
  }
  return all;
}

ossicle::Source with_materials(ossicle::Source source) {
  int number = 0;
  for (const char* name : {"UNUSED", "FLUID", "WALL", "MOVING", "OUTFLOW", "OBSTACLE"})
    source.define(name, number++);
  return source;
}

ossicle::Source source_for(const Lattice& lattice, bool doubles, bool profiled) {
  ossicle::Source source = with_materials(ossicle::embedded::lattice_boltzmann_cl);
  std::string velocities, weights;
  int count = 0;
  for (const auto& [velocity, weight] : lattice.directions()) {
    velocities += '{';
    for (const int component : velocity) velocities += std::to_string(component) + ',';
    velocities += "},";
    const std::string name = "WEIGHT" + std::to_string(count++);
    doubles ? source.define(name, weight) : source.define(name, static_cast<float>(weight));
    weights += name + ',';
  }
  const std::string real = doubles ? "double" : "float";
  source.define("real", real).define("real_window", real + "_window");
  source.define("RANK", lattice.rank).define("Q", count).define("PROFILED", profiled ? 1 : 0);
  source.define("VELOCITIES", velocities).define("WEIGHTS", weights);
  // The first ripples in a fluid at rest are tiny, and some processors are slow on those.
  return source.options("-cl-denorms-are-zero");
}

}  // namespace flow

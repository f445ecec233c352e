#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reference.hpp"
#include "scene.hpp"

namespace flow {

/// The command line, checked, with the mask and the table that it names.
struct Job {
  Lattice lattice = d2q9;
  Scene scene{Scene::cavity, 2, 0, 100, 0.1};
  bool doubles = false, texture = false, series = false, view = false;
  /// Steps count from the very start, also in a run that resumes.
  std::size_t steps = 0, frames = 10, between_checkpoints = 0;
  std::string output = "flow.vtk", forces, checkpoint, resume;
  std::vector<Measurement> reference;
  double tolerance = 0;

  /// The speed that a picture shows as white.
  double brightest() const;
};

Job parse(int argc, char** argv);

}  // namespace flow

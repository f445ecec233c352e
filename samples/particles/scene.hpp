#pragma once

#include <string>

#include <ossicle/vdb.hpp>

struct Scene {
  std::size_t particles = 0;
  ossicle::Precision precision = ossicle::Precision::bits32;
  ossicle::Bindings bindings;
};

/// Reads a file like particles.json, which docs/snippets.md describes. Throws with the place of
/// any mistake, a misspelt key included.
Scene read_scene(const std::string& path);

// Conway's Game of Life on a torus: a Stencil on bytes that is iterated in place.

#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"

using namespace ossicle;

const Stencil<uchar(uchar)> life{R"(
  uchar func(uchar_window w) {
    uchar block = 0;
    for (int y = -1; y <= 1; ++y)
      for (int x = -1; x <= 1; ++x) block += at(w, x, y);
    return block == 3 || block - at(w, 0, 0) == 3;
  })",
                                 {.border = Border::wrap}};

const Map<uchar(IndexPoint)> soup{R"(
  uchar func(IndexPoint p, long columns, ulong seed) {
    return random_uniform(seed, p.y * columns + p.x).x < 0.35f;
  })"};

const Map<uchar(uchar)> paint{"uchar func(uchar alive) { return alive ? 255 : 0; }"};

/// A world with the pattern in its middle.
Matrix<uchar> world_with(const std::string& pattern, std::size_t rows, std::size_t columns) {
  samples::require(pattern.find_first_not_of("O./") == std::string::npos,
                   "--pattern may hold only O, . and /");
  Matrix<uchar> world(rows, columns);
  std::size_t x = 0, y = 0;
  for (const char letter : pattern) {
    if (letter == '/') {
      x = 0;
      ++y;
      continue;
    }
    samples::require(x < columns && y < rows, "--pattern is larger than the world");
    world((rows / 2 + y) % rows, (columns / 2 + x++) % columns) = letter == 'O' ? 1 : 0;
  }
  return world;
}

void sample(int argc, char** argv) {
  std::string output = "life.png", pattern;
  std::size_t width = 800, height = 600, generations = 1000, seed = 1;
  samples::parse(argc, argv,
                 "Draws the Game of Life after some generations. The edges wrap around.",
                 {{"--output", output, "the PNG file to write"},
                  {"--width", width, "in cells"},
                  {"--height", height, "in cells"},
                  {"--generations", generations, "steps to take", 0},
                  {"--pattern", pattern, "the start, row by row, such as .OO/OO./.O."},
                  {"--seed", seed, "for a random start, if there is no pattern", 0}});
  samples::plan_png(output);

  Matrix<uchar> world = pattern.empty() ? soup(indices(height, width), width, seed)
                                        : world_with(pattern, height, width);
  life.iterate(world, static_cast<std::int64_t>(generations));

  samples::write_png(output, paint(world));
  std::printf("wrote %s, %zu x %zu\nalive after %zu generations: %td\n", output.c_str(), width,
              height, generations, std::count(world.cbegin(), world.cend(), 1));
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }

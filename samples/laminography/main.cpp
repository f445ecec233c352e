// Laminographic reconstruction by filtered backprojection. The skeletons are in reconstruct.cpp,
// and the function for one voxel and one projection is in backproject.cl.

#include "common/command_line.hpp"
#include "program.hpp"

int main(int argc, char** argv) { return samples::run(laminography::program, argc, argv); }

#include <ossicle/vdb.hpp>

#include <cstring>
#include <iostream>

// It needs <iostream> before it.
#include <nanovdb/util/GridValidator.h>

#include "embedded/CNanoVDB_h.hpp"
#include "embedded/snippet_vdb_cl.hpp"

namespace ossicle {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw ArgumentError("Vdb: " + why); }

template <class Voxel>
void validate(const nanovdb::GridData& head) {
  using Grid = nanovdb::NanoGrid<Voxel>;
  const auto& grid = reinterpret_cast<const Grid&>(head);
  // The validator follows the root's offset before it has checked it.
  const std::uint64_t least = sizeof(Grid) + sizeof(typename Grid::TreeType);
  const std::uint64_t root = sizeof(typename Grid::RootType);
  if (head.mGridSize < least + root ||
      grid.tree().data()->mNodeOffset[3] > head.mGridSize - sizeof(Grid) - root) {
    refuse("the grid is damaged: its root lies outside it");
  }
  const std::string fault = nanovdb::GridValidator<Voxel>::check(grid);
  if (!fault.empty()) refuse("the grid is damaged: " + fault);
}

}  // namespace

Vdb::Vdb(const void* grid, std::size_t bytes) {
  if (grid == nullptr || bytes < sizeof(nanovdb::GridData)) refuse("there is no grid");
  memory_.resize((bytes + sizeof(ulong4) - 1) / sizeof(ulong4));
  std::memcpy(memory_.data(), grid, bytes);

  const auto& head = *reinterpret_cast<const nanovdb::GridData*>(memory_.data());
  if (head.mMagic != NANOVDB_MAGIC_NUMBER) refuse("this is not a NanoVDB grid");
  if (head.mVersion.getMajor() != NANOVDB_MAJOR_VERSION_NUMBER) {
    refuse("the grid has version " + std::to_string(head.mVersion.getMajor()) +
           " of NanoVDB's layout, not " + std::to_string(NANOVDB_MAJOR_VERSION_NUMBER));
  }
  if (head.mGridSize > bytes) refuse("the grid is cut off");
  if (head.mGridType == nanovdb::GridType::Float) {
    validate<float>(head);
  } else if (head.mGridType == nanovdb::GridType::Vec3f) {
    validate<nanovdb::Vec3f>(head);
    lanes_ = 3;
  } else {
    refuse("NanoVDB's device header reads only grids of float and Vec3f");
  }
}

Binding& Binding::vdb(Vdb grid) { return sparse_grid(std::move(grid.memory_), grid.lanes_); }

bool detail::provide_vdb() {
  set_vdb_code(embedded::CNanoVDB_h, embedded::snippet_vdb_cl);
  return true;
}

}  // namespace ossicle

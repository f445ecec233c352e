#pragma once

// The same names for the tools of NanoVDB 10, and of 12 and later.

#if __has_include(<nanovdb/tools/CreatePrimitives.h>)
#include <nanovdb/math/SampleFromVoxels.h>
#include <nanovdb/tools/CreatePrimitives.h>

namespace ossicle::test {

using nanovdb::math::createSampler;
using nanovdb::tools::createLevelSetSphere;
template <class Voxel>
using Builder = nanovdb::tools::build::Grid<Voxel>;

template <class Voxel>
nanovdb::GridHandle<> handle_of(Builder<Voxel>& builder, const nanovdb::Map& map) {
  builder.mMap = map;
  return nanovdb::tools::createNanoGrid(builder);
}

inline void renew_checksum(nanovdb::FloatGrid& grid) { nanovdb::tools::updateChecksum(&grid); }

}  // namespace ossicle::test
#else
#include <nanovdb/util/Primitives.h>
#include <nanovdb/util/SampleFromVoxels.h>

namespace ossicle::test {

using nanovdb::createLevelSetSphere;
using nanovdb::createSampler;
template <class Voxel>
using Builder = nanovdb::GridBuilder<Voxel>;

template <class Voxel>
nanovdb::GridHandle<> handle_of(Builder<Voxel>& builder, const nanovdb::Map& map) {
  return builder.getHandle(map);
}

inline void renew_checksum(nanovdb::FloatGrid& grid) { nanovdb::updateChecksum(grid); }

}  // namespace ossicle::test
#endif

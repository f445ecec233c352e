// A NanoVDB grid, read through that package's CNanoVDB.h, whose names end in F or F3.

//: osc_root_VIEW VIEW osc_nanovdb
global const cnanovdb_rootdataFSUFFIX* osc_root_VIEW(VIEW grid) {
  return cnanovdb_treedata_rootFSUFFIX(cnanovdb_griddata_tree(grid.osc_data));
}

//: osc_widened_VIEW osc_nanovdb
#if LANES == 1
ELEMENT osc_widened_VIEW(float value) { return value; }
#else
ELEMENT osc_widened_VIEW(cnanovdb_Vec3F value) {
  return (ELEMENT)(value.mVec[0], value.mVec[1], value.mVec[2]);
}
#endif

//: osc_background_VIEW osc_root_VIEW osc_widened_VIEW osc_read_VIEW
ELEMENT osc_background_VIEW(VIEW grid) {
  if (grid.osc_stands_in) return osc_read_VIEW(grid, 0);
  return osc_widened_VIEW(osc_root_VIEW(grid)->mBackground);
}

//: background osc_background_VIEW
OVERLOAD ELEMENT background(VIEW grid) { return osc_background_VIEW(grid); }

//: is_active osc_root_VIEW
OVERLOAD bool is_active(VIEW grid, long x, long y, long z) {
  if (grid.osc_stands_in || x != (int)x || y != (int)y || z != (int)z) return false;
  const cnanovdb_coord at = {{(int)x, (int)y, (int)z}};
  return cnanovdb_rootdataFSUFFIX_isActive(osc_root_VIEW(grid), &at);
}

//: osc_voxel_VIEW osc_background_VIEW
ELEMENT osc_voxel_VIEW(VIEW grid, long x, long y, long z) {
  enum { osc_level_set = 1 };
  const ELEMENT outside = osc_background_VIEW(grid);
  if (grid.osc_stands_in || x != (int)x || y != (int)y || z != (int)z) return outside;
  const cnanovdb_coord at = {{(int)x, (int)y, (int)z}};
  const ELEMENT value =
      osc_widened_VIEW(cnanovdb_rootdataFSUFFIX_getValue(osc_root_VIEW(grid), &at));
  // Most of a grid is background, and is spared the second walk down the tree.
  if (all((LANE3)value == (LANE3)outside)) return outside;
  if (cnanovdb_rootdataFSUFFIX_isActive(osc_root_VIEW(grid), &at)) return value;
  // A level set's inside is inactive too, and only the sign tells it apart.
  global const cnanovdb_griddata* head = grid.osc_data;
  return head->mGridClass == osc_level_set ? copysign(outside, value) : outside;
}

//: osc_transform_VIEW VIEW osc_nanovdb
REAL3 osc_transform_VIEW(VIEW grid, REAL3 point, bool to_world) {
  if (grid.osc_stands_in) return point;
  global const cnanovdb_map* map = &((global const cnanovdb_griddata*)grid.osc_data)->mMap;
#if REAL_BITS == 64
  global const REAL* rows = (global const REAL*)(to_world ? map->mMatD : map->mInvMatD);
  const REAL3 origin = vload3(0, (global const REAL*)map->mVecD);
#else
  global const REAL* rows = to_world ? map->mMatF : map->mInvMatF;
  const REAL3 origin = vload3(0, map->mVecF);
#endif
  const REAL3 p = to_world ? point : point - origin;
  const REAL3 turned =
      (REAL3)(dot(vload3(0, rows), p), dot(vload3(1, rows), p), dot(vload3(2, rows), p));
  return to_world ? turned + origin : turned;
}

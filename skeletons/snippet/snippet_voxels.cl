// What fields and VDBs share, given their osc_voxel_VIEW and osc_transform_VIEW.

//: voxel osc_voxel_VIEW
OVERLOAD ELEMENT voxel(VIEW grid, long x, long y, long z) { return osc_voxel_VIEW(grid, x, y, z); }

//: to_index osc_transform_VIEW
OVERLOAD REAL3 to_index(VIEW grid, REAL3 world) { return osc_transform_VIEW(grid, world, false); }

//: to_world osc_transform_VIEW
OVERLOAD REAL3 to_world(VIEW grid, REAL3 index) { return osc_transform_VIEW(grid, index, true); }

//: osc_along_x_VIEW osc_voxel_VIEW osc_blend_VIEW
ELEMENT osc_along_x_VIEW(VIEW grid, long x, long y, long z, REAL share) {
  return osc_blend_VIEW(osc_voxel_VIEW(grid, x, y, z), osc_voxel_VIEW(grid, x + 1, y, z), share);
}

//: osc_trilinear_VIEW osc_along_x_VIEW osc_cell_VIEW
ELEMENT osc_trilinear_VIEW(VIEW grid, REAL3 index) {
  REAL u, v, w;
  const long x = osc_cell_VIEW(index.x, &u);
  const long y = osc_cell_VIEW(index.y, &v);
  const long z = osc_cell_VIEW(index.z, &w);
  const ELEMENT front =
      osc_blend_VIEW(osc_along_x_VIEW(grid, x, y, z, u), osc_along_x_VIEW(grid, x, y + 1, z, u), v);
  const ELEMENT back = osc_blend_VIEW(osc_along_x_VIEW(grid, x, y, z + 1, u),
                                      osc_along_x_VIEW(grid, x, y + 1, z + 1, u), v);
  return osc_blend_VIEW(front, back, w);
}

//: sample_index osc_trilinear_VIEW
OVERLOAD ELEMENT sample_index(VIEW grid, REAL3 index) { return osc_trilinear_VIEW(grid, index); }

//: sample osc_trilinear_VIEW osc_transform_VIEW
OVERLOAD ELEMENT sample(VIEW grid, REAL3 world) {
  return osc_trilinear_VIEW(grid, osc_transform_VIEW(grid, world, false));
}

// The details are three rows from the world to indices, then three back.

//: osc_voxel_VIEW osc_read_VIEW
ELEMENT osc_voxel_VIEW(VIEW field, long x, long y, long z) {
  const long row = clamp(z, 0L, field.planes - 1) * field.rows + clamp(y, 0L, field.rows - 1);
  return osc_read_VIEW(field, row * field.columns + clamp(x, 0L, field.columns - 1));
}

//: set_voxel osc_write_VIEW
OVERLOAD void set_voxel(VIEW field, long x, long y, long z, ELEMENT value) {
  if (x < 0 || y < 0 || z < 0 || x >= field.columns || y >= field.rows || z >= field.planes) return;
  osc_write_VIEW(field, (z * field.rows + y) * field.columns + x, value);
}

//: osc_transform_VIEW VIEW
REAL3 osc_transform_VIEW(VIEW field, REAL3 point, bool to_world) {
  if (field.osc_stands_in) return point;
  global const REAL4* rows = (global const REAL4*)field.osc_details + (to_world ? 3 : 0);
  const REAL4 p = (REAL4)(point, 1);
  return (REAL3)(dot(rows[0], p), dot(rows[1], p), dot(rows[2], p));
}

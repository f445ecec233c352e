// Finds the cells of a Stencil's window. Kernels fill a frame mostly with constants, so little of
// this is left once it is inlined.

//: osc_frame
// `osc_in_rows` is global memory, for a window within the grid's columns that needs no fill value.
// So is `osc_in_layers`, for one within its rows and planes; that points at the cell's row.
enum { osc_in_private, osc_in_local, osc_in_rows, osc_in_layers, osc_in_global };
enum { osc_constant_border, osc_clamp_border, osc_mirror_border, osc_wrap_border };

typedef struct {
  int space;
  // Whether offsets must be held to the reach.
  int checked;
  int left, right, up, down, front, back;
  long x, y, z;
  // The extents of the array that the window looks into.
  long columns, rows;
  // A window in private or local memory points at its cell, and the border is in place around it.
  // One in global memory points at the grid's element `first`.
  long planes, first;
  int border;
} osc_frame;

//: osc_inside osc_frame
// The place within `size` that stands for `place`, or -1 for the fill value.
__attribute__((always_inline)) long osc_inside(long place, long size, int border) {
  if (place >= 0 && place < size) return place;
  if (border == osc_constant_border) return -1;
  if (border == osc_clamp_border) return place < 0 ? 0 : size - 1;
  const long period = border == osc_wrap_border ? size : 2 * size;
  place += place < 0 ? period : place >= period ? -period : 0;
  if (place < 0 || place >= period) place = (place % period + period) % period;
  return place < size ? place : period - 1 - place;
}

//: osc_cell osc_frame osc_inside
// The cell's index from where the window points; in global memory, -1 for the fill value.
__attribute__((always_inline)) long osc_cell(osc_frame frame, int dx, int dy, int dz) {
  if (frame.checked) {
    dx = dx < -frame.left ? -frame.left : dx > frame.right ? frame.right : dx;
    dy = dy < -frame.up ? -frame.up : dy > frame.down ? frame.down : dy;
    dz = dz < -frame.front ? -frame.front : dz > frame.back ? frame.back : dz;
  }
  if (frame.space < osc_in_rows) return (dz * (int)frame.rows + dy) * (int)frame.columns + dx;
  const long x = dx == 0 ? frame.x : osc_inside(frame.x + dx, frame.columns, frame.border);
  if (frame.space == osc_in_layers)
    return (dz * (int)frame.rows + dy) * (int)frame.columns + (int)x;
  const long y = dy == 0 ? frame.y : osc_inside(frame.y + dy, frame.rows, frame.border);
  const long z = dz == 0 ? frame.z : osc_inside(frame.z + dz, frame.planes, frame.border);
  const long line = (z * frame.rows + y) * frame.columns - frame.first;
  if (frame.space == osc_in_rows) return line + frame.x + dx;
  if (x < 0 || y < 0 || z < 0) return -1;
  // A device's cells may run past the end of the grid and on from its beginning.
  const long index = line + x;
  return index < 0 ? index + frame.planes * frame.rows * frame.columns : index;
}

// What all views share. library.cpp fills in the words in capitals, and adds osc_read_VIEW and
// osc_write_VIEW for the formats that are in use.

//: VIEW
typedef struct {
  global void* osc_data;
  // These three are constants in the wrapper, so their tests cost nothing.
  int osc_format;
  bool osc_stands_in, osc_saturates;
  long size, planes, rows, columns;
  // Their meaning depends on the kind.
  global const void* osc_details;
  long osc_detail;
} VIEW;

//: osc_blend_VIEW
ELEMENT osc_blend_VIEW(ELEMENT from, ELEMENT to, REAL share) {
  return from + (to - from) * (LANE)share;
}

//: osc_cell_VIEW
// The last whole number up to a coordinate. NaN and infinity give one that is far outside.
long osc_cell_VIEW(REAL coordinate, REAL* share) {
  const REAL bounded = fmin(fmax(coordinate, (REAL)-0x1p40f), (REAL)0x1p40f);
  *share = bounded - floor(bounded);
  return (long)floor(bounded);
}

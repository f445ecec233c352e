// The details are the fill, and the detail is the Border.

//: osc_border_VIEW
// The coordinate that stands for one outside, or -1 for the fill.
long osc_border_VIEW(long at, long size, long border) {
  enum { osc_constant, osc_clamp, osc_mirror, osc_wrap };
  if (at >= 0 && at < size) return at;
  if (border == osc_constant) return -1;
  if (border == osc_clamp) return at < 0 ? 0 : size - 1;
  const long period = border == osc_wrap ? size : 2 * size;
  const long turned = (at % period + period) % period;
  return turned < size ? turned : period - 1 - turned;
}

//: osc_pixel_VIEW osc_read_VIEW osc_border_VIEW
ELEMENT osc_pixel_VIEW(VIEW layer, long x, long y) {
  if (layer.osc_stands_in) return osc_read_VIEW(layer, 0);
  const long column = osc_border_VIEW(x, layer.columns, layer.osc_detail);
  const long row = osc_border_VIEW(y, layer.rows, layer.osc_detail);
  if (column < 0 || row < 0) return *(global const ELEMENT*)layer.osc_details;
  return osc_read_VIEW(layer, row * layer.columns + column);
}

//: pixel osc_pixel_VIEW
OVERLOAD ELEMENT pixel(VIEW layer, long x, long y) { return osc_pixel_VIEW(layer, x, y); }

//: set_pixel osc_write_VIEW
OVERLOAD void set_pixel(VIEW layer, long x, long y, ELEMENT value) {
  if (x < 0 || y < 0 || x >= layer.columns || y >= layer.rows) return;
  osc_write_VIEW(layer, y * layer.columns + x, value);
}

//: sample osc_pixel_VIEW osc_blend_VIEW osc_cell_VIEW
OVERLOAD ELEMENT sample(VIEW layer, REAL2 place) {
  REAL u, v;
  const long x = osc_cell_VIEW(place.x, &u);
  const long y = osc_cell_VIEW(place.y, &v);
  return osc_blend_VIEW(
      osc_blend_VIEW(osc_pixel_VIEW(layer, x, y), osc_pixel_VIEW(layer, x + 1, y), u),
      osc_blend_VIEW(osc_pixel_VIEW(layer, x, y + 1), osc_pixel_VIEW(layer, x + 1, y + 1), u), v);
}

// Adds one filtered projection to a voxel. Pixel m has its centre at m + 0.5.
//
// TEXTURE: 1 if a projection is an image, which a GPU's texture units interpolate; 0 for a Matrix.
// EDGE:    1 if reads outside the detector give the edge value; 0 for zero.

#if TEXTURE

#define Projection read_only image2d_t

__constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_LINEAR |
                                (EDGE ? CLK_ADDRESS_CLAMP_TO_EDGE : CLK_ADDRESS_CLAMP);

float sample(Projection frame, float u, float v) {
  return read_imagef(frame, bilinear, (float2)(u, v)).x;
}

#else

#define Projection float_matrix_t

float between(float a, float b, float part) { return a + part * (b - a); }

// Reads at the nearest place within the outermost centres, and fades that out over one pixel.
float sample(Projection frame, float u, float v) {
  const int columns = frame.columns, rows = frame.rows;
  const float x = min(max(u - 0.5f, 0.0f), columns - 1.0f);
  const float y = min(max(v - 0.5f, 0.0f), rows - 1.0f);
  const int right = columns > 1, down = rows > 1;
  const int column = min((int)x, columns - 1 - right), row = min((int)y, rows - 1 - down);
  const uint at = row * columns + column;
  global const float *upper = frame.data, *lower = upper + down * columns;
  const float value = between(between(upper[at], (upper + right)[at], x - column),
                              between(lower[at], (lower + right)[at], x - column), y - row);
  if (EDGE) return value;
  return value * max(1 - fabs(u - 0.5f - x), 0.0f) * max(1 - fabs(v - 0.5f - y), 0.0f);
}

#endif

float affine(float4 map, float x, float y, float z) {
  return map.w + map.y * y + map.x * x + map.z * z;
}

// `u` and `v` map the voxel's index to the detector's column and row.
float volume(float sum, IndexPoint p, Projection frame, float4 u, float4 v) {
  const float x = (int)p.x, y = (int)p.y, z = (int)p.z;  // a CPU converts 32 bits much faster
  return sum + sample(frame, affine(u, x, y, z), affine(v, x, y, z));
}

// Each plane has a geometry of its own: `a` and `b` turn the voxel within the plane, and two
// elements of `planes` map that to the column and the row.
float sweep(float sum, IndexPoint p, Projection frame, float4 a, float4 b,
            global const float4* planes) {
  const float x = affine(a, (int)p.x, (int)p.y, 0), y = affine(b, (int)p.x, (int)p.y, 0);
  return sum +
         sample(frame, affine(planes[2 * p.z], x, y, 0), affine(planes[2 * p.z + 1], x, y, 0));
}

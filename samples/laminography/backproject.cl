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

// The two pixels nearest to a place along one axis. Their weights fade to zero outside.
typedef struct {
  int first, second;
  float near, far;
} Pair;

Pair pair_at(float place, int pixels) {
  const float last = pixels - 1;
  place -= 0.5f;
  const float inside = min(max(place, 0.0f), last);
  const float weight = EDGE ? 1.0f : max(1.0f - fabs(place - inside), 0.0f);
  const int first = inside;
  const float far = (inside - first) * weight;
  return (Pair){first, min(first + 1, pixels - 1), weight - far, far};
}

float sample(Projection frame, float u, float v) {
  const int columns = frame.columns;
  const Pair x = pair_at(u, columns), y = pair_at(v, frame.rows);
  const int upper = y.first * columns, lower = y.second * columns;
  return y.near * (x.near * frame.data[upper + x.first] + x.far * frame.data[upper + x.second]) +
         y.far * (x.near * frame.data[lower + x.first] + x.far * frame.data[lower + x.second]);
}

#endif

float affine(float4 map, float x, float y, float z) {
  return map.w + map.y * y + map.x * x + map.z * z;
}

// `u` and `v` map the voxel's index to the detector's column and row.
float volume(float sum, IndexPoint p, Projection frame, float4 u, float4 v) {
  const float x = (int)p.x, y = (int)p.y, z = (int)p.z;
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

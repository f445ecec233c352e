// A work-item takes one plane, row by row and eight voxels at a time, and adds 16 projections from
// `first` on. One pass over a row finds the places, and a second reads two pixels in each load.

#define PITCH (SIDE + 3)
#define EIGHTS ((SIDE + 7) / 8)
#define PAIR(k) vload2(0, from + at.s##k)

float8 along_row(global const float* from, int8 at, float8 part) {
  const float8 low = (float8)(PAIR(0), PAIR(1), PAIR(4), PAIR(5));
  const float8 high = (float8)(PAIR(2), PAIR(3), PAIR(6), PAIR(7));
  const float8 left = (float8)(low.s02, high.s02, low.s46, high.s46);
  const float8 right = (float8)(low.s13, high.s13, low.s57, high.s57);
  return left + part * (right - left);
}

float8 inside(float8 place) {
  place = place > 0.0f ? place : 0.0f;
  return place < SIDE + 1.0f ? place : SIDE + 1.0f;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void backproject(global float* volume,
                                                                       global const float* frames,
                                                                       constant float4* maps,
                                                                       uint first) {
  const uint z = get_group_id(0);
  for (uint y = 0; y < SIDE; ++y) {
    float8 sums[EIGHTS] = {0}, across[EIGHTS], down[EIGHTS];
    int8 places[EIGHTS];
    for (uint n = first; n < first + 16; ++n) {
      const float4 mu = maps[2 * n], mv = maps[2 * n + 1];
      const float u0 = mu.y * y + mu.z * z + mu.w + 0.5f, v0 = mv.y * y + mv.z * z + mv.w + 0.5f;
      float8 x = (float8)(0, 1, 2, 3, 4, 5, 6, 7);
      for (uint k = 0; k < EIGHTS; ++k, x += 8.0f) {
        const float8 u = inside(u0 + mu.x * x), v = inside(v0 + mv.x * x);
        const int8 column = convert_int8(u), row = convert_int8(v);
        places[k] = row * PITCH + column;
        across[k] = u - convert_float8(column);
        down[k] = v - convert_float8(row);
      }
      global const float* frame = frames + n * (PITCH * PITCH);
      for (uint k = 0; k < EIGHTS; ++k) {
        // Eight loads are cheaper than taking a vector apart.
        const volatile int* p = (int*)(places + k);
        const int8 at = (int8)(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]);
        const float8 upper = along_row(frame, at, across[k]);
        sums[k] += upper + down[k] * (along_row(frame + PITCH, at, across[k]) - upper);
      }
    }
    for (uint x = 0; x < SIDE; ++x) volume[(z * SIDE + y) * SIDE + x] += ((float*)sums)[x];
  }
}

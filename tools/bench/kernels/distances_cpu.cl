// Folds over the squared distances from each point to many others. A vector's lanes are 16 points,
// so nothing is folded across lanes. A work-item takes OWN points.

// One coordinate of the points from `first` on. The last point stands in for those beyond it.
INLINE float16 coordinates(IN(float) points, size_t first, size_t axis) {
  Lanes lanes;
  for (int k = 0; k < 16; ++k) lanes.each[k] = points[LOWER(first + k, POINTS - 1) * AXES + axis];
  return lanes.all;
}

INLINE void store_lanes(uint16 values, OUT(uint) to, size_t first) {
  uint each[16];
  vstore16(values, 0, each);
  for (size_t k = 0; k < 16 && first + k < POINTS; ++k) to[first + k] = each[k];
}

#if defined(NEAREST_CENTRE)

// Centres whose sums advance together, which hides the latency of a multiply-add.
#define ABREAST 8

KERNEL nearest_centre(IN(float) points, IN(float) centres, OUT(uint) labels) {
  const size_t last = LOWER((get_global_id(0) + 1) * OWN, POINTS);
  for (size_t first = get_global_id(0) * OWN; first < last; first += 16) {
    float16 own[AXES], least = INFINITY;
    uint16 label = 0;
    for (int axis = 0; axis < AXES; ++axis) own[axis] = coordinates(points, first, axis);
    for (uint c = 0; c < CENTRES; c += ABREAST) {
      float16 d[ABREAST] = {0.0f};
#pragma unroll
      for (int axis = 0; axis < AXES; ++axis) {
#pragma unroll
        for (int k = 0; k < ABREAST; ++k) {
          const float16 way = own[axis] - (centres + c)[axis * CENTRES + k];
          d[k] += way * way;
        }
      }
#pragma unroll
      for (uint k = 0; k < ABREAST; ++k) {
        label = d[k] < least ? (uint16)(c + k) : label;
        least = LOWER(d[k], least);
      }
    }
    store_lanes(label, labels, first);
  }
}

#elif defined(DENSITY)

#define VECTORS (OWN / 16)
// Sums of this many terms are added to the total, which would round small terms away.
#define BLOCK 1024

KERNEL density(IN(float) points, OUT(uint) sums) {
  const size_t first = get_global_id(0) * OWN;
  float16 own[VECTORS][3], total[VECTORS] = {0.0f};
  for (int v = 0; v < VECTORS; ++v) {
    for (int axis = 0; axis < 3; ++axis) own[v][axis] = coordinates(points, first + 16 * v, axis);
  }
  for (size_t block = 0; block < POINTS; block += BLOCK) {
    float16 sum[VECTORS] = {0.0f};
    for (size_t i = block; i < LOWER(block + BLOCK, POINTS); ++i) {
      __global const float* other = points + 3 * i;
#pragma unroll
      for (int v = 0; v < VECTORS; ++v) {
        const float16 x = own[v][0] - other[0], y = own[v][1] - other[1], z = own[v][2] - other[2];
        sum[v] += two_to_the((x * x + y * y + z * z) * (-SCALE * M_LOG2E_F));
      }
    }
    for (int v = 0; v < VECTORS; ++v) total[v] += sum[v];
  }
  for (int v = 0; v < VECTORS; ++v) store_lanes(as_uint16(total[v]), sums, first + 16 * v);
}

#endif

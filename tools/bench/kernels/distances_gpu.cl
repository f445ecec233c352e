// Folds over the squared distances from each point to many others. A work-item keeps OWN points in
// registers, so that one read of another point from local memory serves them all.

#if defined(NEAREST_CENTRE)

#define POINT_QUADS (AXES / 4)

KERNEL nearest_centre(IN(float4) points, IN(float) centres, OUT(int) labels) {
  __local float4 others[CENTRES][POINT_QUADS];
  for (uint c = get_local_id(0); c < CENTRES; c += GROUP) {
#pragma unroll
    for (uint q = 0; q < POINT_QUADS; ++q) {
      __global const float* at = centres + 4 * q * CENTRES + c;
      others[c][q] = (float4)(at[0], at[CENTRES], at[2 * CENTRES], at[3 * CENTRES]);
    }
  }
  const uint first = get_group_id(0) * OWN * GROUP + get_local_id(0);
  float4 own[OWN][POINT_QUADS];
  float least[OWN];
  int label[OWN];
#pragma unroll
  for (uint p = 0; p < OWN; ++p) {
    const uint point = min(first + p * GROUP, (uint)POINTS - 1);
#pragma unroll
    for (uint q = 0; q < POINT_QUADS; ++q) own[p][q] = points[point * POINT_QUADS + q];
    least[p] = INFINITY;
    label[p] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
  for (int c = 0; c < CENTRES; ++c) {
#pragma unroll
    for (uint p = 0; p < OWN; ++p) {
      float d = 0.0f;
#pragma unroll
      for (uint q = 0; q < POINT_QUADS; ++q) {
        const float4 way = own[p][q] - others[c][q];
        d = mad(way.w, way.w, mad(way.z, way.z, mad(way.y, way.y, mad(way.x, way.x, d))));
      }
      label[p] = d < least[p] ? c : label[p];
      least[p] = fmin(d, least[p]);
    }
  }
#pragma unroll
  for (uint p = 0; p < OWN; ++p) {
    if (first + p * GROUP < POINTS) labels[first + p * GROUP] = label[p];
  }
}

#elif defined(DENSITY)

#define WARPS (GROUP / 32)
#define TILE (4 * GROUP)

// In these units a term is two to the minus squared distance.
float3 stretched(IN(float) points, uint i) { return vload3(i, points) * sqrt(SCALE * M_LOG2E_F); }

// A work-item for every OWN points would leave most of a GPU idle. So all warps of a group have the
// same points, and share out the others.
KERNEL density(IN(float) points, OUT(float) sums) {
  __local float3 others[TILE];
  __local float parts[WARPS][OWN * 32];
  const uint item = get_local_id(0), lane = item % 32, warp = item / 32;
  const uint first = get_group_id(0) * OWN * 32;
  float3 own[OWN];
  float sum[OWN];
#pragma unroll
  for (uint p = 0; p < OWN; ++p) {
    own[p] = stretched(points, min(first + p * 32 + lane, (uint)POINTS - 1));
    sum[p] = 0.0f;
  }
  for (uint tile = 0; tile < POINTS; tile += TILE) {
#pragma unroll
    for (uint k = 0; k < TILE; k += GROUP) {
      const uint i = tile + k + item;
      others[k + item] = i < POINTS ? stretched(points, i) : (float3)(INFINITY);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
    for (uint k = 0; k < TILE / WARPS; ++k) {
      const float3 other = others[warp * (TILE / WARPS) + k];
#pragma unroll
      for (uint p = 0; p < OWN; ++p) {
        const float3 way = own[p] - other;
        sum[p] += two_to_the(-mad(way.z, way.z, mad(way.y, way.y, way.x * way.x)));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (uint p = 0; p < OWN; ++p) parts[warp][p * 32 + lane] = sum[p];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < OWN * 32 && first + item < POINTS) {
    float total = 0.0f;
#pragma unroll
    for (uint w = 0; w < WARPS; ++w) total += parts[w][item];
    sums[first + item] = total;
  }
}

#endif

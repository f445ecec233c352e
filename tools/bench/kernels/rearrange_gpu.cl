// The hand-written gather, scatter and transposition for GPUs.

#define KERNEL __kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict

KERNEL gather(OUT(float) z, IN(float) x, IN(uint) places, uint n) {
  const uint i = get_global_id(0) * 4;
  if (i + 4 <= n) {
    const uint4 p = *(__global const uint4*)(places + i);
    *(__global float4*)(z + i) = (float4)(x[p.x], x[p.y], x[p.z], x[p.w]);
  } else {
    for (uint k = i; k < n; ++k) z[k] = x[places[k]];
  }
}

KERNEL scatter(OUT(float) z, IN(float) x, IN(uint) places, uint n) {
  const uint i = get_global_id(0) * 4;
  if (i + 4 <= n) {
    const uint4 p = *(__global const uint4*)(places + i);
    const float4 v = *(__global const float4*)(x + i);
    z[p.x] = v.x, z[p.y] = v.y, z[p.z] = v.z, z[p.w] = v.w;
  } else {
    for (uint k = i; k < n; ++k) z[places[k]] = x[k];
  }
}

KERNEL transpose(OUT(float) z, IN(float) x, uint rows, uint columns) {
  __local float tile[64][65];
  const uint top = get_group_id(0) * 64, left = get_group_id(1) * 64;
  const uint lane = get_local_id(0) % 64, line = get_local_id(0) / 64;
#pragma unroll
  for (uint step = 0; step < 64; step += 4) {
    const uint k = line + step;
    tile[k][lane] = x[min(top + k, rows - 1) * columns + min(left + lane, columns - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint step = 0; step < 64; step += 4) {
    const uint k = line + step;
    if (left + k < columns && top + lane < rows) z[(left + k) * rows + top + lane] = tile[lane][k];
  }
}

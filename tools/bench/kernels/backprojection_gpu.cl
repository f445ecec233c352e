// A group takes WIDTH x (GROUP / WIDTH) x DEPTH voxels, and adds 16 projections from `first` on.

#if TEXTURES

#define Frames read_only image2d_array_t
constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;

float sample(Frames frames, uint n, float u, float v) {
  return read_imagef(frames, bilinear, (float4)(u, v, n, 0)).x;
}

#else

#define Frames global const float* restrict
#define PITCH (SIDE + 3)

// Adding 2^23 rounds to a whole number and leaves it in the low bits, faster than a conversion.
float sample(Frames frames, uint n, float u, float v) {
  const float2 place = clamp((float2)(u, v), -0.5f, SIDE + 0.5f);
  const float2 whole = place + 0x1.8p23f;
  const float2 part = place - (whole - 0x1.8p23f) + 0.5f;
  const uint at = as_uint(whole.y) * PITCH + as_uint(whole.x) - as_uint(0x1.8p23f) * (PITCH + 1);
  global const float* near = frames + n * (PITCH * PITCH) + at;
  return mix(mix(near[0], near[1], part.x), mix(near[PITCH], near[PITCH + 1], part.x), part.y);
}

#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void backproject(
    global float* restrict volume, Frames frames, constant float4* maps, uint first) {
  const uint across = (SIDE + WIDTH - 1) / WIDTH, group = get_group_id(0), lane = get_local_id(0);
  const uint x = group % across * WIDTH + lane % WIDTH;
  const uint y = group / across * (GROUP / WIDTH) + lane / WIDTH;
  const uint z = get_group_id(1) * DEPTH;
  if (x >= SIDE || y >= SIDE) return;
  volume += (z * SIDE + y) * SIDE + x;

  float sums[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    if (SIDE % DEPTH == 0 || z + k < SIDE) sums[k] = volume[k * SIDE * SIDE];
  }
#pragma unroll UNROLL
  for (uint i = 0; i < 16; ++i) {
    const uint n = first + i;
    const float4 u = maps[2 * n], v = maps[2 * n + 1];
    const float u0 = u.w + u.x * x + u.y * y, v0 = v.w + v.x * x + v.y * y;
#pragma unroll
    for (uint k = 0; k < DEPTH; ++k) {
      sums[k] += sample(frames, n, u0 + u.z * (z + k), v0 + v.z * (z + k));
    }
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; ++k) {
    if (SIDE % DEPTH == 0 || z + k < SIDE) volume[k * SIDE * SIDE] = sums[k];
  }
}

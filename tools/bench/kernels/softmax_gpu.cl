// Softmax of rows that stay in registers. TEAM work-items share a row, of which each holds LOADS
// quads. A team takes DEPTH rows, so that short ones too keep several loads in flight.

#define TEAMS (GROUP / TEAM)
#define ROW_QUADS (COLUMNS / 4)

// The value of the work-item whose number differs in the bits of `mask`, which is below 32.
float from_partner(float value, uint mask, __local float* room) {
#if PTX
  __asm__ __volatile__("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(mask));
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  room[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = room[get_local_id(0) ^ mask];
#endif
  return value;
}

float joined(float a, float b, bool adding) { return adding ? a + b : fmax(a, b); }

// Gives each work-item its team's total. `warps` has a place for every 32 work-items, and serves
// one call only, which saves a barrier.
float of_team(float value, bool adding, __local float* room, __local float* warps) {
#pragma unroll
  for (uint mask = 1; mask < (TEAM < 32 ? TEAM : 32); mask *= 2) {
    value = joined(value, from_partner(value, mask, room), adding);
  }
#if TEAM > 32
  const uint item = get_local_id(0), first = item / TEAM * (TEAM / 32);
  if (item % 32 == 0) warps[item / 32] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = warps[first];
#pragma unroll
  for (uint k = 1; k < TEAM / 32; ++k) value = joined(value, warps[first + k], adding);
#endif
  return value;
}

KERNEL softmax(IN(float4) x, OUT(float4) y) {
  __local float room[GROUP], warps[DEPTH][2][GROUP / 32];
  const uint member = get_local_id(0) % TEAM;
  const uint top = get_group_id(0) * DEPTH * TEAMS + get_local_id(0) / TEAM;
  float4 quads[DEPTH][LOADS];
#pragma unroll
  for (uint d = 0; d < DEPTH; ++d) {
    const uint row = min(top + d * TEAMS, (uint)ROWS - 1);
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) {
      const uint quad = k * TEAM + member;
      quads[d][k] = quad < ROW_QUADS ? x[row * ROW_QUADS + quad] : (float4)(-INFINITY);
    }
  }
#pragma unroll
  for (uint d = 0; d < DEPTH; ++d) {
    float4 highs = quads[d][0];
#pragma unroll
    for (uint k = 1; k < LOADS; ++k) highs = fmax(highs, quads[d][k]);
    const float high =
        of_team(fmax(fmax(highs.x, highs.y), fmax(highs.z, highs.w)), false, room, warps[d][0]);
    float sum = 0.0f;
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) {
      const float4 v = (quads[d][k] - high) * M_LOG2E_F;
      const float4 e = (float4)(two_to_the(v.x), two_to_the(v.y), two_to_the(v.z), two_to_the(v.w));
      quads[d][k] = e;
      sum += (e.x + e.y) + (e.z + e.w);
    }
    const float scale = native_recip(of_team(sum, true, room, warps[d][1]));
    const uint row = top + d * TEAMS;
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) {
      const uint quad = k * TEAM + member;
      if (row < ROWS && quad < ROW_QUADS) y[row * ROW_QUADS + quad] = quads[d][k] * scale;
    }
  }
}

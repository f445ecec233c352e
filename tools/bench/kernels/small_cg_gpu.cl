// A whole conjugate-gradient solve in one work-group, since a launch takes longer than an iteration
// on so small a grid. A work-item keeps BLOCK x BLOCK cells of each grid in private memory, and
// neighbours exchange the edges of their blocks through local memory.

#define ACROSS (SIDE / BLOCK)
#define GROUP (ACROSS * ACROSS)
#define CELLS (BLOCK * BLOCK)

// Gives the sum to every work-item. `room` has GROUP + ACROSS places.
float group_sum(float value, __local float* room) {
  const uint item = get_local_id(0);
  room[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ACROSS) {
#pragma unroll
    for (uint k = 1; k < ACROSS; ++k) value += room[item + ACROSS * k];
    room[GROUP + item] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
#pragma unroll
  for (uint k = 0; k < ACROSS; ++k) sum += room[GROUP + k];
  return sum;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void solve(
    __global const float* restrict b, uint iterations, __global float* restrict solution) {
  __local float lefts[BLOCK][GROUP], rights[BLOCK][GROUP];
  __local float tops[BLOCK][GROUP], bottoms[BLOCK][GROUP];
  __local float room[GROUP + ACROSS];
  const uint item = get_local_id(0), column = item % ACROSS, row = item / ACROSS;
  const uint corner = (row * SIDE + column) * BLOCK;

  float x[CELLS], r[CELLS], p[CELLS], q[CELLS];
  float sum = 0.0f;
#pragma unroll
  for (uint k = 0; k < CELLS; ++k) {
    x[k] = 0.0f;
    r[k] = p[k] = b[corner + k / BLOCK * SIDE + k % BLOCK];
    sum += r[k] * r[k];
  }
  float rr = group_sum(sum, room);

  for (uint step = 0; step < iterations; ++step) {
#pragma unroll
    for (uint k = 0; k < BLOCK; ++k) {
      lefts[k][item] = p[k * BLOCK];
      rights[k][item] = p[k * BLOCK + BLOCK - 1];
      tops[k][item] = p[k];
      bottoms[k][item] = p[CELLS - BLOCK + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
#pragma unroll
    for (uint k = 0; k < CELLS; ++k) {
      const uint i = k % BLOCK, j = k / BLOCK;
      const float left = i > 0 ? p[k - 1] : column > 0 ? rights[j][item - 1] : 0.0f;
      const float right = i + 1 < BLOCK         ? p[k + 1]
                          : column + 1 < ACROSS ? lefts[j][item + 1]
                                                : 0.0f;
      const float up = j > 0 ? p[k - BLOCK] : row > 0 ? bottoms[i][item - ACROSS] : 0.0f;
      const float down = j + 1 < BLOCK      ? p[k + BLOCK]
                         : row + 1 < ACROSS ? tops[i][item + ACROSS]
                                            : 0.0f;
      q[k] = 4.0f * p[k] - (left + right + up + down);
      sum += p[k] * q[k];
    }
    const float alpha = rr / group_sum(sum, room);
    sum = 0.0f;
#pragma unroll
    for (uint k = 0; k < CELLS; ++k) {
      r[k] -= alpha * q[k];
      sum += r[k] * r[k];
    }
    const float next = group_sum(sum, room);
    const float beta = next / rr;
#pragma unroll
    for (uint k = 0; k < CELLS; ++k) {
      x[k] += alpha * p[k];
      p[k] = r[k] + beta * p[k];
    }
    rr = next;
  }
#pragma unroll
  for (uint k = 0; k < CELLS; ++k) solution[corner + k / BLOCK * SIDE + k % BLOCK] = x[k];
}

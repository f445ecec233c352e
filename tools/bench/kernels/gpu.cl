// The hand-written peers, shaped for GPUs. FORMULA is an expression in x and y.

#define GROUP 256
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict

// 16 bytes an access: narrower ones leave a third of the bandwidth unused.
#define QUADS(pointer) ((__global const float4*)(pointer))
#define OUT_QUADS(pointer) ((__global float4*)(pointer))

float formula(float x, float y) { return FORMULA; }
float4 formula4(float4 x, float4 y) { return FORMULA; }

float lane_sum(float4 v) { return (v.x + v.y) + (v.z + v.w); }

// Two steps of 16, which take two barriers where a tree takes eight.
void store_group_sum(float value, __local float* sums, __global float* sum) {
  const uint item = get_local_id(0);
  sums[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    for (uint k = 1; k < GROUP / 16; ++k) value += sums[item + 16 * k];
    sums[item] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (uint k = 1; k < 16; ++k) value += sums[k];
    *sum = value;
  }
}

KERNEL transform(IN(float) x, IN(float) y, uint n, OUT(float) z) {
  const uint slot = get_global_id(0);
  if (slot < n / 4) {
    OUT_QUADS(z)[slot] = formula4(QUADS(x)[slot], QUADS(y)[slot]);
  } else {
    for (uint i = 4 * slot; i < n; ++i) z[i] = formula(x[i], y[i]);
  }
}

// Groups take tiles in turn, and each work-item has four loads an input in flight.
KERNEL sum_parts(IN(float) x, IN(float) y, uint n, OUT(float) parts) {
  __local float sums[GROUP];
  const uint quads = n / 4;
  const uint stride = get_num_groups(0) * 4 * GROUP;
  float4 sum = 0.0f;
  uint slot = get_group_id(0) * 4 * GROUP + get_local_id(0);
  for (; slot + 3 * GROUP < quads; slot += stride) {
    float4 terms[4];
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      terms[k] = formula4(QUADS(x)[slot + k * GROUP], QUADS(y)[slot + k * GROUP]);
    }
    sum += (terms[0] + terms[1]) + (terms[2] + terms[3]);
  }
  for (; slot < quads; slot += GROUP) sum += formula4(QUADS(x)[slot], QUADS(y)[slot]);
  const uint last = 4 * quads + get_global_id(0);
  if (last < n) sum.x += formula(x[last], y[last]);
  store_group_sum(lane_sum(sum), sums, parts + get_group_id(0));
}

uint2 compose(uint2 f, uint2 g) { return (uint2)(f.x * g.x, f.y * g.x + g.y); }

#define PAIRS 8
#define PADDED(i) ((i) + (i) / 16)

// A group loads 2 * PAIRS * GROUP maps coalesced, and turns them round in local memory so that
// each work-item composes neighbours.
KERNEL compose_parts(IN(uint2) maps, uint n, OUT(uint2) parts) {
  __local uint2 tile[PADDED(PAIRS * GROUP)];
  __local uint2 runs[PADDED(GROUP)];
  const uint item = get_local_id(0);
  const uint first_pair = get_group_id(0) * PAIRS * GROUP;
  uint4 pairs[PAIRS];
  if (first_pair + PAIRS * GROUP <= n / 2) {
#pragma unroll
    for (uint k = 0; k < PAIRS; ++k) {
      pairs[k] = ((__global const uint4*)maps)[first_pair + k * GROUP + item];
    }
  } else {
#pragma unroll
    for (uint k = 0; k < PAIRS; ++k) {
      const uint i = 2 * (first_pair + k * GROUP + item);
      pairs[k] = (uint4)(1, 0, 1, 0);
      if (i < n) pairs[k].lo = maps[i];
      if (i + 1 < n) pairs[k].hi = maps[i + 1];
    }
  }
#pragma unroll
  for (uint k = 0; k < PAIRS; ++k) {
    tile[PADDED(k * GROUP + item)] = compose(pairs[k].lo, pairs[k].hi);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint2 run = tile[PADDED(item * PAIRS)];
  for (uint k = 1; k < PAIRS; ++k) run = compose(run, tile[PADDED(item * PAIRS + k)]);
  runs[PADDED(item)] = run;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < GROUP / 16) {
    run = runs[PADDED(item * 16)];
    for (uint k = 1; k < 16; ++k) run = compose(run, runs[PADDED(item * 16 + k)]);
    tile[item] = run;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    for (uint k = 1; k < GROUP / 16; ++k) run = compose(run, tile[k]);
    parts[get_group_id(0)] = run;
  }
}

#define ROWS 16

// q = A p, and the parts of p . q. A work-item keeps a piece of one column in registers.
KERNEL apply_poisson(IN(float) p, OUT(float) q, uint side, OUT(float) parts) {
  __local float sums[GROUP];
  const uint column = get_global_id(0);
  const uint top = get_group_id(1) * ROWS;
  float sum = 0.0f;
  if (column < side) {
    float cells[ROWS + 2];
#pragma unroll
    for (uint k = 0; k < ROWS + 2; ++k) {
      const uint row = top + k - 1;  // above the grid, this wraps round to beyond it
      cells[k] = row < side ? p[row * side + column] : 0.0f;
    }
#pragma unroll
    for (uint k = 0; k < ROWS; ++k) {
      if (top + k < side) {
        const uint i = (top + k) * side + column;
        const float left = column > 0 ? p[i - 1] : 0.0f;
        const float right = column + 1 < side ? p[i + 1] : 0.0f;
        const float value = 4.0f * cells[k + 1] - left - right - cells[k] - cells[k + 2];
        q[i] = value;
        sum += cells[k + 1] * value;
      }
    }
  }
  store_group_sum(sum, sums, parts + get_group_id(1) * get_num_groups(0) + get_group_id(0));
}

// r -= alpha q, and the parts of r . r.
KERNEL update_residual(OUT(float) r, IN(float) q, uint n, IN(float) rr, IN(float) pq,
                       OUT(float) parts) {
  __local float sums[GROUP];
  const float alpha = *rr / *pq;
  const uint stride = get_global_size(0);
  float4 sum = 0.0f;
  for (uint slot = get_global_id(0); slot < n / 4; slot += stride) {
    const float4 value = OUT_QUADS(r)[slot] - alpha * QUADS(q)[slot];
    OUT_QUADS(r)[slot] = value;
    sum += value * value;
  }
  const uint last = n / 4 * 4 + get_global_id(0);
  if (last < n) {
    r[last] -= alpha * q[last];
    sum.x += r[last] * r[last];
  }
  store_group_sum(lane_sum(sum), sums, parts + get_group_id(0));
}

// x += alpha p and p = r + beta p, together so that p is read once.
KERNEL advance(OUT(float) x, OUT(float) p, IN(float) r, uint n, IN(float) rr, IN(float) pq,
               IN(float) next) {
  const float alpha = *rr / *pq;
  const float beta = *next / *rr;
  const uint slot = get_global_id(0);
  if (slot < n / 4) {
    const float4 direction = OUT_QUADS(p)[slot];
    const float4 residual = QUADS(r)[slot];
    OUT_QUADS(x)[slot] += alpha * direction;
    OUT_QUADS(p)[slot] = residual + beta * direction;
  } else {
    for (uint i = 4 * slot; i < n; ++i) {
      x[i] += alpha * p[i];
      p[i] = r[i] + beta * p[i];
    }
  }
}

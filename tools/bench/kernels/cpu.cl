// The hand-written peers, shaped for CPUs: a work-group is one work-item, which loops over a chunk
// with explicit vectors. FORMULA is an expression in x and y.

#define KERNEL __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict

#define LOAD(pointer) (*(__global const float8*)(pointer))
#define STORE(value, pointer) (*(__global float8*)(pointer) = (value))

// A non-temporal store saves reading the line that it is about to overwrite.
#if STREAMING && defined(__clang__)
#define STREAM(value, pointer) __builtin_nontemporal_store(value, (__global float8*)(pointer))
#else
#define STREAM STORE
#endif

typedef struct __attribute__((packed, aligned(4))) {
  float8 value;
} Unaligned;
#define UNALIGNED(pointer) (((__global Unaligned*)(pointer))->value)

float formula(float x, float y) { return FORMULA; }
float8 formula8(float8 x, float8 y) { return FORMULA; }

float lane_sum(float8 v) {
  const float4 four = v.lo + v.hi;
  return (four.x + four.y) + (four.z + four.w);
}

// Chunks start at multiples of 64, so vectors are aligned and no cache line has two writers.
size_t chunk_start(size_t chunk, size_t n) {
  return chunk == get_global_size(0) ? n : n * chunk / get_global_size(0) / 64 * 64;
}
#define FIRST chunk_start(get_global_id(0), n)
#define LAST chunk_start(get_global_id(0) + 1, n)

KERNEL transform(IN(float) x, IN(float) y, uint n, OUT(float) z) {
  const size_t last = LAST;
  size_t i = FIRST;
  for (; i + 16 <= last; i += 16) {
    const float8 low = formula8(LOAD(x + i), LOAD(y + i));
    const float8 high = formula8(LOAD(x + i + 8), LOAD(y + i + 8));
    STREAM(low, z + i);
    STREAM(high, z + i + 8);
  }
  for (; i < last; ++i) z[i] = formula(x[i], y[i]);
}

// 32 accumulators hide the latency of the additions.
KERNEL sum_parts(IN(float) x, IN(float) y, uint n, OUT(float) parts) {
  const size_t last = LAST;
  size_t i = FIRST;
  float8 a = 0.0f, b = 0.0f, c = 0.0f, d = 0.0f;
  for (; i + 32 <= last; i += 32) {
    a += formula8(LOAD(x + i), LOAD(y + i));
    b += formula8(LOAD(x + i + 8), LOAD(y + i + 8));
    c += formula8(LOAD(x + i + 16), LOAD(y + i + 16));
    d += formula8(LOAD(x + i + 24), LOAD(y + i + 24));
  }
  float sum = lane_sum((a + b) + (c + d));
  for (; i < last; ++i) sum += formula(x[i], y[i]);
  parts[get_global_id(0)] = sum;
}

uint2 compose(uint2 f, uint2 g) { return (uint2)(f.x * g.x, f.y * g.x + g.y); }

// Composes eight neighbouring maps into four, in order.
uint8 halve(uint8 a, uint8 b) {
  const uint8 f = (uint8)(a.s0145, b.s0145);
  const uint8 g = (uint8)(a.s2367, b.s2367);
  return f * g.s00224466 + (g & (uint8)(0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u));
}

// A tree over 32 maps at a time, so that few multiplications wait for each other.
KERNEL compose_parts(IN(uint2) maps, uint n, OUT(uint2) parts) {
  const size_t last = LAST;
  size_t i = FIRST;
  uint2 run = (uint2)(1, 0);
  for (; i + 32 <= last; i += 32) {
    __global const uint8* v = (__global const uint8*)(maps + i);
    const uint8 four = halve(halve(halve(v[0], v[1]), halve(v[2], v[3])),
                             halve(halve(v[4], v[5]), halve(v[6], v[7])));
    run = compose(run, compose(compose(four.s01, four.s23), compose(four.s45, four.s67)));
  }
  for (; i < last; ++i) run = compose(run, maps[i]);
  parts[get_global_id(0)] = run;
}

// Stores one cell of A p, and returns its term of p . q.
float poisson_cell(IN(float) p, OUT(float) q, size_t side, size_t row, size_t column) {
  const size_t i = row * side + column;
  q[i] = 4.0f * p[i] - (column > 0 ? p[i - 1] : 0.0f) - (column + 1 < side ? p[i + 1] : 0.0f) -
         (row > 0 ? p[i - side] : 0.0f) - (row + 1 < side ? p[i + side] : 0.0f);
  return p[i] * q[i];
}

// q = A p, and the parts of p . q.
KERNEL apply_poisson(IN(float) p, OUT(float) q, uint side, OUT(float) parts) {
  const size_t last_row = side * (get_global_id(0) + 1) / get_global_size(0);
  float sum = 0.0f;
  for (size_t row = side * get_global_id(0) / get_global_size(0); row < last_row; ++row) {
    float8 row_sum = 0.0f;
    row_sum.s0 = poisson_cell(p, q, side, row, 0);
    size_t column = 1;
    if (row > 0 && row + 1 < side) {
      for (; column + 8 < side; column += 8) {
        const size_t i = row * side + column;
        const float8 centre = UNALIGNED(p + i);
        const float8 value = 4.0f * centre - UNALIGNED(p + i - 1) - UNALIGNED(p + i + 1) -
                             UNALIGNED(p + i - side) - UNALIGNED(p + i + side);
        UNALIGNED(q + i) = value;
        row_sum += centre * value;
      }
    }
    for (; column < side; ++column) row_sum.s0 += poisson_cell(p, q, side, row, column);
    sum += lane_sum(row_sum);
  }
  parts[get_global_id(0)] = sum;
}

// r -= alpha q, and the parts of r . r.
KERNEL update_residual(OUT(float) r, IN(float) q, uint n, IN(float) rr, IN(float) pq,
                       OUT(float) parts) {
  const float alpha = *rr / *pq;
  const size_t last = LAST;
  size_t i = FIRST;
  float8 a = 0.0f, b = 0.0f;
  for (; i + 16 <= last; i += 16) {
    const float8 low = LOAD(r + i) - alpha * LOAD(q + i);
    const float8 high = LOAD(r + i + 8) - alpha * LOAD(q + i + 8);
    STORE(low, r + i);
    STORE(high, r + i + 8);
    a += low * low;
    b += high * high;
  }
  float sum = lane_sum(a + b);
  for (; i < last; ++i) {
    r[i] -= alpha * q[i];
    sum += r[i] * r[i];
  }
  parts[get_global_id(0)] = sum;
}

// x += alpha p and p = r + beta p, together so that p is read once.
KERNEL advance(OUT(float) x, OUT(float) p, IN(float) r, uint n, IN(float) rr, IN(float) pq,
               IN(float) next) {
  const float alpha = *rr / *pq;
  const float beta = *next / *rr;
  const size_t last = LAST;
  size_t i = FIRST;
  for (; i + 8 <= last; i += 8) {
    const float8 direction = LOAD(p + i);
    STORE(LOAD(x + i) + alpha * direction, x + i);
    STORE(LOAD(r + i) + beta * direction, p + i);
  }
  for (; i < last; ++i) {
    x[i] += alpha * p[i];
    p[i] = r[i] + beta * p[i];
  }
}

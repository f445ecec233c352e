// One step of D3Q19, one work-item a cell. The host defines SIDE, STRIDE, OMEGA and SPEED.
// Directions 2k + 1 and 2k + 2 are opposite.

enum { open, beside_wall, wall, lid };

constant int cx[19] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0};
constant int cy[19] = {0, 0, 0, 1, -1, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 1, -1};
constant int cz[19] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, -1, 1, -1, 1};

#define BEHIND(i) (-(cx[i] + SIDE * (cy[i] + SIDE * cz[i])))

kernel void advance(global const float* restrict from, global float* restrict to,
                    global const uchar* restrict kinds) {
  const uint cell = SIDE * SIDE + get_global_id(0);
  if (cell >= SIDE * SIDE * (SIDE - 1)) return;
  from += cell, to += cell, kinds += cell;

  // Walls are computed too: a store of part of a line would have to fetch the rest.
  const uchar kind = *kinds;
  float f[19];
#pragma unroll
  for (int i = 0; i < 19; ++i) f[i] = from[i * STRIDE + BEHIND(i)];
  if (kind == beside_wall) {
#pragma unroll
    for (int i = 1; i < 19; ++i) {
      const uchar behind = kinds[BEHIND(i)];
      const float turned = from[(i % 2 == 1 ? i + 1 : i - 1) * STRIDE];
      if (behind >= wall) f[i] = turned + (behind == lid && cy[i] < 0 ? cx[i] * SPEED / 6 : 0);
    }
  }

  float d[9], excess = f[0];
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    excess += f[2 * k + 1] + f[2 * k + 2];
    d[k] = f[2 * k + 1] - f[2 * k + 2];
  }
  const float density = 1 + excess, inverse = 1 / density;
  const float x = (d[0] + d[3] + d[4] + d[6] + d[7]) * inverse;
  const float y = (d[1] + d[3] + d[5] - d[6] + d[8]) * inverse;
  const float z = (d[2] + d[4] + d[5] - d[7] - d[8]) * inverse;
  const float base = excess - 1.5f * density * (x * x + y * y + z * z);
  const float along[9] = {x, y, z, x + y, x + z, y + z, x - y, x - z, y - z};
  to[0] = (1 - OMEGA) * f[0] + OMEGA / 3 * base;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const float share = OMEGA / (k < 3 ? 18 : 36);
    const float even = share * (4.5f * density * along[k] * along[k] + base);
    const float odd = 3 * share * density * along[k];
    to[(2 * k + 1) * STRIDE] = (1 - OMEGA) * f[2 * k + 1] + even + odd;
    to[(2 * k + 2) * STRIDE] = (1 - OMEGA) * f[2 * k + 2] + even - odd;
  }
}

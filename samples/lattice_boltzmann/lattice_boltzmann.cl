// The lattice Boltzmann method with one relaxation time, for any lattice. The host defines `real`,
// `real_window`, RANK, Q, VELOCITIES, WEIGHTS, PROFILED and the materials.
//
// A population is stored as its excess over the fluid at rest, f - w, which rounds far less.

constant int c[Q][3] = {VELOCITIES};
constant real w[Q] = {WEIGHTS};

#define OPPOSITE(i) (Q - 1 - (i))
#define FOR(i, count) _Pragma("unroll") for (int i = 0; i < count; ++i)
#define INLINE __attribute__((always_inline))
#if RANK == 2
#define NEAR(window, i) at(window, c[i][0], c[i][1])
#else
#define NEAR(window, i) at(window, c[i][0], c[i][1], c[i][2])
#endif
#define HERE(window) NEAR(window, Q / 2)
#define IS_SOLID(material) (((material) != FLUID) & ((material) != OUTFLOW))

typedef struct {
  real f[Q];
} Populations;

typedef struct {
  real excess;  // the density less 1
  real u[3];
} Moments;

// Adding minus zero changes no number, so unlike a product with zero it is compiled away.
INLINE real times(int sign, real value) { return sign == 0 ? -(real)0 : sign < 0 ? -value : value; }

INLINE void find_moments(const Populations* p, Moments* m) {
  *m = (Moments){p->f[Q / 2], {-(real)0, -(real)0, -(real)0}};
  FOR(i, Q / 2) {
    m->excess += p->f[i] + p->f[OPPOSITE(i)];
    FOR(k, RANK) m->u[k] += times(c[i][k], p->f[i] - p->f[OPPOSITE(i)]);
  }
  FOR(k, RANK) m->u[k] *= 1 / (1 + m->excess);
}

// `even` times the part of the equilibrium that opposite directions share, and `odd` times the
// rest.
INLINE real equilibrium(int i, const Moments* m, real even, real odd) {
  const int first = i < Q / 2 ? i : OPPOSITE(i);
  real cu = -(real)0, uu = -(real)0;
  FOR(k, RANK) cu += times(c[first][k], m->u[k]), uu += m->u[k] * m->u[k];
  const real density = 1 + m->excess, rest = m->excess - 1.5f * density * uu;
  return 3 * odd * density * w[i] * times(i == first ? 1 : -1, cu) +
         (4.5f * even * density * w[i] * cu * cu + even * rest * w[i]);
}

// A cell's material in the top four bits, and in bit i whether direction i comes from a solid.
uint link(uchar_window materials) {
  uint links = (uint)HERE(materials) << 28;
  FOR(i, Q) links |= (uint)IS_SOLID(NEAR(materials, OPPOSITE(i))) << i;
  return links;
}

// An inflow's state where direction i leaves it: half-way to the cell beside it.
float4 midway(float4_window states, uint links, int i) {
#if RANK == 2
  const float4 beside = at(states, 0, c[i][1]);
#else
  const float4 beside = at(states, 0, c[i][1], c[i][2]);
#endif
  return links >> 28 == MOVING ? (HERE(states) + beside) / 2 : HERE(states);
}

// One population of a cell that starts with the density `state.x` and the velocity `state.yzw`. A
// solid holds what a population gains as it comes back from there: 6 w c.u, twice the odd part.
real settle(float4 state, uint links, int i, real speed) {
  const Moments fluid = {state.x - 1, {state.y, state.z, state.w}};
  const Moments solid = {0, {links >> 28 != MOVING ? 0 : PROFILED ? state.y : speed, 0, 0}};
  return IS_SOLID(links >> 28) ? equilibrium(i, &solid, 0, 2) : equilibrium(i, &fluid, 1, 1);
}

// Pulls each population from the cell behind it, adds the one that met a solid there, and collides.
// An outflow goes straight to its equilibrium at density 1. Factors of 0 and 1 stand in for
// branches, so that a CPU computes several cells at once.
Populations advance(real_window f[Q], uint links, real omega, real speed) {
  // All reads come before any use, so that a GPU waits for memory only once.
  Populations p, turned;
  FOR(i, Q) p.f[i] = NEAR(f[i], OPPOSITE(i));
  FOR(i, Q) turned.f[i] = i != Q / 2 && (links >> i & 1) ? HERE(f[OPPOSITE(i)]) : -(real)0;
  FOR(i, Q) p.f[i] += turned.f[i];

  const real fluid = links >> 28 == FLUID, moving = links >> 28 == MOVING,
             solid = links >> Q / 2 & 1;
  Moments m;
  find_moments(&p, &m);
  m.excess *= fluid;
  FOR(k, RANK) m.u[k] *= 1 - solid;
  m.u[0] += moving * speed;
  const real kept = fluid * (1 - omega);
  FOR(i, Q) p.f[i] = kept * p.f[i] + equilibrium(i, &m, 1 - kept - solid, 1 - kept + solid);
#if PROFILED
  FOR(i, Q) p.f[i] = links >> 28 == MOVING ? HERE(f[i]) : p.f[i];
#endif
  return p;
}

float4 display(real_window f[Q], uint links) {
  Populations p;
  FOR(i, Q) p.f[i] = HERE(f[i]);
  Moments m;
  find_moments(&p, &m);
  const float x = m.u[0], y = m.u[1], last = RANK == 2 ? sqrt(x * x + y * y) : m.u[2];
  const int material = links >> 28;
  return material == FLUID ? (float4)(1 + m.excess, x, y, last) : (float4)(0, 0, 0, -material);
}

// The momentum that a cell of an obstacle takes in a step: twice that of each population that it
// turns round. The fluid at rest, which is left out of those, presses evenly from all sides.
float4 push(real_window f[Q], uint links) {
  real force[3] = {0, 0, 0};
  FOR(i, Q) {
    const real arriving =
        links >> 28 == OBSTACLE && !(links >> i & 1) ? NEAR(f[i], OPPOSITE(i)) : 0;
    FOR(k, RANK) force[k] += 2 * c[i][k] * arriving;
  }
  return (float4)(force[0], force[1], force[2], 0);
}

Summary summarise(float4 cell) {
  if (cell.x == 0 && cell.w <= 0) return (Summary){0, 0, 0};
  const float speed = RANK == 2 ? cell.w : length(cell.yzw);
  return (Summary){1, cell.x - 1, cell.x > 0 && isfinite(cell.x + speed) ? speed : INFINITY};
}

Summary join(Summary a, Summary b) {
  return (Summary){a.cells + b.cells, a.excess + b.excess, fmax(a.fastest, b.fastest)};
}

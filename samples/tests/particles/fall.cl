void func(real3* P, real3 v, real_layer lift, real_array steps) {
  *P += v + (real3)(0, pixel(lift, -1, 0), get(steps, 1));
}

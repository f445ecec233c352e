#include "kernels/odd.cl"

kernel void fill(global int* x) { x[get_global_id(0)] = odd(get_global_id(0) + 1); }

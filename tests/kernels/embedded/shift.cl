#include "parts/triple.cl"

// "Quotes", a backslash \ and UTF-8 (größer) survive embedding; so do ${braces} and @signs@.
kernel void shift(global int* x) { x[get_global_id(0)] = triple(x[get_global_id(0)]) + 1; }

void func(real3* P, real_vdb ball) { *P = sample(ball, (real3)(4.25f, 0, -2)); }

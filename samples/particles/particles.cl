// One step of one particle. Each parameter is filled from the binding of its name in
// particles.json. The pictures show `P` from -1 to 1 in x and y, in the colour `Cd`.

void func(Index i, real3* P, real3* v, real* age, real3* Cd, ulong step, real dt, real drag,
          real3 gravity, real16 nozzle, real3 launch, real life, real bounce, real top_speed,
          real3_field force, real3_ramp colours, real_vdb ball) {
  const real4 dice = convert_real4(random_uniform(step, i));
  if (step == 0) *age = -life * dice.w;  // so that they set off one after another
  *age = *age > life ? 0 : *age + dt;
  if (*age <= 0) {
    *P = transform_point(nozzle, 2 * dice.xyz - 1);
    *v = launch;
    *Cd = 0;
    return;
  }

  *v = drag * *v + gravity + dt * sample(force, *P);
  *P += dt * *v;

#ifdef HAS_ball
  // The ball is a level set: the distance to its surface, which is negative inside.
  const real distance = sample(ball, *P);
  if (distance < 0) {
    const real3 at = to_index(ball, *P);
    const real2 d = (real2)(1, 0);
    const real3 outward =
        normalize((real3)(sample_index(ball, at + d.xyy) - sample_index(ball, at - d.xyy),
                          sample_index(ball, at + d.yxy) - sample_index(ball, at - d.yxy),
                          sample_index(ball, at + d.yyx) - sample_index(ball, at - d.yyx)));
    *P -= distance * outward;
    *v -= (1 + bounce) * fmin(dot(*v, outward), (real)0) * outward;
  }
#endif

  *Cd = sample(colours, length(*v) / top_speed);
}

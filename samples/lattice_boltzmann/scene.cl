// Where a scene's materials are, and how its fluid starts. `size` counts the cells along x, y and
// z, and `length` and `speed` are those of the Reynolds number.

enum { cavity, obstacle, channel, vortex };

uchar material(IndexPoint p, int scene, ulong3 size, float length) {
  const bool left = p.x == 0, right = p.x == size.x - 1, bottom = p.y == 0, top = p.y == size.y - 1;
  const bool front_or_back = size.z > 1 && (p.z == 0 || p.z == size.z - 1);
  // A lid or an inflow includes its corners, so that it adds the same mass to every cell beside it.
  if (scene == cavity)
    return top ? MOVING : left || right || bottom || front_or_back ? WALL : FLUID;
  if (scene == channel) return left ? MOVING : top || bottom ? WALL : right ? OUTFLOW : FLUID;
  if (scene == vortex) return FLUID;

  // Off the middle, so that the wake need not wait for rounding errors to start swinging.
  const float3 centre = (float3)(4 * length, 0.48f * (size.y - 1), 0.5f * (size.z - 1));
  if (distance((float3)(p.x, p.y, p.z), centre) <= length / 2) return OBSTACLE;
  return left || top || bottom || front_or_back ? MOVING : right ? OUTFLOW : FLUID;
}

// The density and the velocity.
float4 start(IndexPoint p, int scene, float length, float speed) {
  if (scene != vortex) return (float4)(1, scene == cavity ? 0 : speed, 0, 0);
  const float x = 2 * (p.x + 0.5f) / length, y = 2 * (p.y + 0.5f) / length;
  return (float4)(1 - 0.75f * speed * speed * (cospi(2 * x) + cospi(2 * y)),
                  -speed * cospi(x) * sinpi(y), speed * sinpi(x) * cospi(y), 0);
}

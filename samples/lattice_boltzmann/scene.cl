// Where a scene's materials are, and how its fluid starts. `size` counts the cells along x, y and
// z, and `length` and `speed` are those of the Reynolds number.

enum { cavity, obstacle, channel, vortex, cylinder };

// The obstacle has this `diameter`, and is left out if that is 0.
uchar material(IndexPoint p, int scene, ulong3 size, float diameter) {
  const bool left = p.x == 0, right = p.x == size.x - 1, bottom = p.y == 0, top = p.y == size.y - 1;
  const bool front_or_back = size.z > 1 && (p.z == 0 || p.z == size.z - 1);
  // A lid or an inflow includes its corners, so that it adds the same mass to every cell beside it.
  if (scene == cavity)
    return top ? MOVING : left || right || bottom || front_or_back ? WALL : FLUID;
  if (scene == vortex) return FLUID;
  // The walls lie half a cell inside the first cells.
  if (scene == cylinder &&
      distance((float2)(p.x, p.y) - 0.5f, (float2)(2 * diameter)) <= diameter / 2)
    return OBSTACLE;
  if (scene != obstacle) return left ? MOVING : top || bottom ? WALL : right ? OUTFLOW : FLUID;

  // Off the middle, so that the wake need not wait for rounding errors to start swinging.
  const float3 centre = (float3)(4 * diameter, 0.48f * (size.y - 1), 0.5f * (size.z - 1));
  if (diameter > 0 && distance((float3)(p.x, p.y, p.z), centre) <= diameter / 2) return OBSTACLE;
  return left || top || bottom || front_or_back ? MOVING : right ? OUTFLOW : FLUID;
}

uchar add_obstacles(uchar material, uchar solid) { return solid ? OBSTACLE : material; }

// The density and the velocity. A parabola lies between walls that are `parabola` cells apart.
float4 start(IndexPoint p, int scene, float length, float speed, float parabola) {
  if (parabola > 0) {
    const float height = (p.y - 0.5f) / parabola;
    return (float4)(1, speed * 6 * height * (1 - height), 0, 0);
  }
  if (scene != vortex) return (float4)(1, scene == cavity ? 0 : speed, 0, 0);
  const float x = 2 * (p.x + 0.5f) / length, y = 2 * (p.y + 0.5f) / length;
  return (float4)(1 - 0.75f * speed * speed * (cospi(2 * x) + cospi(2 * y)),
                  -speed * cospi(x) * sinpi(y), speed * sinpi(x) * cospi(y), 0);
}

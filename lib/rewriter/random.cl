// Random numbers for any source. Each function is included only if it is used; the line above it
// gives its name and what it needs.

//: osc_philox
// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
uint4 osc_philox(uint4 counter, uint2 key) {
  uint a = counter.x, b = counter.y, c = counter.z, d = counter.w;
#pragma unroll
  for (uint step = 0; step < 10; ++step) {
    const ulong first = (ulong)a * 0xD2511F53u;
    const ulong second = (ulong)c * 0xCD9E8D57u;
    a = (uint)(second >> 32) ^ b ^ (key.x + step * 0x9E3779B9u);
    b = (uint)second;
    c = (uint)(first >> 32) ^ d ^ (key.y + step * 0xBB67AE85u);
    d = (uint)first;
  }
  return (uint4)(a, b, c, d);
}

//: philox osc_philox
uint4 philox(uint4 counter, uint2 key) { return osc_philox(counter, key); }

//: osc_random_bits osc_philox
uint4 osc_random_bits(ulong seed, ulong index) {
  return osc_philox((uint4)((uint)index, (uint)(index >> 32), 0, 0),
                    (uint2)((uint)seed, (uint)(seed >> 32)));
}

//: random_bits osc_random_bits
uint4 random_bits(ulong seed, ulong index) { return osc_random_bits(seed, index); }

//: osc_random_uniform osc_random_bits
// 24 bits convert and scale exactly, so every device gives the same floats.
float4 osc_random_uniform(ulong seed, ulong index) {
  return convert_float4(as_int4(osc_random_bits(seed, index) >> 8)) * 0x1p-24f;
}

//: random_uniform osc_random_uniform
float4 random_uniform(ulong seed, ulong index) { return osc_random_uniform(seed, index); }

//: random_normal osc_random_uniform
float4 random_normal(ulong seed, ulong index) {
  const float4 u = osc_random_uniform(seed, index);
  const float2 radius = sqrt(-2.0f * log(1.0f - u.even));
  const float2 cosine = radius * cospi(2.0f * u.odd);
  const float2 sine = radius * sinpi(2.0f * u.odd);
  return (float4)(cosine.x, sine.x, cosine.y, sine.y);
}

// What the hand-fused kernels for GPUs begin with. PTX says whether the driver is NVIDIA's.

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict
#define QUADS(pointer) ((__global const float4*)(pointer))

// One instruction, where exp2 takes several more for subnormal results.
float two_to_the(float v) {
#if PTX
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
#else
  return native_exp2(v);
#endif
}

kernel void saxpy(global float* z, global const float* x, global const float* y, float a) {
  const size_t i = get_global_id(0);
  z[i] = a * x[i] + y[i];
}

// Each element plus its mirror image in its work-group, with zeros past the end.
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void mirror(global float* restrict z,
                                                                    global const float* restrict x,
                                                                    uint n) {
  local float tile[256];
  const size_t i = get_global_id(0), k = get_local_id(0);
  tile[k] = i < n ? x[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < n) z[i] = tile[k] + tile[255 - k];
}

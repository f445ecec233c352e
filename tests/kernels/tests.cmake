ossicle_embed_sources(ossicle-tests BASE_DIR kernels/embedded
  kernels/embedded/shift.cl kernels/embedded/parts/triple.cl)

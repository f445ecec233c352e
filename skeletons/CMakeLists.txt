# Each folder's .cpp files are compiled, and its .cl files embedded.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS */*.cl)
ossicle_layer(skeletons ${sources})
ossicle_unite(ossicle_skeletons Constants fixed cpu_kernel gpu_kernel)
ossicle_embed(ossicle_skeletons ${kernels})
target_include_directories(ossicle_skeletons PRIVATE .)
target_precompile_headers(ossicle_skeletons PRIVATE <ir/call.hpp>)

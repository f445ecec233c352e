file(GLOB sources CONFIGURE_DEPENDS *.cpp checks/*.cpp)
ossicle_layer(rewriter ${sources})
ossicle_embed(ossicle_rewriter checked.cl complex.cl intel_subgroups.cl random.cl window.cl
  ${OSSICLE_OPENCL_BASE_HEADER})
target_link_libraries(ossicle_rewriter PRIVATE ossicle_clang)
# In a precompiled header, later Clangs take two of LLVM 15's operators for conflicting definitions.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU OR llvm_version VERSION_GREATER_EQUAL 16)
  target_precompile_headers(ossicle_rewriter PRIVATE <rewriter/clang.hpp>)
endif()
# The time of a parse is spent inside Clang, and optimising its headers doubles the build's.
target_compile_options(ossicle_rewriter PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
# GCC follows a path through Clang's lazy pointers that only precompiled modules take.
target_compile_options(ossicle_rewriter PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)

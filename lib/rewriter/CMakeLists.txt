ossicle_layer(rewriter
  census.cpp commutativity.cpp diagnostics.cpp effects.cpp entry.cpp files.cpp intervals.cpp
  kernel.cpp outline.cpp parse.cpp prelude.cpp print.cpp prototype.cpp reach.cpp rename.cpp
  rewrite.cpp signature.cpp simplify.cpp terms.cpp variables.cpp watch.cpp work_item.cpp writes.cpp)
ossicle_embed(ossicle_rewriter random.cl window.cl ${OSSICLE_OPENCL_BASE_HEADER})
target_link_libraries(ossicle_rewriter PRIVATE ossicle_clang)
target_precompile_headers(ossicle_rewriter PRIVATE <rewriter/clang.hpp>)
# The time of a parse is spent inside Clang, and optimising its headers doubles the build's.
target_compile_options(ossicle_rewriter PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
# GCC follows a path through Clang's lazy pointers that only precompiled modules take.
target_compile_options(ossicle_rewriter PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)

foreach(layer support runtime tuning storage front npy)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  ossicle_layer(${layer} ${sources})
endforeach()
# The folders in between share a precompiled header, and so a target.
file(GLOB sources CONFIGURE_DEPENDS
  function/*.cpp value/*.cpp ir/*.cpp codegen/*.cpp launch/*.cpp ranks/*.cpp schedule/*.cpp)
ossicle_layer(graph ${sources})
add_subdirectory(rewriter)

# The first declares __dso_handle, which GCC does itself, and differently, in a file with statics.
# The fuzzers link the objects of the others.
set_source_files_properties(runtime/process.cpp runtime/cache_entry.cpp rewriter/encoding.cpp
  support/boost_json.cpp support/digest.cpp support/text.cpp tuning/format.cpp
  DIRECTORY . rewriter PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_include_directories(ossicle_support SYSTEM PRIVATE ${OSSICLE_XXHASH_INCLUDE})
target_include_directories(ossicle_runtime SYSTEM PRIVATE ${OSSICLE_CLHPP_INCLUDE})
target_link_libraries(ossicle_runtime PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(ossicle_runtime PRIVATE <runtime/opencl.hpp> <support/small_vector.hpp>)
ossicle_embed(ossicle_graph
  codegen/built_ins.cl codegen/checks.cl codegen/hooks.cl codegen/maps.cl codegen/maths.cl
  codegen/maths_of_doubles.cl codegen/work_item.cl)
target_precompile_headers(ossicle_graph PRIVATE <ir/call.hpp>)
target_precompile_headers(ossicle_front PRIVATE <ir/call.hpp>)

set_target_properties(ossicle PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_compile_features(ossicle PUBLIC cxx_std_20)
target_include_directories(ossicle PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ossicle PUBLIC Boost::headers)
target_link_options(ossicle PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--gc-sections
  LINKER:--as-needed LINKER:-Bsymbolic-functions
  LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)  # see runtime/process.cpp

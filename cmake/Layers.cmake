# ossicle_layer(name source...)
#
# Adds one layer to the library as the object library ossicle_<name>. Each links only the outside
# libraries that it alone may use.
function(ossicle_layer name)
  set(target ossicle_${name})
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(${target} PRIVATE Boost::headers)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  ossicle_warnings(${target})
  ossicle_unite(${target})
  # GCC cannot see that a small_vector's own buffer is only copied up to its capacity, and forgets
  # pragmas that say so in a precompiled header.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overread -Wno-stringop-overflow>)
  # The time goes on devices and in Clang, so -O3 would only slow the build down.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_link_libraries(ossicle PRIVATE $<BUILD_INTERFACE:${target}>)
endfunction()

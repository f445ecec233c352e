# The library hides the readers that have no public way in, so their objects are linked again.
add_library(ossicle-fuzz-targets OBJECT fuzz/targets.cpp)
target_include_directories(ossicle-fuzz-targets PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ossicle-fuzz-targets PUBLIC Ossicle::ossicle)
target_sources(ossicle-fuzz-targets INTERFACE $<TARGET_OBJECTS:ossicle-fuzz-targets>
  "$<FILTER:$<TARGET_OBJECTS:ossicle_support>,INCLUDE,/(boost_json|digest|text)[.]>"
  "$<FILTER:$<TARGET_OBJECTS:ossicle_rewriter>,INCLUDE,/encoding[.]>"
  "$<FILTER:$<TARGET_OBJECTS:ossicle_runtime>,INCLUDE,/cache_entry[.]>"
  "$<FILTER:$<TARGET_OBJECTS:ossicle_tuning>,INCLUDE,/format[.]>")
target_link_libraries(ossicle-fuzz-targets INTERFACE ossicle_clang OpenCL::OpenCL)
ossicle_warnings(ossicle-fuzz-targets)

set(fuzzed source selector cache_entry npy tuning)
if(OSSICLE_BUILD_SAMPLES AND OSSICLE_BUILD_COMMAND AND TARGET Ossicle::vdb)
  list(APPEND fuzzed bindings)
  target_compile_definitions(ossicle-fuzz-targets PRIVATE OSSICLE_FUZZ_SCENE)
  target_link_libraries(ossicle-fuzz-targets PUBLIC ossicle-scene)
endif()

add_executable(ossicle-test-replay fuzz/replay.cpp)
target_link_libraries(ossicle-test-replay PRIVATE ossicle-fuzz-targets)
ossicle_warnings(ossicle-test-replay)
foreach(name ${fuzzed})
  ossicle_test(corpus_${name} COMMAND ossicle-test-replay ${CMAKE_CURRENT_LIST_DIR}/corpus/${name})
endforeach()

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(ossicle-fuzz)
  target_link_libraries(ossicle-fuzz PRIVATE ossicle-fuzz-targets)
  target_link_options(ossicle-fuzz PRIVATE -fsanitize=fuzzer)
endif()

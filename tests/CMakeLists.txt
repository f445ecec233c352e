find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# Compiling the tests takes longer than running them would gain from optimization. The host's
# float results are references, so they must round after each operation.
add_compile_options(-O0 -ffp-contract=off)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_executable(ossicle-test-probe programs/probe.cpp programs/driver.cpp)
target_compile_definitions(ossicle-test-probe PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(ossicle-test-probe SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(ossicle-test-probe PRIVATE Ossicle::ossicle ${CMAKE_DL_LIBS})
set_target_properties(ossicle-test-probe PROPERTIES ENABLE_EXPORTS ON)

add_executable(ossicle-test-globals programs/globals.cpp)
target_link_libraries(ossicle-test-globals PRIVATE Ossicle::ossicle)

# A new *_test.cpp in any folder is picked up, and its suites run in the group `other`.
ossicle_glob(test_files */*_test.cpp)
list(FILTER test_files EXCLUDE REGEX "/cluster/[^/]*$")
if(NOT OSSICLE_BUILD_COMMAND)
  list(FILTER test_files EXCLUDE REGEX "/command/[^/]*$")
endif()
file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
add_executable(ossicle-tests ${test_files} ${support_files})
target_precompile_headers(ossicle-tests PRIVATE <support/support.hpp>)
target_link_libraries(ossicle-tests PRIVATE Ossicle::ossicle GTest::gtest_main Threads::Threads)
add_dependencies(ossicle-tests ossicle-test-probe ossicle-test-globals)

if(test_files MATCHES "/command/[^/;]*(;|$)")
  add_dependencies(ossicle-tests ossicle-command)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/tools/command/ossicle ${CMAKE_CURRENT_BINARY_DIR}/ossicle
       SYMBOLIC)
endif()

# These loop over millions of elements.
set_source_files_properties(support/data.cpp support/functions.cpp support/stencils.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

foreach(target ossicle-tests ossicle-test-probe ossicle-test-globals)
  ossicle_warnings(${target})
endforeach()

# Registers a test whose caches lie in the build folder. It takes add_test's COMMAND. Ossicle's own
# cache is off unless a test says otherwise, because PoCL compiles a kernel again to fill it.
function(ossicle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    OSSICLE_CACHE_DIR=off
    OSSICLE_TUNING=off
    POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/pocl
    ${test_ENVIRONMENT})
endfunction()

# Runs the suites whose names match the patterns in one process, where they share built kernels.
set(grouped "")
function(ossicle_test_group name)
  list(TRANSFORM ARGN APPEND ".*" OUTPUT_VARIABLE patterns)
  list(JOIN patterns ":" filter)
  ossicle_test(${name} COMMAND ossicle-tests --gtest_brief=1 --gtest_filter=${filter})
  set(grouped ${grouped} ${patterns} PARENT_SCOPE)
endfunction()

ossicle_test_group(fusion Fus* Deferral Groups RandomPrograms)
ossicle_test_group(random_graphs RandomGraphs)
ossicle_test_group(sources Source* *Proofs Struct* ElementTypes Philox RandomNumbers)
ossicle_test_group(stencil Stencil*)
ossicle_test_group(sort SortCalls SortKe* SortT*)
ossicle_test_group(folds *Lines* Key*)
ossicle_test_group(views View* Row*)
ossicle_test_group(segments Segment* FilterPosition*)
ossicle_test_group(order Order*)
ossicle_test_group(streaming Streamed*)
ossicle_test_group(ready Ready*)
ossicle_test_group(all_pairs AllPair*)
ossicle_test_group(filter FilterCalls FilterKernelShapes Filters Histogram*)
ossicle_test_group(skelcl Skelcl*)
ossicle_test_group(checks Checked*)
ossicle_test_group(faults Faults Waiting)
ossicle_test_group(bindings Snippet* KernelCalls KernelErrors Kernels Programs Image* Interop* Adoption Exports)
ossicle_test_group(processes DiskCache Processes)
ossicle_test_group(command Command*)
ossicle_test_group(tuning Tuning*)
ossicle_test_group(large *LargeSizes Soak)
set_tests_properties(large PROPERTIES LABELS large RUN_SERIAL ON)
# PoCL would otherwise allow a buffer only a fraction of the memory. The limit is in GiB.
set_property(TEST large APPEND PROPERTY ENVIRONMENT POCL_MEMORY_LIMIT=32)

list(APPEND grouped Cluster*)  # see cluster/tests.cmake
list(JOIN grouped ":" filter)
ossicle_test(other COMMAND ossicle-tests --gtest_brief=1 --gtest_filter=-${filter})
# The longest start first.
set_tests_properties(other fusion random_graphs stencil sort folds order PROPERTIES COST 100)

ossicle_test(treat_as_variable
  COMMAND ossicle-tests --gtest_brief=1 --gtest_filter=ContextChanges.*:KernelShapes.*:Transfers.*
  ENVIRONMENT OSSICLE_TREAT_AS=gpu OSSICLE_TEST_DEVICES=cpu,cpu,cpu
              OSSICLE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache/ossicle)

find_program(OCLGRIND oclgrind)
foreach(kind cpu gpu)
  ossicle_test(oclgrind_${kind}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh ${OCLGRIND} $<TARGET_FILE:ossicle-tests>
            --gtest_brief=1 --gtest_filter=*KernelShapes.*
    ENVIRONMENT OSSICLE_TREAT_AS=${kind})
  if(NOT OCLGRIND)
    set_tests_properties(oclgrind_${kind} PROPERTIES DISABLED ON)
  endif()
endforeach()

# Tests that are not GoogleTest suites.
include(python.cmake)
ossicle_glob(further */tests.cmake)
foreach(file ${further})
  include(${file})
endforeach()
ossicle_unite(ossicle-tests)

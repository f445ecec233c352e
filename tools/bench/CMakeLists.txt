find_package(OpenCL REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json program_options)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# A family is rows/NAME.cpp, with its peers in peers/NAME/ and their kernels in kernels/.
file(GLOB sources CONFIGURE_DEPENDS *.cpp peers/*.cpp peers/*.cu rows/elementwise.cpp)
ossicle_glob(families rows/*.cpp peers/*/*.cpp peers/*/*.cu)
list(APPEND sources ${families})
set(cuda_sources ${sources})
list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
list(FILTER sources EXCLUDE REGEX "\\.cu$")

# What the cluster's benchmark needs too.
file(GLOB shared data.cpp peers/opencl.cpp peers/stencil/handwritten.cpp)
list(REMOVE_ITEM sources ${shared})
add_library(ossicle-bench-shared OBJECT ${shared})
target_include_directories(ossicle-bench-shared PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ossicle-bench-shared PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(ossicle-bench-shared PUBLIC
  Ossicle::ossicle OpenCL::OpenCL Boost::headers OpenMP::OpenMP_CXX)
ossicle_warnings(ossicle-bench-shared)

add_executable(ossicle-bench ${sources})
target_link_libraries(ossicle-bench PRIVATE ossicle-bench-shared Boost::json Boost::program_options)
ossicle_warnings(ossicle-bench)

if(OSSICLE_MPI)
  add_executable(ossicle-bench-cluster cluster/handwritten.cpp cluster/main.cpp)
  target_link_libraries(ossicle-bench-cluster PRIVATE ossicle-bench-shared Ossicle::mpi)
  ossicle_warnings(ossicle-bench-cluster)
endif()

# The host peers get all that the compiler can do for this machine, whatever the build type.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native OSSICLE_HAS_MARCH_NATIVE)
list(FILTER sources INCLUDE REGEX "/host\\.cpp$")
set_source_files_properties(${sources} PROPERTIES
  COMPILE_OPTIONS "-O3;$<$<BOOL:${OSSICLE_HAS_MARCH_NATIVE}>:-march=native>")
# Only with this option does glibc offer its vector functions.
set_property(SOURCE peers/maths/host.cpp APPEND PROPERTY COMPILE_OPTIONS -ffast-math)

# kernels/NAME.cl becomes a string literal in kernels/NAME.cl.inc.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
foreach(kernel ${kernels})
  cmake_path(GET kernel STEM name)
  file(READ kernels/${name}.cl text)
  file(CONFIGURE OUTPUT kernels/${name}.cl.inc CONTENT "R\"cl(@text@)cl\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.cl)
endforeach()

option(OSSICLE_BENCH_CUDA "Compare with Thrust and CUB where nvcc is found" ON)
if(OSSICLE_BENCH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(OSSICLE_BENCH_CUDA AND CMAKE_CUDA_COMPILER)
  # `native` is an error on a machine without a GPU, so it is resolved here.
  set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
  if(NOT architectures)
    set(architectures "$ENV{CUDAARCHS}")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES 90)
  enable_language(CUDA)
  if(NOT architectures OR architectures STREQUAL "native")
    set(architectures 90)
    if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
      set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    endif()
  endif()
  message(STATUS "ossicle-bench: Thrust and CUB for CUDA architectures ${architectures}")

  add_library(ossicle-bench-cuda STATIC ${cuda_sources})
  target_include_directories(ossicle-bench-cuda PRIVATE .)
  # CMake knows nvcc's C++20 only from 3.25.2.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  target_compile_options(ossicle-bench-cuda PRIVATE -O3)
  # Clang's tools cannot read nvcc's command line.
  set_target_properties(ossicle-bench-cuda PROPERTIES
    CUDA_ARCHITECTURES "${architectures}" CUDA_RUNTIME_LIBRARY Static EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(ossicle-bench PRIVATE ossicle-bench-cuda)
  set_target_properties(ossicle-bench PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  target_compile_definitions(ossicle-bench-shared PUBLIC OSSICLE_BENCH_CUDA)
  target_compile_definitions(ossicle-bench-cuda PRIVATE OSSICLE_BENCH_CUDA)
endif()

# A family whose peers need a further library finds it in its own file.
ossicle_glob(libraries peers/*/libraries.cmake)
foreach(file ${libraries})
  include(${file})
endforeach()

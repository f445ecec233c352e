find_package(Threads REQUIRED)
find_package(OpenCL 1.2 REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_path(OSSICLE_CLHPP_INCLUDE CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_path(OSSICLE_XXHASH_INCLUDE xxhash.h REQUIRED)

find_package(Boost 1.81 QUIET CONFIG COMPONENTS json program_options)
# Debian's CMake package of libzip fails unless its tools are installed too.
find_path(OSSICLE_ZIP_INCLUDE zip.h)
find_library(OSSICLE_ZIP_LIBRARY zip)
set(can_build_command OFF)
if(Boost_FOUND AND OSSICLE_ZIP_INCLUDE AND OSSICLE_ZIP_LIBRARY)
  set(can_build_command ON)
endif()
option(OSSICLE_BUILD_COMMAND "Build the ossicle command" ${can_build_command})

# Only MPI's C interface is used. A parent project, which shares the setting, may use more.
if(PROJECT_IS_TOP_LEVEL)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
endif()
find_package(MPI 3 QUIET COMPONENTS CXX)
option(OSSICLE_MPI "Build Ossicle::mpi" ${MPI_CXX_FOUND})
if(OSSICLE_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()

# Clang and LLVM are found through llvm-config. Their CMake packages fail on Debian unless every
# tool is installed, and would link the shared LLVM, whose symbols clash with the drivers' own.
function(ossicle_llvm_is_usable llvm_config result)
  execute_process(COMMAND ${llvm_config} --version --libdir OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REPLACE "\n" ";" answer "${answer};;")
  list(GET answer 0 version)
  list(GET answer 1 folder)
  set(${result} FALSE PARENT_SCOPE)
  if(version VERSION_GREATER_EQUAL 15 AND EXISTS "${folder}/libclangTooling.a")
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

if(OSSICLE_LLVM_CONFIG)
  ossicle_llvm_is_usable(${OSSICLE_LLVM_CONFIG} usable)
  if(NOT usable)
    message(FATAL_ERROR "OSSICLE_LLVM_CONFIG is ${OSSICLE_LLVM_CONFIG}, which is not the llvm-config "
      "of a Clang 15 or newer with static libraries (libclang-N-dev and llvm-N-dev on Debian and "
      "Ubuntu). Install them, or set it to nothing to have one found.")
  endif()
else()
  # In the order of tools/common.sh, which installs the first that a system offers.
  foreach(suffix -15 -18 -16 -17 -19 -20 "")
    find_program(ossicle_candidate${suffix} llvm-config${suffix} NO_CACHE)
    ossicle_llvm_is_usable(${ossicle_candidate${suffix}} usable)
    if(usable)
      set(OSSICLE_LLVM_CONFIG ${ossicle_candidate${suffix}} CACHE FILEPATH
          "The llvm-config of the Clang to link" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT OSSICLE_LLVM_CONFIG)
  message(FATAL_ERROR "Ossicle needs the static libraries of Clang and LLVM, version 15 or newer "
    "(libclang-N-dev and llvm-N-dev on Debian and Ubuntu). Install them, or set OSSICLE_LLVM_CONFIG.")
endif()

function(ossicle_ask_llvm result)
  execute_process(COMMAND ${OSSICLE_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

ossicle_ask_llvm(llvm_version --version)
message(STATUS "Ossicle links Clang ${llvm_version}")
ossicle_ask_llvm(llvm_include --includedir)
ossicle_ask_llvm(llvm_folder --libdir)
ossicle_ask_llvm(llvm_components --components)
set(llvm_needed frontendopenmp option profiledata mcparser bitreader)
foreach(component windowsdriver frontendhlsl frontenddriver targetparser)
  if(component IN_LIST llvm_components)
    list(APPEND llvm_needed ${component})
  endif()
endforeach()
ossicle_ask_llvm(llvm_libraries --link-static --libfiles ${llvm_needed})
ossicle_ask_llvm(llvm_system_libraries --link-static --system-libs ${llvm_needed})
# Ossicle reaches neither of these, and their development packages need not be installed.
list(FILTER llvm_system_libraries EXCLUDE REGEX "z3|xml2")

set(clang_libraries)
foreach(name Tooling Frontend Driver Parse Serialization Sema APINotes Analysis ASTMatchers Edit
             AST Lex Basic Support)
  if(EXISTS ${llvm_folder}/libclang${name}.a)
    list(APPEND clang_libraries ${llvm_folder}/libclang${name}.a)
  endif()
endforeach()

add_library(ossicle_clang INTERFACE)
target_include_directories(ossicle_clang SYSTEM INTERFACE ${llvm_include})
target_link_libraries(ossicle_clang INTERFACE
  ${clang_libraries} ${llvm_libraries} ${llvm_system_libraries})

file(GLOB OSSICLE_OPENCL_BASE_HEADER ${llvm_folder}/clang/*/include/opencl-c-base.h)
if(NOT OSSICLE_OPENCL_BASE_HEADER)
  message(FATAL_ERROR "opencl-c-base.h is not under ${llvm_folder}/clang (libclang-common-N-dev)")
endif()
list(GET OSSICLE_OPENCL_BASE_HEADER 0 OSSICLE_OPENCL_BASE_HEADER)

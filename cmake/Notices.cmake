# Installs the notices of the code that Ossicle's binaries contain. The texts are those of the
# system's packages that the code came from.

set(notices_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/ossicle)
set(notices "Ossicle ${PROJECT_VERSION} contains code from these projects.\n")

find_program(OSSICLE_DPKG_QUERY dpkg-query)
mark_as_advanced(OSSICLE_DPKG_QUERY)

# The Debian package that a file belongs to, or nothing.
function(ossicle_package_of file result)
  set(answer "")
  if(OSSICLE_DPKG_QUERY)
    file(REAL_PATH "${file}" file)
    execute_process(COMMAND ${OSSICLE_DPKG_QUERY} --search ${file} OUTPUT_VARIABLE answer ERROR_QUIET)
  endif()
  string(REGEX REPLACE "[:,].*" "" answer "${answer}")
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# `file` is one of the project's that the build uses.
function(ossicle_notice name home use file)
  string(APPEND notices "\n${name}, ${home}\n  ${use}\n")
  set(OSSICLE_LICENCE_${name} "" CACHE FILEPATH "The licence of ${name}, if no package has it")
  mark_as_advanced(OSSICLE_LICENCE_${name})
  set(text "${OSSICLE_LICENCE_${name}}")
  if(NOT text)
    ossicle_package_of(${file} package)
    set(text /usr/share/doc/${package}/copyright)
  endif()
  if(EXISTS "${text}")
    file(REAL_PATH "${text}" text)
    install(FILES "${text}" DESTINATION ${notices_folder}/licences RENAME ${name})
    string(APPEND notices "  Its copyright and licence are in licences/${name}.\n")
  else()
    string(APPEND notices "  The text of its licence was not found when Ossicle was built.\n")
    install(CODE "message(WARNING \"The notices lack the licence of ${name}. \"
      \"Before you pass this build on, set OSSICLE_LICENCE_${name} to its file.\")")
  endif()
  set(notices "${notices}" PARENT_SCOPE)
endfunction()

ossicle_notice(LLVM https://llvm.org
  "Clang and LLVM ${llvm_version} are linked into libossicle, which also embeds opencl-c-base.h."
  ${llvm_folder}/libclangTooling.a)
ossicle_notice(Boost https://www.boost.org
  "Headers of version ${Boost_VERSION} are compiled into the libraries and the command."
  ${Boost_INCLUDE_DIRS}/boost/version.hpp)
ossicle_notice(OpenCL-CLHPP https://github.com/KhronosGroup/OpenCL-CLHPP
  "opencl.hpp is compiled into libossicle." ${OSSICLE_CLHPP_INCLUDE}/CL/opencl.hpp)
ossicle_notice(OpenCL-Headers https://github.com/KhronosGroup/OpenCL-Headers
  "libossicle is compiled with them." ${OpenCL_INCLUDE_DIR}/CL/cl.h)
ossicle_notice(xxHash https://github.com/Cyan4973/xxHash
  "xxhash.h is compiled into libossicle." ${OSSICLE_XXHASH_INCLUDE}/xxhash.h)
if(SKBUILD)
  set(OSSICLE_LICENCE_nanobind "${nanobind_licence}" CACHE FILEPATH "")
  ossicle_notice(nanobind https://github.com/wjakob/nanobind
    "It is compiled into the Python module." ${nanobind_ROOT})
  # Its header begins with the licence.
  set(OSSICLE_LICENCE_robin-map ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h
      CACHE FILEPATH "")
  ossicle_notice(robin-map https://github.com/Tessil/robin-map
    "It is a part of nanobind." ${nanobind_ROOT})
endif()
if(TARGET ossicle-vdb)
  ossicle_notice(NanoVDB https://www.openvdb.org
    "It is in libossicle-vdb alone, as NOTICE-vdb.md says."
    ${OSSICLE_NANOVDB_INCLUDE}/nanovdb/CNanoVDB.h)
endif()

# Debian's texts only refer to this one, and an installed Ossicle may go to another system.
if(EXISTS /usr/share/common-licenses/Apache-2.0)
  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${notices_folder}/licences)
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/copyright CONTENT "${notices}")
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION ${notices_folder})

# `cpack` makes the Debian packages ossicle, ossicle-mpi and ossicle-samples, one for each install
# component.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ossicle)
set(CPACK_PACKAGE_CONTACT "Ossicle" CACHE STRING "The packages' maintainer, as `Name <address>`")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})

set(CPACK_DEBIAN_OSSICLE_PACKAGE_NAME ossicle)
set(CPACK_DEBIAN_OSSICLE_PACKAGE_DEPENDS
  "libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev | libboost-dev (>= 1.81)")
set(CPACK_DEBIAN_OSSICLE_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_OSSICLE_DESCRIPTION
"A C++20 library that builds tuned OpenCL kernels around small functions,
fuses chains of calls, and runs them on one device or many. This package has
the library, its headers, and the files for CMake and pkg-config.")

function(ossicle_refer_to_notices component)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${component}/copyright
       CONTENT "The notices for this package are in ../ossicle/copyright.\n")
  install(FILES ${PROJECT_BINARY_DIR}/${component}/copyright
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${component} COMPONENT ${component})
endfunction()

if(OSSICLE_MPI)
  # The library only works with the MPI that it was built with.
  find_file(mpi_header mpi.h HINTS ${MPI_CXX_INCLUDE_DIRS} NO_CACHE)
  ossicle_package_of(${mpi_header} mpi_package)
  string(JOIN ", " CPACK_DEBIAN_OSSICLE-MPI_PACKAGE_DEPENDS
         "ossicle (= ${PROJECT_VERSION})" ${mpi_package})
  set(CPACK_DEBIAN_OSSICLE-MPI_PACKAGE_NAME ossicle-mpi)
  set(CPACK_DEBIAN_OSSICLE-MPI_DESCRIPTION
    "This package runs Ossicle's skeletons on the ranks of an MPI communicator.")
  set(CPACK_DEBIAN_OSSICLE_PACKAGE_SUGGESTS ossicle-mpi)
  list(APPEND CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib/cluster)
  ossicle_refer_to_notices(ossicle-mpi)
endif()

if(OSSICLE_BUILD_SAMPLES)
  set(CPACK_DEBIAN_OSSICLE-SAMPLES_PACKAGE_NAME ossicle-samples)
  set(CPACK_DEBIAN_OSSICLE-SAMPLES_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_OSSICLE-SAMPLES_PACKAGE_DEPENDS "ossicle (= ${PROJECT_VERSION})")
  if(OSSICLE_MPI)
    string(APPEND CPACK_DEBIAN_OSSICLE-SAMPLES_PACKAGE_DEPENDS ", ossicle-mpi")
  endif()
  set(CPACK_DEBIAN_OSSICLE-SAMPLES_DESCRIPTION
    "This package has programs for X-ray scans, fluid flow, images, graphs and text.")
  ossicle_refer_to_notices(ossicle-samples)
endif()

include(CPack)

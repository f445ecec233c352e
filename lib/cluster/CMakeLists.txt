# Ossicle::mpi is a library of its own, so that the core links no MPI.
add_library(ossicle_mpi SHARED communicator.cpp context.cpp raw_file.cpp)
add_library(Ossicle::mpi ALIAS ossicle_mpi)
set_target_properties(ossicle_mpi PROPERTIES
  EXPORT_NAME mpi CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH $ORIGIN
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(ossicle_mpi PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ossicle_mpi PUBLIC ossicle MPI::MPI_CXX)
target_link_options(ossicle_mpi PRIVATE LINKER:-z,nodelete)
ossicle_warnings(ossicle_mpi)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ossicle-mpi)
install(TARGETS ossicle_mpi EXPORT OssicleMpiTargets)
install(FILES ${PROJECT_SOURCE_DIR}/include/ossicle/mpi.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ossicle)
install(EXPORT OssicleMpiTargets NAMESPACE Ossicle::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Ossicle)

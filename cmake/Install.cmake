include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Ossicle)
install(TARGETS ossicle EXPORT OssicleTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE PATTERN mpi.hpp EXCLUDE)
install(EXPORT OssicleTargets NAMESPACE Ossicle:: DESTINATION ${package_folder})
write_basic_package_version_file(OssicleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/OssicleConfig.cmake cmake/CheckSources.cmake cmake/EmbedSources.cmake
              ${PROJECT_BINARY_DIR}/OssicleConfigVersion.cmake
        DESTINATION ${package_folder})

# The pkg-config file finds everything from its own place, so the prefix can be moved.
file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ossicle.pc.in ossicle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ossicle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)

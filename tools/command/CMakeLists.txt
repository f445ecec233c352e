find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json program_options)
if(NOT OSSICLE_ZIP_INCLUDE OR NOT OSSICLE_ZIP_LIBRARY)
  message(FATAL_ERROR "The command needs libzip (libzip-dev on Debian and Ubuntu). "
    "Install it, or set OSSICLE_BUILD_COMMAND=OFF.")
endif()

# A new subcommand is a new file here; see command.hpp. The library hides its helpers for
# numbers and types.
file(GLOB sources CONFIGURE_DEPENDS *.cpp tune/*.cpp)
set(support ${PROJECT_SOURCE_DIR}/lib/support)
add_executable(ossicle-command ${sources}
  ${support}/numbers.cpp ${support}/spelling.cpp ${support}/types.cpp)
add_executable(Ossicle::command ALIAS ossicle-command)
target_include_directories(ossicle-command PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(ossicle-command SYSTEM PRIVATE ${OSSICLE_ZIP_INCLUDE})
target_link_libraries(ossicle-command PRIVATE Ossicle::ossicle ossicle-outputs Boost::json
  Boost::program_options ${OSSICLE_ZIP_LIBRARY})
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS OSSICLE_VERSION="${PROJECT_VERSION}")
ossicle_warnings(ossicle-command)
# The work is done in the library, so more optimization would only slow the build down.
target_compile_options(ossicle-command PRIVATE $<$<CONFIG:Release>:-O1>)

# It finds the library from its own place, so the prefix can be moved.
file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ossicle-command PROPERTIES
  OUTPUT_NAME ossicle EXPORT_NAME command INSTALL_RPATH $ORIGIN/${library_from_command})
install(TARGETS ossicle-command EXPORT OssicleTargets)

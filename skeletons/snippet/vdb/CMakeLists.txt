# Ossicle::vdb. It is a library of its own so that only programs that use it contain NanoVDB's code.
find_path(OSSICLE_NANOVDB_INCLUDE nanovdb/CNanoVDB.h)
if(NOT OSSICLE_NANOVDB_INCLUDE)
  if(NOT OSSICLE_WITH_VDB STREQUAL "AUTO")
    message(FATAL_ERROR "OSSICLE_WITH_VDB needs NanoVDB (libnanovdb-dev on Debian and Ubuntu).")
  endif()
  message(STATUS "NanoVDB was not found, so Ossicle::vdb and the sample `particles` are left out")
  return()
endif()

add_library(ossicle-vdb STATIC vdb.cpp)
add_library(Ossicle::vdb ALIAS ossicle-vdb)
set_target_properties(ossicle-vdb PROPERTIES EXPORT_NAME vdb POSITION_INDEPENDENT_CODE ON)
# The header is embedded as it is, with its copyright and licence lines.
ossicle_embed(ossicle-vdb snippet_vdb.cl ${OSSICLE_NANOVDB_INCLUDE}/nanovdb/CNanoVDB.h)
target_include_directories(ossicle-vdb PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_include_directories(ossicle-vdb SYSTEM PUBLIC $<BUILD_INTERFACE:${OSSICLE_NANOVDB_INCLUDE}>)
target_link_libraries(ossicle-vdb PUBLIC ossicle)
ossicle_warnings(ossicle-vdb)

install(TARGETS ossicle-vdb EXPORT OssicleTargets)
install(FILES NOTICE.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ossicle RENAME NOTICE-vdb.md)

set(system_folders ${Boost_INCLUDE_DIRS} ${OpenCL_INCLUDE_DIRS} ${OSSICLE_CLHPP_INCLUDE})
list(TRANSFORM system_folders PREPEND -idirafter)
ossicle_test(skelcl_headers
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/headers.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include
          ${system_folders})
# It includes the headers without NDEBUG, and so must be the first to do so.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/pvsutil_test.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

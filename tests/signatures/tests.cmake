set(boost_folders ${Boost_INCLUDE_DIRS})
list(TRANSFORM boost_folders PREPEND -idirafter)
ossicle_test(signatures
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/check.sh ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/include
          ${boost_folders})

# The examples are compiled by the test, so that a change to a page never breaks the build.
function(ossicle_manual_settings folder)
  set(headers ${Boost_INCLUDE_DIRS} ${OpenCL_INCLUDE_DIRS})
  set(libraries ossicle)
  set(flags -std=c++20 -Wall -Wextra -Werror -DCL_TARGET_OPENCL_VERSION=120
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/samples -Wl,--as-needed)
  set(features "")
  if(OSSICLE_BUILD_SAMPLES)
    string(APPEND features " flow $<$<TARGET_EXISTS:laminography>:laminography>")
    list(PREPEND libraries ossicle-flow)
  endif()
  if(TARGET Ossicle::vdb)
    string(APPEND features " vdb")
    list(PREPEND libraries Ossicle::vdb)
    list(APPEND headers ${OSSICLE_NANOVDB_INCLUDE})
  endif()
  if(TARGET Ossicle::mpi)
    string(APPEND features " mpi")
    list(PREPEND libraries Ossicle::mpi)
    list(APPEND headers ${MPI_CXX_INCLUDE_DIRS})
    list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D)
    list(APPEND flags ${MPI_CXX_COMPILE_DEFINITIONS} ${MPI_CXX_LIBRARIES})
  endif()
  find_package(CLBlast CONFIG QUIET)
  if(CLBlast_FOUND)
    string(APPEND features " clblast")
    list(APPEND libraries clblast)
  endif()
  foreach(library ${libraries})
    list(APPEND flags $<TARGET_FILE:${library}> -Wl,-rpath,$<TARGET_FILE_DIR:${library}>)
  endforeach()
  list(TRANSFORM headers PREPEND -idirafter)
  list(APPEND flags ${headers} ${OpenCL_LIBRARIES})
  list(JOIN flags "\"\n\"" flags)
  file(GENERATE OUTPUT ${folder}/flags CONTENT "\"${flags}\"\n")
  file(GENERATE OUTPUT ${folder}/settings.sh CONTENT "compiler='${CMAKE_CXX_COMPILER}'
features='${features}'
PATH='${PROJECT_BINARY_DIR}/tools/command:${PROJECT_BINARY_DIR}/samples':$PATH
mpirun=('${MPIEXEC_EXECUTABLE}' ${MPIEXEC_NUMPROC_FLAG} 2)
")
endfunction()

ossicle_manual_settings(${CMAKE_CURRENT_BINARY_DIR}/manual)
ossicle_test(manual
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/check.sh ${CMAKE_CURRENT_BINARY_DIR}/manual
  ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT})

add_test(NAME manual_links
  COMMAND sh -c "awk -f tests/manual/links.awk README.md CHANGELOG.md docs/*.md"
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(OSSICLE_PYTHON)
  add_test(NAME manual_plot COMMAND ${OSSICLE_PYTHON} ${PROJECT_SOURCE_DIR}/tools/plot.py --check)
endif()

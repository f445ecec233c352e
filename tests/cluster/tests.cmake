if(NOT OSSICLE_MPI)
  return()
endif()
file(GLOB cluster_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
target_sources(ossicle-tests PRIVATE ${cluster_files})
target_link_libraries(ossicle-tests PRIVATE Ossicle::mpi)

# Lets Open MPI start more ranks than there are cores, also in a container.
set(OSSICLE_RANK_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl=^tcp,openib
  OMPI_MCA_btl_vader_single_copy_mechanism=none)
set(OSSICLE_RANK_ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT} PARENT_SCOPE)

function(ossicle_rank_test name ranks devices kind filter)
  ossicle_test(${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:ossicle-tests>
            --gtest_brief=1 --gtest_color=no --gtest_filter=${filter}
    ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT} OSSICLE_TEST_RANKS=1 OSSICLE_TEST_DEVICES=${devices}
                OSSICLE_TREAT_AS=${kind})
  # By then PoCL has most of the kernels, which each rank would otherwise build.
  set_tests_properties(${name} PROPERTIES LABELS cluster DEPENDS "other;checks;stencil;sort;folds;filter;views;all_pairs")
endfunction()

# The skeletons' own tests, as far as they look at results only through `holds` and Scalars.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/on_ranks.txt on_ranks REGEX "^[A-Z]")
list(JOIN on_ranks ":" on_ranks)
set(filter Cluster*:${on_ranks}-ClusterLarge*)
ossicle_rank_test(ranks_1 1 cpu cpu ${filter})
ossicle_rank_test(ranks_2 2 cpu,cpu gpu ${filter})
ossicle_rank_test(ranks_3 3 cpu,cpu cpu ${filter})
ossicle_rank_test(ranks_4 4 cpu gpu ${filter})
ossicle_rank_test(ranks_funneled 2 cpu cpu ClusterThreads.*)
set_property(TEST ranks_funneled APPEND PROPERTY ENVIRONMENT OSSICLE_TEST_FUNNELED=1)
ossicle_rank_test(ranks_large 2 cpu cpu ClusterLargeMessages.*)
set_tests_properties(ranks_large PROPERTIES LABELS large RUN_SERIAL ON)
set_property(TEST ranks_large APPEND PROPERTY ENVIRONMENT POCL_MEMORY_LIMIT=32)

add_executable(ossicle-test-leaving-rank ${CMAKE_CURRENT_LIST_DIR}/../programs/leaving_rank.cpp)
target_link_libraries(ossicle-test-leaving-rank PRIVATE Ossicle::mpi)
ossicle_warnings(ossicle-test-leaving-rank)
ossicle_test(ranks_leaving
  COMMAND sh -c [["$@" && exit 1 || test $? = 3]] sh ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
          $<TARGET_FILE:ossicle-test-leaving-rank>
  ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT})

if(NOT OSSICLE_MPI)
  return()
endif()

# rank_test(SAMPLE CASE STATUS PATTERN [ARGUMENT...]) is sample_test on three ranks.
function(rank_test sample case)
  set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
  sample_test(${sample} ${case} ${ARGN})
  set_property(TEST Samples.${sample}.${case} APPEND PROPERTY ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT})
endfunction()

set(picture ${CMAKE_CURRENT_BINARY_DIR}/heat-OnRanks.png)
rank_test(heat OnRanks 0 "^before: mean 11.111, hottest 100.000 after: mean 11.111, hottest 62.(1|2)[0-9]+ wrote [^ ]*, 150 x 150 $"
  --side 150 --steps 1000 --output ${picture})
sample_test(image_stats heat.OnRanks 0 "PSNR: (infinite|[6-9][0-9])" ${picture} ${CMAKE_CURRENT_BINARY_DIR}/heat-Spreads.png)
set_tests_properties(Samples.heat.OnRanks PROPERTIES FIXTURES_SETUP heat.OnRanks)
set_tests_properties(Samples.image_stats.heat.OnRanks PROPERTIES FIXTURES_REQUIRED "heat.OnRanks;heat.Spreads")
rank_test(heat FailsOnOneRank 1 "no/such/folder" --side 9 --steps 1 --output no/such/folder.png)
rank_test(conjugate_gradient OnRanks 0 "centre: 0.0736[67]" --side 127)

if(NOT TARGET lattice_boltzmann)
  return()
endif()
add_test(NAME Samples.lattice_boltzmann.OnRanks
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/../lattice_boltzmann_ranks.sh $<TARGET_FILE:lattice_boltzmann>
          ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
set_tests_properties(Samples.lattice_boltzmann.OnRanks PROPERTIES
  LABELS samples TIMEOUT 300 ENVIRONMENT "${OSSICLE_RANK_ENVIRONMENT}")

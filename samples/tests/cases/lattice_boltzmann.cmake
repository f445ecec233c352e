if(NOT TARGET lattice_boltzmann)
  return()
endif()
set(OSSICLE_GHIA_TABLE "" CACHE FILEPATH
  "Ghia, Ghia and Shin's cavity velocities; see docs/lattice-boltzmann.md")

function(flow_test case status pattern)
  sample_test(lattice_boltzmann ${case} ${status} "${pattern}"
    --output ${CMAKE_CURRENT_BINARY_DIR}/flow-${case}.vtk --frames 1 ${ARGN})
endfunction()

if(EXISTS "${OSSICLE_GHIA_TABLE}")
  flow_test(MatchesGhiaAt100 0 "largest difference at 34 points: 0.00"
    --size 64 --reference ${OSSICLE_GHIA_TABLE})
  flow_test(MatchesGhiaAt1000 0 "largest difference at 34 points: 0.0[0-2]"
    --reynolds 1000 --reference ${OSSICLE_GHIA_TABLE})
  set_tests_properties(Samples.lattice_boltzmann.MatchesGhiaAt1000 PROPERTIES LABELS large)
endif()

# After one step only the top row moves, at a third of the lid's speed.
set(one_step --size 10 --steps 1)
flow_test(ReadsASpreadsheet 0
  "u_vertical +0.9000 +0.16670 +0.16667 u_vertical +0.9750 +0.66670 +0.66667 v_horizontal .* 3 points"
  ${one_step} --reference ../texts/cavity_spreadsheet.csv)
flow_test(FailsFarFromTheTable 1 "further than 0.03 from the reference"
  ${one_step} --reynolds 400 --reference ../texts/cavity_spreadsheet.csv)
flow_test(ListsTheTablesNumbers 1 "no row has re = 50. Set --reynolds to one of 100,400"
  --reynolds 50 --reference ../texts/cavity_spreadsheet.csv)
flow_test(NamesABadLine 1 "line 3: velocity is '', which is not a number"
  --reference ../texts/cavity_cut.csv)
flow_test(RefusesAnotherTable 1 "no line names the columns" --reference ../texts/export.csv)
flow_test(RefusesASpeedNearSound 2 "--speed must be above 0 and at most 0.3" --speed 0.5)

sample_pytest(lattice_boltzmann Cases lattice_boltzmann_test.py)

add_test(NAME Samples.lattice_boltzmann.Files
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/../lattice_boltzmann.sh $<TARGET_FILE:lattice_boltzmann>
          $<TARGET_FILE:image_stats>)
set_tests_properties(Samples.lattice_boltzmann.Files PROPERTIES LABELS samples TIMEOUT 300)

if(NOT TARGET particles)
  return()
endif()

set(files ${CMAKE_CURRENT_LIST_DIR}/../particles)
set(small --pictures 1 --side 32 --output ${CMAKE_CURRENT_BINARY_DIR}/particles-test)
# By now the first of the stream has met the ball.
sample_test(particles FlowsAroundTheBall 0 "around -0\\.(89|90)[0-9], 0\\.09[0-9], -?0\\.000. 0 inside"
  ${small} --steps 100)
sample_test(particles TakesOtherFiles 0 "3 particles around 1.100, 4.300, 8.000"
  ${small}-other --steps 10 --snippet ${files}/fall.cl --bindings ${files}/fall.json)
sample_test(particles PutsTheBallAtItsCentre 0 "around 0.250, 0.250, 0.250"
  ${small}-other --steps 10 --snippet ${files}/distance.cl --bindings ${files}/distance.json)
sample_test(particles NamesAllThatIsMissing 1 "nothing is bound to `age`, `dt`.*`ball`"
  --bindings ${files}/fall.json)
sample_test(particles RefusesAMisspeltKey 1 "bindings: P: \"precission\" is not one of"
  --bindings ${files}/misspelt.json)
sample_test(particles NamesTheLineOfASyntaxError 1 "comma.json:3: not valid JSON"
  --bindings ${files}/comma.json)
sample_test(particles RefusesRaggedLists 1 "tint: ramp.1.: expected a list of 3"
  --bindings ${files}/ragged.json)

add_test(NAME Samples.particles.Files
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/../particles.sh $<TARGET_FILE:particles> ${files})
set_tests_properties(Samples.particles.Files PROPERTIES LABELS samples TIMEOUT 300)

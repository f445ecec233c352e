if(NOT TARGET laminography)
  return()
endif()
find_package(GTest REQUIRED)
find_package(TIFF REQUIRED)

add_executable(ossicle-laminography-tests tests/laminography/files_test.cpp
  tests/laminography/mending_test.cpp tests/laminography/numbering_test.cpp
  tests/laminography/reconstruction_test.cpp tests/laminography/support.cpp
  ${PROJECT_SOURCE_DIR}/tests/support/files.cpp)
target_compile_options(ossicle-laminography-tests PRIVATE -O0)
target_include_directories(ossicle-laminography-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(ossicle-laminography-tests PRIVATE ossicle-laminography GTest::gtest_main)
ossicle_warnings(ossicle-laminography-tests)
ossicle_unite(ossicle-laminography-tests)
ossicle_test(Samples.laminography COMMAND ossicle-laminography-tests --gtest_brief=1)
set_tests_properties(Samples.laminography PROPERTIES LABELS samples)

sample_pytest(laminography Beamline laminography/beamline_test.py)

sample_test(laminography NeedsProjections 2 "give either --input or --phantom")
sample_test(laminography RefusesOtherFiles 1 "cannot read grey.png: .* not a TIFF file"
  --input grey.png --output ${CMAKE_CURRENT_BINARY_DIR}/refused.tif)

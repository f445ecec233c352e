# How the command and the samples write files. The library hides the helpers that this builds on.
set(support ${PROJECT_SOURCE_DIR}/lib/support)
add_library(ossicle-outputs STATIC outputs.cpp signals.cpp
  ${support}/files.cpp ${support}/output_file.cpp ${support}/text.cpp)
target_include_directories(ossicle-outputs PRIVATE ${PROJECT_SOURCE_DIR}/lib
  INTERFACE ${PROJECT_SOURCE_DIR}/tools)
ossicle_warnings(ossicle-outputs)

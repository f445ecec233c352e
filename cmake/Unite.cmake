# ossicle_unite(target [name...])
#
# Compiles the target's files of each folder as one, which is three to five times as fast: most of
# the time goes on templates that they share. So what is private to a file needs a name that no other
# file of its folder has, apart from the names that are listed. Call it once the target has its files.
function(ossicle_unite target)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  foreach(file ${files})
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()

  set(before "")
  set(after "")
  if(ARGN)
    set(before "#define OSSICLE_PASTE(a, b) a##_##b\n#define OSSICLE_OWN(a, b) OSSICLE_PASTE(a, b)\n")
    set_target_properties(${target} PROPERTIES UNITY_BUILD_UNIQUE_ID OSSICLE_FILE)
  endif()
  foreach(name ${ARGN})
    string(APPEND before "#define ${name} OSSICLE_OWN(${name}, OSSICLE_FILE)\n")
    string(APPEND after "#undef ${name}\n")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "${before}" UNITY_BUILD_CODE_AFTER_INCLUDE "${after}")
  # GCC takes the files for headers, in which a member of a private type would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

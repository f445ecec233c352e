# ossicle_check_sources(target file... [SNIPPET] [ENTRY name] [DEFINES name[=value]...]
#                       [INCLUDE_DIRS folder...] [STRUCTS file...] [OPTIONS build-option...])
#
# Runs `ossicle check` on each OpenCL file before the target is built, so that a mistake in one
# fails the build. A file is checked again when it changes, or any that it includes.

cmake_policy(VERSION 3.22)

function(ossicle_check_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given SNIPPET ENTRY "DEFINES;INCLUDE_DIRS;STRUCTS;OPTIONS")
  if(NOT TARGET Ossicle::command)
    message(FATAL_ERROR "ossicle_check_sources needs the ossicle command. Build Ossicle with "
                        "-DOSSICLE_BUILD_COMMAND=ON.")
  endif()
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ossicle_check_sources: no files follow ${target}; they come before keywords")
  endif()

  list(TRANSFORM given_ENTRY PREPEND --entry=)
  list(TRANSFORM given_DEFINES PREPEND --define=)
  list(TRANSFORM given_INCLUDE_DIRS PREPEND --include=)
  list(TRANSFORM given_STRUCTS PREPEND --structs=)
  list(TRANSFORM given_OPTIONS PREPEND --build-options=)
  set(options ${given_ENTRY} ${given_DEFINES} ${given_INCLUDE_DIRS} ${given_STRUCTS} ${given_OPTIONS})
  if(given_SNIPPET)
    list(APPEND options --snippet)
  endif()

  # One file may be checked several times, with other options.
  string(MD5 call "${CMAKE_CURRENT_BINARY_DIR};${ARGV}")
  set(stamps "")
  foreach(file IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(input "${file}" ABSOLUTE)
    string(MD5 hash "${call};${input}")
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/ossicle_check_${hash}")
    add_custom_command(OUTPUT "${stamp}.stamp"
      COMMAND Ossicle::command check --quiet --stamp "${stamp}.stamp" ${options} "${input}"
      DEPENDS "${input}" $<TARGET_FILE:Ossicle::command> DEPFILE "${stamp}.stamp.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Checking ${file}" VERBATIM)
    list(APPEND stamps "${stamp}.stamp")
  endforeach()
  add_custom_target(ossicle_check_${call} DEPENDS ${stamps})
  add_dependencies(${target} ossicle_check_${call})
endfunction()

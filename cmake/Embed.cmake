# ossicle_embed(target file...)
#
# Compiles text files into a target. For map_gpu.cl, `#include "embedded/map_gpu_cl.hpp"` declares
# `ossicle::embedded::map_gpu_cl`, a std::string_view. Only its own small file is rebuilt on a change.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${input} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  file(WRITE ${output} "#include <string_view>\n"
    "namespace ossicle::embedded {\nusing namespace std::string_view_literals;\n"
    "extern const std::string_view ${name} = \"${escaped}\"sv;\n}\n")
  return()
endif()

function(ossicle_embed target)
  set(folder ${PROJECT_BINARY_DIR}/generated/embedded)
  foreach(file ${ARGN})
    get_filename_component(input ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(CONFIGURE OUTPUT ${folder}/${name}.hpp CONTENT "#pragma once\n#include <string_view>
namespace ossicle::embedded {\nextern const std::string_view ${name};\n}\n")
    add_custom_command(OUTPUT ${folder}/${name}.cpp
      COMMAND ${CMAKE_COMMAND} -Dinput=${input} -Doutput=${folder}/${name}.cpp -Dname=${name}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
    set_source_files_properties(${folder}/${name}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_OPTIONS -Wno-overlength-strings)
    target_sources(${target} PRIVATE ${folder}/${name}.cpp)
  endforeach()
endfunction()

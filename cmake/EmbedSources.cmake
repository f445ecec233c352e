# ossicle_embed_sources(target [BASE_DIR folder] file...)
#
# Compiles OpenCL sources into an executable or a library that links Ossicle::ossicle. There
# `Source::named` and `#include` find each by its path from BASE_DIR, which is the current source
# folder by default. Files elsewhere go by their names alone. A change to a file embeds it again.

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  file(READ "${input}" bytes HEX)
  string(HEX "${name}" name)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(REGEX REPLACE "(..)" "\\\\x\\1" name "${name}")
  # The priority puts it before the constructors of globals, which may need the source.
  file(WRITE "${output}" "#include <ossicle/detail/embed.hpp>
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
extern \"C\" [[gnu::constructor(101)]] void ${symbol}();
void ${symbol}() {
  static const char bytes[] = \"${bytes}\";
  ossicle::detail::embed_source(\"${name}\", {bytes, sizeof bytes - 1});
}
")
  return()
endif()

function(ossicle_embed_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" BASE_DIR "")
  get_filename_component(base "${given_BASE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  get_target_property(type ${target} TYPE)
  foreach(file IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(input "${file}" ABSOLUTE)
    file(RELATIVE_PATH name "${base}" "${input}")
    if(name MATCHES "^\\.\\./")
      get_filename_component(name "${input}" NAME)
    endif()
    string(MD5 hash "${target} ${name}")
    set(symbol ossicle_embed_${hash})
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp")
    get_target_property(sources ${target} SOURCES)
    if(sources MATCHES ${symbol})
      message(FATAL_ERROR "ossicle_embed_sources: ${target} has two sources called ${name}")
    endif()
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-Dinput=${input}" "-Doutput=${output}" "-Dname=${name}"
              -Dsymbol=${symbol} -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${name}" VERBATIM)
    target_sources(${target} PRIVATE "${output}")
    # A target from another folder cannot run this folder's commands by itself.
    get_target_property(folder ${target} SOURCE_DIR)
    if(NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      add_custom_target(${symbol} DEPENDS "${output}")
      add_dependencies(${target} ${symbol})
    endif()
    # Nothing refers to it, so a linker would leave it in the archive.
    if(type STREQUAL STATIC_LIBRARY)
      target_link_options(${target} INTERFACE LINKER:--undefined=${symbol})
    endif()
  endforeach()
endfunction()

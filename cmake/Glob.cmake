set(OSSICLE_ONLY "" CACHE STRING
  "A regular expression: builds only the tests and benchmark families whose paths match")

# ossicle_glob(variable pattern...)
#
# Finds the files of tests or benchmark families, so that adding one needs no other change.
function(ossicle_glob variable)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  if(OSSICLE_ONLY)
    list(FILTER files INCLUDE REGEX "${OSSICLE_ONLY}")
  endif()
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

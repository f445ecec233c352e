# Gives a target of this project its warnings.
function(ossicle_warnings target)
  set(flags -Wall -Wextra -Wpedantic)
  if(OSSICLE_WARNINGS_AS_ERRORS)
    list(APPEND flags -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
endfunction()

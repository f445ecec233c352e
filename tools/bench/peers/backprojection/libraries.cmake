# Ossicle's side is the laminography sample's own function.
set(function ${PROJECT_SOURCE_DIR}/samples/laminography/backproject.cl)
file(READ ${function} text)
file(CONFIGURE OUTPUT kernels/backproject.cl.inc CONTENT "R\"cl(@text@)cl\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${function})

# GCC vectorises a clamp only if comparisons need not trap.
set_property(SOURCE peers/backprojection/host.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)

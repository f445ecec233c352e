if(OSSICLE_BUILD_PYTHON)
  function(ossicle_pytest name)
    list(TRANSFORM ARGN REPLACE ".+" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/test_\\0.py")
    ossicle_test(${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${ARGN}
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
    set_tests_properties(${name} PROPERTIES LABELS python COST 100)
  endfunction()

  ossicle_pytest(python_arrays elementwise totals views functions)
  ossicle_pytest(python_skeletons skeletons fusion exchange processes manual)

  # It builds the library three times.
  ossicle_test(python_wheel COMMAND ${CMAKE_CURRENT_LIST_DIR}/wheel.sh ${Python_EXECUTABLE})
  set_tests_properties(python_wheel PROPERTIES LABELS large RUN_SERIAL ON TIMEOUT 3600)
endif()

function(ossicle_install_test name script)
  ossicle_test(${name}
    COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script} ${CMAKE_COMMAND} ${CMAKE_CXX_COMPILER}
            ${PROJECT_BINARY_DIR} ${ARGN}
    ENVIRONMENT ${OSSICLE_RANK_ENVIRONMENT})
endfunction()

set(components "")
foreach(name mpi vdb)
  if(TARGET Ossicle::${name})
    list(APPEND components ${name})
  endif()
endforeach()

if(OSSICLE_BUILD_SAMPLES)
  set(samples samples)
endif()

ossicle_install_test(install check.sh ${samples})
ossicle_install_test(install_components components.sh ${components})
ossicle_install_test(install_deb deb.sh ${components} ${samples})
ossicle_install_test(install_fetch fetch.sh -DOSSICLE_LLVM_CONFIG=${OSSICLE_LLVM_CONFIG})
set_tests_properties(install_fetch PROPERTIES PROCESSORS 2 COST 200)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(NOT DPKG_SHLIBDEPS OR NOT PROJECT_IS_TOP_LEVEL)
  set_tests_properties(install_deb PROPERTIES DISABLED ON)
endif()

cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Ossicle REQUIRED)
if(DEFINED MPI_FOUND)
  message(FATAL_ERROR "Ossicle looked for MPI, though nothing asked for it")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Ossicle::ossicle)

# Embedded sources are there before main, also those of a static library that nothing refers to.
add_library(helpers STATIC)
target_link_libraries(helpers PRIVATE Ossicle::ossicle)
ossicle_embed_sources(helpers kernels/odd.cl)

add_executable(embedding embedding.cpp)
target_compile_options(embedding PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
target_link_libraries(embedding PRIVATE helpers Ossicle::ossicle)
ossicle_embed_sources(embedding BASE_DIR kernels kernels/fill.cl)
if(TARGET Ossicle::command)
  ossicle_check_sources(embedding kernels/fill.cl INCLUDE_DIRS .)
endif()

# The target raises the standard that the project asks for.
add_executable(from_skelcl from_skelcl.cpp)
set_target_properties(from_skelcl PROPERTIES CXX_STANDARD 11)
target_compile_options(from_skelcl PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
target_link_libraries(from_skelcl PRIVATE Ossicle::ossicle)

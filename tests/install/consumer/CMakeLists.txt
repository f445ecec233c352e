cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Ossicle REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Ossicle::ossicle)

# The target raises the standard that the project asks for.
add_executable(from_skelcl from_skelcl.cpp)
set_target_properties(from_skelcl PROPERTIES CXX_STANDARD 11)
target_compile_options(from_skelcl PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
target_link_libraries(from_skelcl PRIVATE Ossicle::ossicle)

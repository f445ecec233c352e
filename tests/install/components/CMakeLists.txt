cmake_minimum_required(VERSION 3.22)
project(Components LANGUAGES CXX)

find_package(Ossicle REQUIRED OPTIONAL_COMPONENTS none_such)
find_package(Ossicle REQUIRED COMPONENTS ${WANTED})

add_executable(${WANTED} ${WANTED}.cpp)
target_link_libraries(${WANTED} PRIVATE Ossicle::${WANTED})

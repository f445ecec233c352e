cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Ossicle REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Ossicle::ossicle)

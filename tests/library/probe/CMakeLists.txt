cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

find_package(foregate REQUIRED COMPONENTS python)

add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE foregate::python)

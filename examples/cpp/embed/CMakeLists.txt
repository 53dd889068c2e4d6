cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

find_package(foregate REQUIRED COMPONENTS python)

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE foregate::python)

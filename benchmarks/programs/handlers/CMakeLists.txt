# Built against an installed foregate, as a user's program is.
cmake_minimum_required(VERSION 3.25)
project(hello_handlers LANGUAGES CXX)

find_package(foregate REQUIRED)
add_executable(hello_handlers hello_handlers.cpp)
target_compile_options(hello_handlers PRIVATE -Wall -Wextra)
target_link_libraries(hello_handlers PRIVATE foregate::foregate)

cmake_minimum_required(VERSION 3.22)
project(collatz LANGUAGES CXX)

find_package(headrace 0.1 REQUIRED COMPONENTS core)

add_executable(collatz main.cpp)
target_link_libraries(collatz PRIVATE headrace::core)
headrace_add_kernels(collatz PORTABLE_SOURCES steps.cpp)

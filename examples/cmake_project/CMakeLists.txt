cmake_minimum_required(VERSION 3.22)
project(compare LANGUAGES CXX)

find_package(headrace 0.1 REQUIRED COMPONENTS seq)

add_executable(compare compare.cpp)
target_link_libraries(compare PRIVATE headrace::seq)

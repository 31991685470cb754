cmake_path(SET example NORMALIZE ${PROJECT_SOURCE_DIR}/../../../examples/kernel_project)

add_library(kernels STATIC most_steps.cpp)
target_link_libraries(kernels PRIVATE headrace::core)
headrace_add_kernels(kernels PORTABLE_SOURCES ${example}/steps.cpp)

# Adds to `list` a source that includes these headers and nothing else.
function(add_includer list name)
  list(TRANSFORM ARGN REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT ${name} CONTENT "${text}")
  set(${list} ${${list}} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()

cmake_path(SET include NORMALIZE ${PROJECT_SOURCE_DIR}/../../../include)
file(GLOB_RECURSE headers RELATIVE ${include} ${include}/*.hpp)
foreach(header IN LISTS headers)
  add_includer(cpp_sources ${header}.cpp ${header})
endforeach()

# nvcc is slow, so the parts in folders below headrace/kernel are reached only through the headers that use them.
file(GLOB headers RELATIVE ${include} ${include}/headrace/kernel/*.cuh)
foreach(header IN LISTS headers)
  add_includer(cuda_sources ${header}.cu ${header})
endforeach()
file(GLOB headers RELATIVE ${include} ${include}/headrace/kernel/*.hpp)
add_includer(cuda_sources kernel_tier.cu ${headers})

add_library(each_header OBJECT EXCLUDE_FROM_ALL ${cpp_sources})
target_link_libraries(each_header PRIVATE headrace::core)
headrace_add_kernels(each_header CUDA_SOURCES ${cuda_sources})

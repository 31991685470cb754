cmake_path(SET example NORMALIZE ${PROJECT_SOURCE_DIR}/../../../examples/kernel_project)

add_library(kernels STATIC most_steps.cpp)
target_link_libraries(kernels PRIVATE headrace::core)
headrace_add_kernels(kernels PORTABLE_SOURCES ${example}/steps.cpp)

# One source for each public header, which includes nothing else.
cmake_path(SET include NORMALIZE ${PROJECT_SOURCE_DIR}/../../../include)
file(GLOB_RECURSE headers RELATIVE ${include} ${include}/*)
foreach(header IN LISTS headers)
  set(extension cpp)
  if(header MATCHES "\\.cuh$")
    set(extension cu)
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.${extension})
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
  list(APPEND ${extension}_sources ${source})
endforeach()

add_library(each_header OBJECT EXCLUDE_FROM_ALL ${cpp_sources})
target_link_libraries(each_header PRIVATE headrace::core)
headrace_add_kernels(each_header CUDA_SOURCES ${cu_sources})

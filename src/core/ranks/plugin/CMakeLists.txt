# The MPI plug-in, which lands in lib/ beside bin/. Nothing links it.

set(HEADRACE_MPI AUTO CACHE STRING "Build the MPI plug-in: AUTO (if MPI is found), ON or OFF")
set_property(CACHE HEADRACE_MPI PROPERTY STRINGS AUTO ON OFF)

set(MPI_CXX_SKIP_MPICXX ON)
if(HEADRACE_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
elseif(HEADRACE_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND OR HEADRACE_BUILD_FUZZERS)
  message(STATUS "Building without the MPI plug-in")
  return()
endif()

add_library(headrace_mpi MODULE plugin.cpp)
target_link_libraries(headrace_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(headrace_mpi PROPERTIES OUTPUT_NAME headrace-mpi
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

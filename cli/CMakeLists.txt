# The target `headrace`, which lands in bin/, and the frame that it shares with the benchmarks.

add_subdirectory(frame)

add_executable(headrace main.cpp)
target_link_libraries(headrace PRIVATE headrace_frame)
if(TARGET headrace_mpi)
  add_dependencies(headrace headrace_mpi)
endif()
headrace_add_parts(headrace frame/command.hpp headrace::cli CommandEntry commands)
add_subdirectory(completion)

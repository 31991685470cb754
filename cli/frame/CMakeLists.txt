find_package(nlohmann_json REQUIRED)

add_library(headrace_frame STATIC
  command_tree.cpp
  common_flags.cpp
  console.cpp
  dispatch.cpp
  failure.cpp
  figures.cpp
  files.cpp
  help.cpp
  interrupts.cpp
  invocation.cpp
  lines.cpp
  parser.cpp
  point_flags.cpp
  progress_line.cpp
  ranks.cpp
  simulation_flags.cpp
  values.cpp
  version_text.cpp)
target_include_directories(headrace_frame PUBLIC ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(headrace_frame PUBLIC headrace::core headrace::io fmt::fmt
                                     PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

# headrace_add_parts(<target> <header> <namespace> <type> <noun>)
#
# Adds the subfolders that are named after a library of this build, and gives the target
# `std::vector<type> all_<noun>()`, which joins what each one's `<library>_<noun>()` returns.
# So the list of modules is written once, and a program needs no static initialisers to know its parts.
function(headrace_add_parts target header namespace type noun)
  set(calls "")
  foreach(library IN LISTS HEADRACE_LIBRARIES)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${library}/CMakeLists.txt)
      add_subdirectory(${library})
      list(APPEND calls "${library}_${noun}()")
    endif()
  endforeach()
  list(JOIN calls ";\nstd::vector<${type}> " declarations)
  list(JOIN calls ", " calls)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/all_parts.cpp.in all_${noun}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_${noun}.cpp)
endfunction()

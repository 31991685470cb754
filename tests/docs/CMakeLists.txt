# Runs the examples of the docs: see README.md. The pages tell of every module, and time is short under sanitizers.
if(NOT HEADRACE_BUILD_TESTS OR HEADRACE_SANITIZERS OR NOT HEADRACE_ENABLED_MODULES STREQUAL HEADRACE_ALL_MODULES)
  return()
endif()

# The test writes each whole C++ program of the pages into this file, and builds it.
set(source ${CMAKE_CURRENT_BINARY_DIR}/program.cpp)
if(NOT EXISTS ${source})
  file(WRITE ${source} "int main() {}\n")
endif()
add_executable(docs-program EXCLUDE_FROM_ALL ${source})
list(TRANSFORM HEADRACE_LIBRARIES PREPEND headrace:: OUTPUT_VARIABLE libraries)
target_link_libraries(docs-program PRIVATE ${libraries})

headrace_add_pytest(docs examples ${CMAKE_CURRENT_SOURCE_DIR})

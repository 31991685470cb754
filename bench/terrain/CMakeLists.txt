target_sources(headrace-bench PRIVATE benchmarks.cpp drainage.cpp grid.cpp)
# For the tests' landscapes.
set_source_files_properties(drainage.cpp TARGET_DIRECTORY headrace-bench PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(headrace-bench PRIVATE headrace::terrain)

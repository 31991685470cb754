find_library(QHULL_LIBRARY qhull_r REQUIRED)

target_sources(headrace-bench PRIVATE hull.cpp)
# For the tests' clouds.
set_source_files_properties(hull.cpp TARGET_DIRECTORY headrace-bench PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(headrace-bench PRIVATE headrace::geometry ${QHULL_LIBRARY})

add_library(headrace_test_support STATIC files.cpp)
target_include_directories(headrace_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src
                                                        ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(headrace_test_support PUBLIC GTest::gtest)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(headrace_test_main INTERFACE)
target_link_libraries(headrace_test_main INTERFACE headrace_test_support GTest::gtest_main headrace::core)
add_library(headrace_emulator INTERFACE)

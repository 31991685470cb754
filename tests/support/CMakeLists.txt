find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(headrace_emulator STATIC emulator/block.cpp emulator/fibre.cpp emulator/grid.cpp emulator/runtime.cpp)
target_include_directories(headrace_emulator PUBLIC emulator/include
                                             PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(headrace_emulator PRIVATE Boost::context fmt::fmt)

add_library(headrace_test_support STATIC files.cpp)
target_include_directories(headrace_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src
                                                        ${PROJECT_SOURCE_DIR}/include)
target_include_directories(headrace_test_support PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(headrace_test_support PUBLIC GTest::gmock)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS HEADRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# It needs a core, which each of the two kinds of program chooses for itself.
add_library(headrace_test_backends OBJECT backends.cpp)
target_link_libraries(headrace_test_backends PRIVATE headrace_test_support hwy::hwy)

add_library(headrace_test_main STATIC main.cpp $<TARGET_OBJECTS:headrace_test_backends>)
target_link_libraries(headrace_test_main PUBLIC headrace_test_support headrace::core PRIVATE hwy::hwy)

add_library(headrace_test_main_emulated STATIC main_emulated.cpp $<TARGET_OBJECTS:headrace_test_backends>)
target_link_libraries(headrace_test_main_emulated PUBLIC headrace_test_support headrace::core_emulated headrace_emulator
                                                  PRIVATE hwy::hwy)

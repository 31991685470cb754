# Test programs, fuzz targets and examples. Each function does nothing in a build that does not want its kind.

if(HEADRACE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
if(HEADRACE_BUILD_FUZZERS)
  add_custom_target(fuzzers)
endif()

# headrace_add_tests(<name>
#   SOURCES           GoogleTest files. They see tests/ ("support/backends.hpp") and the private headers in src/
#   CUDA_SOURCES, PORTABLE_SOURCES, DISPATCH_SOURCES   kernels of the tests' own, as in headrace_add_library
#   LIBRARIES         what to link beside GoogleTest, fmt, the test support and headrace::<name>
#   DEFINITIONS       macros
#   DEPENDS           targets that must be built first)
#
# Makes the program test-<name> and gives CTest its cases, named <name>/... and labelled <name>.
# For a library with kernels, the same objects are linked into test-<name>-emulated, whose GPU is the emulator.
function(headrace_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" ""
                        "SOURCES;CUDA_SOURCES;PORTABLE_SOURCES;DISPATCH_SOURCES;LIBRARIES;DEFINITIONS;DEPENDS")
  if(NOT HEADRACE_BUILD_TESTS OR NOT arg_SOURCES)
    return()
  endif()
  set(libraries ${arg_LIBRARIES})
  if(TARGET headrace::${name})
    list(APPEND libraries headrace::${name})
  endif()
  set(frameworks GTest::gmock fmt::fmt)
  set(program test-${name})

  add_library(${program}-objects OBJECT ${arg_SOURCES} ${arg_PORTABLE_SOURCES})
  target_link_libraries(${program}-objects PRIVATE headrace_test_support ${libraries} ${frameworks})
  target_compile_definitions(${program}-objects PRIVATE ${arg_DEFINITIONS})
  if(HEADRACE_SANITIZERS)
    # GoogleTest's templates take half as long again to compile at -O1, and few tests are slow themselves.
    target_compile_options(${program}-objects PRIVATE -Og)
  endif()

  add_executable(${program} $<TARGET_OBJECTS:${program}-objects> ${arg_DISPATCH_SOURCES})
  if(HEADRACE_WITH_CUDA)
    headrace_wrap_sources(portable cu ${arg_PORTABLE_SOURCES})
    target_sources(${program} PRIVATE ${arg_CUDA_SOURCES} ${portable})
  endif()
  target_link_libraries(${program} PRIVATE headrace_test_main ${libraries} ${frameworks})
  headrace_register_tests(${program} ${name} ${arg_DEPENDS})

  get_property(with_kernels GLOBAL PROPERTY HEADRACE_LIBRARIES_WITH_KERNELS)
  if(name IN_LIST with_kernels)
    headrace_wrap_sources(emulated cpp ${arg_CUDA_SOURCES} ${arg_PORTABLE_SOURCES})
    headrace_emulated_names(libraries ${libraries})
    add_executable(${program}-emulated $<TARGET_OBJECTS:${program}-objects> ${arg_DISPATCH_SOURCES} ${emulated})
    target_link_libraries(${program}-emulated PRIVATE headrace_test_main_emulated ${libraries} ${frameworks})
    headrace_register_tests(${program}-emulated ${name} ${arg_DEPENDS})
  endif()
endfunction()

function(headrace_register_tests program name)
  if(ARGN)
    add_dependencies(${program} ${ARGN})
  endif()
  gtest_discover_tests(${program} TEST_PREFIX ${name}/ NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name} TIMEOUT 900)
endfunction()

# headrace_add_fuzzer(<name> SOURCES ... LIBRARIES ... [CORPUS <folders of seeds>...])
#
# Makes the libFuzzer program fuzz-<name>, and a short seeded run of it for CTest, labelled with the name of the
# calling folder. What the run finds goes into the build folder, never among the seeds.
function(headrace_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;CORPUS")
  if(NOT HEADRACE_BUILD_FUZZERS)
    return()
  endif()
  set(program fuzz-${name})
  add_executable(${program} ${arg_SOURCES})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${program})

  set(findings ${CMAKE_CURRENT_BINARY_DIR}/${program}-findings)
  file(MAKE_DIRECTORY ${findings})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME label)
  add_test(NAME ${label}/${program} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${program} -seed=1 -runs=100000 -max_total_time=20 -timeout=20 -max_len=4096
                   -artifact_prefix=${findings}- ${findings} ${arg_CORPUS})
  set_tests_properties(${label}/${program} PROPERTIES LABELS ${label})
endfunction()

# headrace_add_example(<module> <source> [ARGUMENTS ...] [EXPECT <regular expression>])
#
# Makes the program example-<module>-<stem of source>, which sees only the public API, and a test that runs it.
function(headrace_add_example module source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXPECT" "ARGUMENTS")
  if(NOT HEADRACE_BUILD_TESTS OR NOT TARGET headrace::${module})
    return()
  endif()
  cmake_path(GET source STEM stem)
  set(program example-${module}-${stem})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE headrace::${module})
  add_test(NAME ${module}/${program} COMMAND ${program} ${arg_ARGUMENTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${module}/${program} PROPERTIES LABELS ${module} PASS_REGULAR_EXPRESSION "${arg_EXPECT}")
endfunction()

# headrace_add_pytest(<label> <name> <file or folder>)
#
# Gives CTest one test, <label>/<name>, that runs pytest there. HEADRACE_BUILD tells it the build folder.
function(headrace_add_pytest label name path)
  if(NOT HEADRACE_BUILD_TESTS OR NOT HEADRACE_BUILD_PYTHON)
    return()
  endif()
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME ${label}/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rfEs --tb=short -p no:cacheprovider ${path})
  set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} TIMEOUT 900
                       ENVIRONMENT "HEADRACE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endfunction()

# Most of these run the real program: that of this build, or the one that HEADRACE_PROGRAM names.

find_package(nlohmann_json REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/bench/harness bench-harness)

set(sources bench_test.cpp devices_test.cpp frame_test.cpp json.cpp parser_test.cpp shell.cpp usage_test.cpp)
set(libraries headrace_bench_harness nlohmann_json::nlohmann_json util)

if(TARGET headrace::seq)
  list(APPEND sources seq/align_input_test.cpp seq/align_output_test.cpp seq/align_process_test.cpp
                      seq/align_result_test.cpp seq/align_zip_test.cpp seq/fixture.cpp seq/grep_test.cpp)
  list(APPEND sources seq/find_test.cpp)
  list(APPEND sources seq/search_oracle_test.cpp seq/search_test.cpp)
  list(APPEND libraries headrace::seq)
  if(TARGET headrace_mpi)
    list(APPEND sources seq/mpirun_test.cpp)
  endif()
endif()
if(TARGET headrace::geometry)
  list(APPEND sources geometry/hull_test.cpp)
endif()
if(TARGET headrace::terrain)
  list(APPEND sources terrain/terrain_test.cpp)
endif()
if(TARGET headrace::phylo)
  list(APPEND sources phylo/phylo_test.cpp)
endif()
if(TARGET headrace::linalg)
  list(APPEND sources linalg/linalg_test.cpp)
endif()
if(TARGET headrace::flow)
  list(APPEND sources flow/flow_test.cpp)
endif()
if(TARGET headrace::particles)
  list(APPEND sources particles/particles_test.cpp)
endif()
if(TARGET headrace::mining)
  list(APPEND sources mining/known_test.cpp mining/mining_test.cpp)
endif()

headrace_add_tests(cli SOURCES ${sources} LIBRARIES ${libraries} DEPENDS headrace)
if(TARGET headrace::seq)
  headrace_add_pytest(cli completion test_completion.py)
endif()

# Not the whole frame, whose JSON library is very slow to compile for a fuzzer.
set(frame ${PROJECT_SOURCE_DIR}/cli/frame)
headrace_add_fuzzer(cli-parser SOURCES parser_fuzzer.cpp ${frame}/common_flags.cpp
                                       ${frame}/parser.cpp ${frame}/values.cpp
                    LIBRARIES headrace::io fmt::fmt CORPUS seeds)
if(TARGET fuzz-cli-parser)
  target_include_directories(fuzz-cli-parser PRIVATE ${PROJECT_SOURCE_DIR}/cli)
endif()

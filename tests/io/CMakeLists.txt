find_package(PNG REQUIRED)

headrace_add_tests(io
  SOURCES
    blocks_and_archives_test.cpp
    figure_test.cpp
    input_test.cpp
    output_test.cpp
    points_test.cpp
    raster_test.cpp
  LIBRARIES PNG::PNG)

headrace_add_fuzzer(io-text SOURCES text_fuzzer.cpp LIBRARIES headrace::io CORPUS seeds)
headrace_add_fuzzer(io-points SOURCES points_fuzzer.cpp LIBRARIES headrace::io CORPUS seeds/points)
headrace_add_fuzzer(io-raster SOURCES raster_fuzzer.cpp LIBRARIES headrace::io CORPUS seeds/raster)

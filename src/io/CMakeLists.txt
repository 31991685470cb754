find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
# Not every distribution ships zstd's CMake package.
find_library(HEADRACE_ZSTD zstd REQUIRED)
find_path(HEADRACE_ZSTD_HEADERS zstd.h REQUIRED)
add_library(headrace_zstd INTERFACE)
target_link_libraries(headrace_zstd INTERFACE ${HEADRACE_ZSTD})
target_include_directories(headrace_zstd SYSTEM INTERFACE ${HEADRACE_ZSTD_HEADERS})

headrace_add_library(io
  SOURCES
    compress.cpp
    decompress.cpp
    destination.cpp
    encoding.cpp
    input.cpp
    line_reader.cpp
    output.cpp
    plot/figure.cpp
    plot/panel.cpp
    plot/png.cpp
    plot/stroke_font.cpp
    plot/svg.cpp
    xml.cpp
  PUBLIC headrace::core
  PRIVATE fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA PNG::PNG ZLIB::ZLIB headrace_zstd
  DEFINITIONS ZLIB_CONST)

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

# Without ISA-L, zlib reads gzip, more slowly.
find_library(HEADRACE_ISAL isal)
find_path(HEADRACE_ISAL_HEADERS isa-l/igzip_lib.h)
add_library(headrace_isal INTERFACE)
if(HEADRACE_ISAL AND HEADRACE_ISAL_HEADERS)
  target_link_libraries(headrace_isal INTERFACE ${HEADRACE_ISAL})
  target_include_directories(headrace_isal SYSTEM INTERFACE ${HEADRACE_ISAL_HEADERS})
  target_compile_definitions(headrace_isal INTERFACE HEADRACE_WITH_ISAL)
endif()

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
  PRIVATE fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA PNG::PNG ZLIB::ZLIB headrace_isal headrace_zstd
  DEFINITIONS ZLIB_CONST)

find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Zstd REQUIRED)

# Without ISA-L, zlib reads gzip, more slowly.
find_package(Isal)
if(Isal_FOUND)
  set(isal Isal::Isal)
endif()

headrace_add_library(io
  SOURCES
    compress.cpp
    compression.cpp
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
  PRIVATE fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA PNG::PNG ZLIB::ZLIB Zstd::Zstd ${isal}
  DEFINITIONS ZLIB_CONST $<$<BOOL:${Isal_FOUND}>:HEADRACE_WITH_ISAL>)

find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Zstd REQUIRED)

# Without ISA-L, zlib reads gzip, more slowly.
find_package(Isal)
if(Isal_FOUND)
  set(isal Isal::Isal)
endif()

headrace_add_library(io
  SOURCES
    checkpoint.cpp
    compress.cpp
    compression.cpp
    crs.cpp
    decompress.cpp
    destination.cpp
    encoding.cpp
    growing_file.cpp
    input.cpp
    keys.cpp
    line_blocks.cpp
    line_reader.cpp
    nearest.cpp
    npy.cpp
    output.cpp
    plot/figure.cpp
    plot/map.cpp
    plot/panel.cpp
    plot/png.cpp
    plot/stroke_font.cpp
    plot/svg.cpp
    points/arrays.cpp
    points/las.cpp
    points/meshes.cpp
    points/ply.cpp
    points/points.cpp
    points/sink.cpp
    raster/ascii_grid.cpp
    raster/raster.cpp
    raster/read_geotiff.cpp
    raster/sidecars.cpp
    raster/tiff.cpp
    raster/write_geotiff.cpp
    run_folder.cpp
    table.cpp
    table_reader.cpp
    xml.cpp
    zip.cpp
  PUBLIC headrace::core
  PRIVATE fmt::fmt BZip2::BZip2 LibLZMA::LibLZMA PNG::PNG TIFF::TIFF tomlplusplus::tomlplusplus ZLIB::ZLIB Zstd::Zstd ${isal}
  DEFINITIONS ZLIB_CONST $<$<BOOL:${Isal_FOUND}>:HEADRACE_WITH_ISAL>)

# A scale and an offset are rounded one after the other, on every processor.
set_source_files_properties(points/las.cpp raster/raster.cpp raster/read_geotiff.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

find_package(nlohmann_json REQUIRED)
find_package(Shapelib REQUIRED)

# NVRTC compiles a stencil's kernel from the same text as nvcc does.
set(text "")
foreach(header stencil_pass.hpp stencil_march.cuh)
  set(path ${PROJECT_SOURCE_DIR}/include/headrace/kernel/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} part)
  string(REPLACE "#pragma once" "" part "${part}")
  string(APPEND text "${part}")
endforeach()
file(CONFIGURE OUTPUT flow_stencil_headers.inc CONTENT "R\"headers(@text@)headers\"\n" @ONLY)
set_source_files_properties(stencil/source.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

headrace_add_library(flow
  SOURCES
    case/passage.cpp
    case/results.cpp
    case/sampler.cpp
    case/setting.cpp
    case/solids.cpp
    case/surface.cpp
    engine/folder.cpp
    engine/simulation.cpp
    engine/team.cpp
    formats/arrays.cpp
    formats/case_file.cpp
    formats/geojson.cpp
    formats/series.cpp
    formats/shapefile.cpp
    formats/vtk.cpp
    incompressible/outlets.cpp
    jobs.cpp
    lbm/links.cpp
    shallow/debris.cpp
    shallow/flood.cpp
    shallow/forcing.cpp
    shallow/gauges.cpp
    shallow/metres.cpp
    shallow/problem.cpp
    shallow/release.cpp
    shallow/rises.cpp
    stencil/cpu_pass.cpp
    stencil/expression.cpp
    stencil/interpreter.cpp
    stencil/operations.cpp
    stencil/plot.cpp
    stencil/source.cpp
  PORTABLE_SOURCES
    engine/moves.cpp
    engine/sweeps.cpp
    incompressible/sparse.cpp
    incompressible/staggered.cpp
    lbm/boundaries.cpp
    lbm/collide.cpp
    shallow/sparse.cpp
    shallow/stage.cpp
  DISPATCH_SOURCES
    case/case.cpp
    engine/domain.cpp
    incompressible/bodies.cpp
    incompressible/poisson.cpp
    incompressible/projection.cpp
    incompressible/sides.cpp
    lbm/lbm.cpp
    shallow/solver.cpp
    stencil/stencil.cpp
    stencil/stepper.cpp
  CUDA_SOURCES
    stencil/compiler.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy nlohmann_json::nlohmann_json Shapelib::Shapelib)

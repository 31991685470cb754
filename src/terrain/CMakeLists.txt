headrace_add_library(terrain
  SOURCES
    accumulate/metric.cpp
    checks.cpp
    grid/algorithm.cpp
    grid/cpu_tiles.cpp
  PORTABLE_SOURCES
    accumulate/flats.cpp
    accumulate/flow.cpp
    accumulate/receivers.cpp
    fill/spill.cpp
    fill/surface.cpp
    forest.cpp
    grid/index.cpp
  DISPATCH_SOURCES
    accumulate/accumulate.cpp
    fill/fill.cpp
    grid/grid.cpp
    grid/plan.cpp
  CUDA_SOURCES
    grid/gpu_cells.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

# Without fused multiply-adds, all devices round distances and shares alike. Without traps, GCC may turn the
# comparisons of neighbours into vector code.
foreach(target headrace_terrain headrace_terrain_host headrace_terrain_emulated)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>"
                                             $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
  endif()
endforeach()

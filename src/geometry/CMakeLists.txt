headrace_add_library(geometry
  SOURCES
    hull/check.cpp
    hull/cpu_filter.cpp
    hull/finish.cpp
    hull/hulls.cpp
    hull/measure.cpp
    hull/plane.cpp
    hull/polygon.cpp
    hull/quickhull.cpp
    hull/simplex.cpp
    mesh/merge.cpp
    mesh/mesh.cpp
    mesh/write.cpp
  PORTABLE_SOURCES
    hull/round.cpp
    hull/sites.cpp
  DISPATCH_SOURCES
    hull/hull.cpp
    hull/rounds.cpp
  CUDA_SOURCES
    hull/gpu_filter.cu
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

headrace_add_library(seq
  SOURCES
  DISPATCH_SOURCES
  PORTABLE_SOURCES
  CUDA_SOURCES
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt hwy::hwy)

headrace_add_library(io
  SOURCES
  PUBLIC headrace::core
  PRIVATE fmt::fmt)

include(formats/sources.cmake)
headrace_add_library(linalg
  SOURCES
    ${format_sources}
  PUBLIC headrace::core headrace::io
  PRIVATE fmt::fmt)

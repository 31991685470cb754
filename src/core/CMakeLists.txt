headrace_add_library(core
  SOURCES
    device.cpp
    version.cpp
  PRIVATE fmt::fmt)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS HEADRACE_VERSION="${PROJECT_VERSION}")

headrace_add_tests(geometry
  SOURCES
    hull_test.cpp
    mesh_test.cpp
    predicates_test.cpp
    reference.cpp
)
# GCC 12 misjudges a union within Boost's integers.
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

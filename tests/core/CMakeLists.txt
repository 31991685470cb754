headrace_add_tests(core
  SOURCES
)

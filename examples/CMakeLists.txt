# Small programs that use the C++ API: see headrace_add_example in cmake/Tests.cmake.

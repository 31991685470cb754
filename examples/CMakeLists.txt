# Small programs that use the C++ API: see headrace_add_example in cmake/Tests.cmake.
headrace_add_example(seq seq/align.cpp EXPECT "score 19 at 4: 6=1X5=")

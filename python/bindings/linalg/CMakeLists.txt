target_sources(headrace_python PRIVATE jobs.cpp residence.cpp solvers.cpp)
target_link_libraries(headrace_python PRIVATE headrace::linalg)

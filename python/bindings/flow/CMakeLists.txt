target_sources(headrace_python PRIVATE flow.cpp runs.cpp shallow.cpp)
target_link_libraries(headrace_python PRIVATE headrace::flow)

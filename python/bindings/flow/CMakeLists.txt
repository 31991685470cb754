target_sources(headrace_python PRIVATE flow.cpp shallow.cpp)
target_link_libraries(headrace_python PRIVATE headrace::flow)

target_sources(headrace_python PRIVATE mining.cpp)
target_link_libraries(headrace_python PRIVATE headrace::mining)

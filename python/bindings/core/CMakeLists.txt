target_sources(headrace_python PRIVATE core.cpp devices.cpp primitives.cpp)
target_link_libraries(headrace_python PRIVATE headrace::core)

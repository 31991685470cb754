target_sources(headrace_python PRIVATE geometry.cpp)
target_link_libraries(headrace_python PRIVATE headrace::geometry)

target_sources(headrace_python PRIVATE particles.cpp systems.cpp)
target_link_libraries(headrace_python PRIVATE headrace::particles)

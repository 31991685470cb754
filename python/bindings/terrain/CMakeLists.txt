target_sources(headrace_python PRIVATE rasters.cpp terrain.cpp)
target_link_libraries(headrace_python PRIVATE headrace::terrain)

target_sources(headrace PRIVATE hull.cpp)
target_link_libraries(headrace PRIVATE headrace::geometry)

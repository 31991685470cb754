target_sources(headrace PRIVATE accumulate.cpp commands.cpp fill.cpp grid.cpp rasters.cpp)
target_link_libraries(headrace PRIVATE headrace::terrain)
